"""The mixer as a part of the game."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from functools import partial

from engine_runtime.audio.beds import active_zone, authored_mix
from engine_runtime.audio.channels import Mix
from engine_runtime.audio.files import SoundFiles
from engine_runtime.audio.mixer import Mixer
from engine_runtime.audio.occlusion import blocked_by
from engine_runtime.errors import InputError, Problem
from engine_runtime.level.audio import ANY_MATERIAL, FARTHEST, Duck, Speaker, Zone, require_within
from engine_runtime.level.document import Volume
from engine_runtime.level.level import source_id
from engine_runtime.play.events import Footstep, PlaySound, SolidsMoved, VolumeEntered, VolumeLeft
from engine_runtime.play.player.readings import plain, portable
from engine_runtime.play.state import State
from engine_runtime.play.system import Action, Command, HudLine, Phase, Readout, System, Value
from engine_runtime.records import Json, Point3, Record, decode, encode

from .saving import restore_mixer, snapshot_mixer

_PAGE = "Audio"
_MOST_ZONE_LINES = 8
_LOUDEST = 16.0


class _SavedAudio(Record):
    mixer: Json
    played: dict[str, int] = field(default_factory=dict)
    steps: dict[str, int] = field(default_factory=dict)
    spent: tuple[int, ...] = ()


class _Play(Record):
    sound: str
    position: Point3 | None = None

    def __post_init__(self) -> None:
        require_within("position", FARTHEST, *(self.position or ()))


class _DuckInput(Record):
    bus: str
    amount: float = Duck.amount
    seconds: float | None = None


class _Slider(Record):
    bus: str | None = None  # None is the master.
    gain: float | None = None
    muted: bool | None = None


class AudioSystem(System):
    name = "audio"
    phase = Phase.LATE

    def __init__(self, state: State) -> None:
        super().__init__(state)
        audio = state.level.audio
        files = SoundFiles(audio.sounds, state.assets, state.report)
        self.mixer = Mixer(audio, files, state.camera.position, blocked_by(state.solids))
        self.outputs: list[Callable[[Mix], None]] = []  # Each is given every tick's mix.
        self._played: dict[str, int] = {}
        self._steps: dict[str, int] = {}  # By surface, so that its sounds take turns.
        self._spent: set[int] = set()  # Triggers that play only once.
        self._zone_ids = {
            key for zone in audio.heard_zones for key in (zone.id, source_id(zone.id))
        }
        sources: list[Zone | Speaker] = [*audio.zones, *audio.speakers]
        for source in sources:
            self._check(source.sound, state.level.name_of(source.id))
        state.listen(PlaySound, lambda event: self._play(event.sound, event.position))
        state.listen(Footstep, self._step)
        state.listen(SolidsMoved, lambda _event: self.mixer.occluder.look_again(self.mixer.time))
        state.listen(VolumeEntered, lambda event: self._trigger(event.volume, "enter"))
        state.listen(VolumeLeft, lambda event: self._trigger(event.volume, "leave"))

    def tick(self, dt: float) -> None:
        camera = self.state.camera
        self.mixer.tick(dt, camera.position, camera.heading)
        if self.outputs:
            mix = self.mixer.mix(dt)
            for follow in self.outputs:
                follow(mix)

    def snapshot(self) -> Json:
        mixer, spent = snapshot_mixer(self.mixer), tuple(sorted(self._spent))
        return encode(_SavedAudio(mixer=mixer, played=self._played, steps=self._steps, spent=spent))

    def restore(self, saved: Json) -> None:
        parts = decode(_SavedAudio, saved)
        restore_mixer(self.mixer, parts.mixer, "$.mixer")
        self._played, self._steps, self._spent = parts.played, parts.steps, set(parts.spent)

    def actions(self) -> Sequence[Action]:
        return [Action("audio.mute", "M", "Mute")]

    def commands(self) -> Mapping[str, Command]:
        return {
            "audio.mute": self._toggle_mute,
            "audio.play": partial(_given, _Play, self._play_command),
            "audio.duck": partial(_given, _DuckInput, self._duck),
            "audio.release": partial(_given, _DuckInput, self._release),
            "audio.set": partial(_given, _Slider, self._set),
        }

    def readings(self) -> Mapping[str, Readout]:
        mixer = self.mixer
        return {
            "zone": self._read_zone,
            "bus": lambda bus: portable(mixer.levels[bus]),
            "played": self._read_played,
            "blocked": self._read_blocked,
            "voices": plain(lambda: len(mixer.playing)),
            "stolen": plain(lambda: mixer.stolen),
        }

    def hud(self) -> Iterable[HudLine]:
        mixer, name_of = self.mixer, self.state.level.name_of
        if mixer.muted:
            yield HudLine("", "Muted")
        mix = sorted(authored_mix(mixer.weights).items(), key=lambda item: -item[1])
        for identifier, level in mix[:_MOST_ZONE_LINES]:
            yield HudLine(
                _PAGE, name_of(identifier), f"{level:.0%}", min(1.0, level), overview=True
            )
        if not mix:
            yield HudLine(_PAGE, "Outside every zone", overview=True)
        for bus, level in mixer.levels.items():
            note = "ducked " if mixer.buses.ducked(bus) else ""
            value = "muted" if mixer.buses.muted.get(bus) else f"{note}{level:.0%}"
            yield HudLine(_PAGE, f"Bus {bus}", value, min(1.0, level))
        used, most = len(mixer.playing), mixer.voices.max_total
        yield HudLine(_PAGE, "Voices", f"{used} of {most}", used / max(1, most))
        yield HudLine(_PAGE, "Stolen, refused", f"{mixer.stolen}, {mixer.refused}")
        loops = mixer.occluder.loops.values()
        blocked = sum(loop.amount > 0 for loop in loops)
        yield HudLine(_PAGE, "Speakers blocked", f"{blocked} of {len(loops)}")
        yield HudLine(_PAGE, "Occlusion tests", f"{mixer.occluder.tests:,}")

    def _check(self, sound: str, user: str = "") -> None:
        if sound and sound not in self.mixer.audio.sounds:
            cause = f'The level has no sound "{sound}"'
            self.state.report(Problem("warning", user, cause, "Add it, or choose another"))

    def _play(self, sound: str, position: Point3 | None) -> None:
        self._check(sound)
        if self.mixer.play(sound, position or self.state.camera.position):
            self._played[sound] = self._played.get(sound, 0) + 1

    def _step(self, step: Footstep) -> None:
        footsteps = self.mixer.audio.footsteps
        for surface in (step.floor, step.footing, step.material, ANY_MATERIAL):
            if sounds := footsteps.get(surface):
                count = self._steps[surface] = self._steps.get(surface, 0) + 1
                self._play(sounds[(count - 1) % len(sounds)], step.position)
                return

    def _trigger(self, volume: Volume, on: str) -> None:
        for index, trigger in enumerate(self.mixer.audio.triggers):
            if trigger.volume == volume.id and trigger.on == on and index not in self._spent:
                self._play(trigger.sound, volume.center.point if trigger.at == "volume" else None)
                if trigger.once:
                    self._spent.add(index)

    def _toggle_mute(self, _given: Json) -> None:
        self.mixer.muted = not self.mixer.muted

    def _play_command(self, given: _Play) -> None:
        if given.sound not in self.mixer.audio.sounds:
            raise InputError("$.sound", "The level has no such sound", "")
        self._play(given.sound, given.position)

    def _duck(self, given: _DuckInput) -> None:
        self.mixer.buses.duck(self._known(given.bus), given.amount, given.seconds)

    def _release(self, given: _DuckInput) -> None:
        bus, buses = self._known(given.bus), self.mixer.buses
        for hold in buses.holds:
            if hold.bus == bus and hold.ends_at is None:
                buses.release(hold.id)

    def _set(self, given: _Slider) -> None:
        mixer, bus = self.mixer, None if given.bus is None else self._known(given.bus)
        if not 0 <= (given.gain or 0) <= _LOUDEST:
            raise InputError("$.gain", f"A gain is from 0 to {_LOUDEST:g}", "")
        if bus is None:
            mixer.master = mixer.master if given.gain is None else given.gain
            mixer.muted = mixer.muted if given.muted is None else given.muted
            return
        if given.gain is not None:
            mixer.buses.gains[bus] = given.gain
        if given.muted is not None:
            mixer.buses.muted[bus] = given.muted

    def _known(self, bus: str) -> str:
        if bus not in self.mixer.levels:
            raise InputError("$.bus", "The level has no such bus", "")
        return bus

    def _read_zone(self, identifier: str) -> Value:
        weights = self.mixer.weights
        if not identifier:
            active = active_zone(weights)
            return source_id(active.id) if active else ""
        if identifier not in self._zone_ids:
            raise KeyError(identifier)
        return portable(
            sum(w for zone, w in weights if identifier in (zone.id, source_id(zone.id)))
        )

    def _read_played(self, sound: str) -> Value:
        if sound not in self.mixer.audio.sounds:
            raise KeyError(sound)
        return self._played.get(sound, 0)

    def _read_blocked(self, identifier: str) -> Value:
        if all(speaker.id != identifier for speaker in self.mixer.audio.speakers):
            raise KeyError(identifier)
        loop = self.mixer.occluder.loops.get(identifier)
        return bool(loop and loop.amount)


def _given[R: Record](kind: type[R], run: Callable[[R], None], given: Json) -> str | None:
    try:
        run(decode(kind, given))
    except InputError as error:
        return str(error)
    return None


def start_audio(state: State) -> AudioSystem | None:
    audio = state.level.audio
    return AudioSystem(state) if audio.sounds or audio.zones else None
