"""From a model's rig to the graph that plays, and what is wrong with it."""

from collections.abc import Iterator
from dataclasses import replace

from engine_runtime.errors import InputError
from engine_runtime.javascript import is_number
from engine_runtime.level.gameplay.characters import Rig
from engine_runtime.level.gameplay.needs import FARTHEST
from engine_runtime.play.animation.graph import Graph
from engine_runtime.play.animation.locomotion import locomotion_graph
from engine_runtime.play.animation.validate import graph_faults
from engine_runtime.records import Json, encode

MAX_LAYERS = 32
MAX_STATES = 256
MAX_TRANSITIONS = 8192  # In a layer.
MAX_EVENTS = 1024


def playable_graph(rig: Rig) -> tuple[Graph | None, list[InputError]]:
    """A rejected graph gives way to the locomotion clips. With no graph the model stays still."""
    source, faults = _checked_source(rig)
    if source is None and rig.animation.graph is not None:
        source, _ = _checked_source(replace(rig, animation=replace(rig.animation, graph=None)))
    return (None if source is None else Graph(source, rig.clips)), faults


def _checked_source(rig: Rig) -> tuple[Json, list[InputError]]:
    if len(rig.animation.one_shots) >= MAX_STATES and rig.animation.graph is None:
        return None, [_too_many("oneShots", MAX_STATES - 1)]
    source = locomotion_graph(rig.animation)
    if source is None:
        return None, []
    if isinstance(source, dict) and isinstance(events := source.get("events", []), list):
        source = source | {"events": events + encode(rig.events)}
    faults = graph_faults(source) or list(_beyond_limits(source))
    return (None if faults else source), faults


def _beyond_limits(graph: Json) -> Iterator[InputError]:
    for key, limit in (("layers", MAX_LAYERS), ("events", MAX_EVENTS)):
        if len(graph[key]) > limit:
            yield _too_many(key, limit)
    for index, layer in enumerate(graph["layers"]):
        for key, limit in (("states", MAX_STATES), ("transitions", MAX_TRANSITIONS)):
            if len(layer[key]) > limit:
                yield _too_many(f"layers[{index}].{key}", limit)
        for name, state in layer["states"].items():
            numbers = [state.get("speed", 1)]
            for point in state.get("points", ()):
                numbers += [point["at"]] if is_number(point["at"]) else point["at"]
            if max(map(abs, numbers)) > FARTHEST:
                cause = f"A speed or a point is beyond {FARTHEST:,.0f}"
                yield InputError(f"layers[{index}].states.{name}", cause, "Write a smaller number")


def _too_many(path: str, limit: int) -> InputError:
    return InputError(path, f"There are over {limit:,}", "Remove some")
