"""The graph that idle, walk, run and a few one-shots stand for."""

from engine_runtime.javascript import is_name
from engine_runtime.level.gameplay.characters import Animation
from engine_runtime.records import Json

LOCOMOTION, DEATH = "locomotion", "death"
_ONE_SHOT_FADE = 0.1


def locomotion_graph(config: Animation) -> Json:
    """The config's own graph if it has one. None if it has not even an idle clip."""
    if config.graph is not None:
        return config.graph
    gaits = config.states
    if gaits is None or not is_name(gaits.idle):
        return None
    points = [
        {"at": 0, "clip": gaits.idle},
        {"at": gaits.walk_speed, "clip": gaits.walk if is_name(gaits.walk) else gaits.idle},
    ]
    if is_name(gaits.run):
        points.append({"at": gaits.run_speed, "clip": gaits.run})
    shots = {name: _one_shot(clips) for name, clips in config.one_shots.items() if clips != ()}
    states = {LOCOMOTION: {"kind": "blend1D", "param": "speed", "points": points}} | shots
    transitions: list[Json] = []
    for name in sorted(shots, key=lambda name: name != DEATH):
        transitions += [
            {"from": origin, "to": name, "trigger": name, "duration": _ONE_SHOT_FADE}
            for origin in states
            if origin != DEATH
        ]
        if name != DEATH:
            back = {"from": name, "to": LOCOMOTION, "exitTime": 1, "duration": gaits.fade_sec}
            transitions.append(back)
    layer = {"id": "base", "entry": LOCOMOTION, "states": states, "transitions": transitions}
    return {"layers": [layer]}


def _one_shot(clips: str | tuple[str, ...]) -> Json:
    variants = [clips] if isinstance(clips, str) else list(clips)
    state = {"kind": "clip", "clip": variants[0], "loop": False}
    return state | ({"variants": variants} if len(variants) > 1 else {})
