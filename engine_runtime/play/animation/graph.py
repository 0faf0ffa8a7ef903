"""A valid graph, arranged for stepping. All characters of one model share it."""

import operator
from collections.abc import Callable, Mapping
from itertools import pairwise

from engine_runtime.level.gameplay.characters import ClipData
from engine_runtime.records import Json

from .clips import Clip

type Params = Mapping[str, float]
type ClipWeights = dict[Clip, float]
type _ClipNamed = Callable[[str], Clip]

_TESTS = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}
_ON_THE_POINT = 1e-9


class Transition:
    def __init__(self, source: Json) -> None:
        self.origin: str = source["from"]
        self.target: str = source["to"]
        self.trigger: str | None = source.get("trigger")
        self.exit_time: float | None = source.get("exitTime")
        self.duration: float = source.get("duration", 0.2)
        self.conditions = [
            (test["param"], _TESTS[test["op"]], test["value"]) for test in source.get("when", ())
        ]

    def leaves(self, state: str) -> bool:
        return self.origin == state or (self.origin == "*" and self.target != state)

    def holds(self, progress: float, params: Params) -> bool:
        """Everything but the trigger."""
        if self.exit_time is not None and not progress >= self.exit_time:
            return False
        return all(test(params.get(param, 0), value) for param, test, value in self.conditions)


class GraphState:
    def __init__(
        self, name: str, source: Json, transitions: list[Transition], clip: _ClipNamed
    ) -> None:
        self.name = name
        self.speed: float = source.get("speed", 1)
        self.loop: bool = source.get("loop", True)
        self.root_motion: bool = source.get("rootMotion", False)
        self.exits = [transition for transition in transitions if transition.leaves(name)]
        self.untriggered_exits = [item for item in self.exits if item.trigger is None]
        self.variants = [clip(variant) for variant in source.get("variants", ())]
        self._kind: str = source["kind"]
        self._clip = clip(source["clip"]) if self._kind == "clip" else None
        self.params: list[str] = [source["param"]] if "param" in source else []
        self.params += source.get("params", ())
        self._points = [(point["at"], clip(point["clip"])) for point in source.get("points", ())]
        if self._kind == "blend1D":
            self._points.sort(key=lambda point: point[0])

    @property
    def clips(self) -> list[Clip]:
        own = [self._clip] if self._clip else []
        return own + self.variants + [clip for _, clip in self._points]

    def weights(self, params: Params, variant: Clip | None) -> ClipWeights:
        if self._clip:
            return {variant or self._clip: 1.0}
        if not self._points:
            return {}
        if self._kind == "blend1D":
            return self._along_line(params.get(self.params[0], 0))
        return self._on_plane(params.get(self.params[0], 0), params.get(self.params[1], 0))

    def _along_line(self, value: float) -> ClipWeights:
        first, last = self._points[0], self._points[-1]
        if value <= first[0]:
            return {first[1]: 1.0}
        if value >= last[0]:
            return {last[1]: 1.0}
        for (low, lower), (high, higher) in pairwise(self._points):
            if low <= value <= high:
                share = (value - low) / (high - low)
                weights = {lower: 1 - share}
                weights[higher] = weights.get(higher, 0) + share
                return weights
        return {}

    def _on_plane(self, x: float, y: float) -> ClipWeights:
        pulls, total = [], 0.0
        for (at_x, at_y), clip in self._points:
            squared = (x - at_x) * (x - at_x) + (y - at_y) * (y - at_y)
            if squared < _ON_THE_POINT:
                return {clip: 1.0}
            pulls.append((clip, 1 / squared))
            total += 1 / squared
        weights: ClipWeights = {}
        for clip, pull in pulls:
            weights[clip] = weights.get(clip, 0) + (pull / total if total else 0)
        return weights


class Layer:
    def __init__(self, source: Json, clip: _ClipNamed) -> None:
        self.id: str = source["id"]
        self.weight: float = source.get("weight", 1)
        self.mask: tuple[str, ...] | None = tuple(source["mask"]) if "mask" in source else None
        self.additive: bool = source.get("additive", False)
        self.transitions = [Transition(item) for item in source["transitions"]]
        self.states = {
            name: GraphState(name, state, self.transitions, clip)
            for name, state in source["states"].items()
        }
        self.entry = self.states[source["entry"]]


class Graph:
    def __init__(self, source: Json, clip_data: Mapping[str, ClipData | float]) -> None:
        """`source` must have no fault. A clip with no data lasts 0."""
        self.clips: dict[str, Clip] = {}  # Those that a state names.
        events: dict[str, list[tuple[float, str]]] = {}
        for event in source.get("events", ()):
            events.setdefault(event["clip"], []).append((event["atSec"], event["name"]))

        def clip(name: str) -> Clip:
            if name not in self.clips:
                self.clips[name] = Clip(name, clip_data.get(name, 0.0), events.get(name, ()))
            return self.clips[name]

        self.layers = [Layer(layer, clip) for layer in source["layers"]]
        self.states = [state for layer in self.layers for state in layer.states.values()]
        transitions = [item for layer in self.layers for item in layer.transitions]
        self.triggers = {item.trigger for item in transitions if item.trigger}
        self.params = {param for state in self.states for param in state.params}
        self.params |= {param for item in transitions for param, _, _ in item.conditions}
