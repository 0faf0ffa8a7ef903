from engine_runtime.audio.beds import Ambience, active_zone, bed_targets
from engine_runtime.audio.buses import Buses
from engine_runtime.audio.falloff import emitter_gain
from engine_runtime.audio.occlusion import Occluder, resolve
from engine_runtime.audio.voices import Voices
from engine_runtime.errors import InputError
from engine_runtime.level.audio import Audio, Bus, Duck, Sound, VoiceBudget, Zone
from engine_runtime.records import decode, encode
from tests.conformance.harness import rule

FAILURE = {"error": True}


def sound(fields):
    return decode(Sound, {"id": "sound", "bus": "sfx"} | fields)


def given(op, **names):
    """The op's arguments that are present, under our names."""
    return {ours: op[theirs] for ours, theirs in names.items() if op.get(theirs) is not None}


def occlusion_of(case):
    return decode(Audio, {"occlusion": case.get("config")}).occlusion


@rule("audio-falloff")
def falloff(case):
    emitter, bus_gain = sound(case["sound"]), case.get("busGain", 1)
    return [emitter_gain(emitter, distance, bus_gain) for distance in case["distances"]]


@rule("ambience")
def ambience(case):
    zones = Ambience(decode(tuple[Zone, ...], case["zones"]))
    sounds = {key: sound(fields) for key, fields in case["sounds"].items()}

    def heard(point):
        weights = zones.weights(tuple(point))
        active = active_zone(weights)
        return {
            "distances": zones.field.distances(point)[0],
            "weights": [{"id": zone.id, "weight": weight} for zone, weight in weights],
            "active": active and active.id,
            "beds": {zone.id: level for zone, level in bed_targets(weights, sounds)},
        }

    return [heard(point) for point in case["points"]]


@rule("occlusion-config")
def occlusion_config(case):
    return encode(resolve(occlusion_of(case)))


@rule("occlusion-schedule")
def occlusion_schedule(case):
    occluder, blocked, tested, results = Occluder(occlusion_of(case)), [], [], []

    def line_test(_listener, emitter):
        tested.append(next(key for key, loop in occluder.loops.items() if loop.position is emitter))
        return tested[-1] in blocked

    occluder.install(line_test, 0)
    for op in case["ops"]:
        blocked, tested = op.get("blocked", blocked), []
        match op["op"]:
            case "start":
                settings = given(op, gain="gain", lowpass_hz="lowpassHz")
                occluder.start(op["id"], tuple(op["position"]), op["t"], **settings)
            case "move":
                occluder.move(op["id"], tuple(op["position"]), op["t"])
            case "stop":
                occluder.stop(op["id"])
            case "listener":
                occluder.listen_from(tuple(op["position"]), op["t"])
            case "source":
                occluder.install(line_test if op["on"] else None, op["t"])
        loops = {
            key: [loop.amount, occluder.gain(loop, loop.amount), occluder.cutoff(loop, loop.amount)]
            for key, loop in occluder.loops.items()
        }
        results.append({"tested": tested, "loops": loops})
    return results


@rule("ducking")
def ducking(case):
    buses = Buses(decode(Bus, {"id": key} | fields) for key, fields in case["buses"].items())
    handles, results = {}, []
    for op in case["ops"]:
        match op["op"]:
            case "duck":
                settings = given(op, amount="amount", seconds="seconds")
                handles[op["handle"]] = buses.duck(op["bus"], **settings)
            case "release":
                buses.release(handles.get(op["handle"]))
            case "cue":
                buses.cue(decode(Duck | None, op.get("duck")), op["length"])
            case "gain":
                buses.gains[op["bus"]] = op["gain"]
            case "mute":
                buses.muted[op["bus"]] = op["muted"]
            case "advance":
                buses.advance(op["seconds"])
        results.append([buses.level(bus) for bus in case["watch"]])
    return results


@rule("voices")
def voice_budget(case):
    try:
        voices = Voices(decode(VoiceBudget, case.get("config", {})))
    except InputError:
        return FAILURE
    results = []
    for op in case["ops"]:
        try:
            results.append(call(voices, op))
        except InputError:
            results.append(FAILURE)
    return results


def call(voices, op):
    match op["op"]:
        case "request":
            settings = given(op, priority="priority", max_voices="maxVoices")
            if grant := voices.request(op["soundId"], **settings):
                return {"ok": True, "voiceId": grant.voice, "stolen": grant.stolen}
            return {"ok": False}
        case "release":
            return voices.release(op["voiceId"])
        case "retune":
            return voices.retune(**given(op, max_total="maxTotal", overflow="overflow"))
        case "snapshot":
            return voices.snapshot()
        case "restore":
            return voices.restore(op["state"])
