"""One character's way through a graph."""

from typing import NamedTuple

from engine_runtime.records import Json, Point3, Record, decode
from engine_runtime.rng import Draw, pick_uniform

from .clips import Clip, wrap
from .graph import ClipWeights, Graph, GraphState, Layer, Params, Transition

_STILL = (0.0, 0.0, 0.0)


class PlayingClip(NamedTuple):
    """A clip in a layer's pose."""

    clip: Clip
    weight: float
    time: float
    speed: float
    loop: bool
    root: bool  # Its root's travel moves the character, so the pose must stay on the spot.


type _SavedClip = tuple[str, float, float, float, bool, bool]


class _SavedLayer(Record):
    state: str
    times: tuple[float, float, float]
    variant: str | None = None
    weights: tuple[tuple[str, float], ...]
    sources: tuple[_SavedClip, ...] | None = None
    blended: tuple[_SavedClip, ...] | None = None


class _SavedAnimator(Record):
    layers: tuple[_SavedLayer, ...]
    armed: tuple[str, ...]
    has_started: bool
    root_motion: bool


class LayerPlayer:
    __slots__ = (
        "blended",
        "fade_duration",
        "fade_elapsed",
        "layer",
        "sources",
        "state",
        "time",
        "variant",
        "weights",
    )

    def __init__(self, layer: Layer) -> None:
        self.layer, self.state = layer, layer.entry
        self.time = self.fade_elapsed = self.fade_duration = 0.0
        self.variant: Clip | None = None
        self.weights: ClipWeights = {}
        self.sources: list[PlayingClip] | None = None  # What is fading out, during a fade.
        self.blended: list[PlayingClip] | None = (
            None  # The pose, if `weights` alone do not give it.
        )

    def pose(self) -> list[PlayingClip]:
        """As of the last advance. The weights are not yet scaled by the layer's."""
        if self.blended is not None:
            return self.blended
        return [self._current(clip, weight) for clip, weight in self.weights.items() if weight > 0]

    def main(self) -> PlayingClip | None:
        return max(self.pose(), key=lambda playing: playing.weight, default=None)

    def enter(self, state: GraphState, draw: Draw | None) -> None:
        self.state, self.time, self.variant = state, 0.0, None
        if state.variants:
            picked = pick_uniform(draw, len(state.variants)) if draw else None
            self.variant = state.variants[picked or 0]

    def fade(self, dt: float, sources: list[PlayingClip]) -> bool:
        """Blend the old pose with the new. True if the old one still holds root motion."""
        self.fade_elapsed += dt
        share = min(1, self.fade_elapsed / self.fade_duration) if self.fade_duration > 0 else 1
        pose, moved, has_root = {}, [], False
        for clip, weight, time, speed, loop, root in sources:
            time = wrap(time + dt * speed, clip.duration, loop)
            moved.append(PlayingClip(clip, weight, time, speed, loop, root))
            left = weight * (1 - share)
            pose[clip] = PlayingClip(clip, left, time, speed, loop, root)
            has_root |= root and left * self.layer.weight > 0
        for clip, weight in self.weights.items():
            old = pose.get(clip)
            pose[clip] = self._current(clip, (old.weight if old else 0) + weight * share)
            if old and old.root and old.weight > 0:
                pose[clip] = pose[clip]._replace(root=True)
        self.blended = [playing for playing in pose.values() if playing.weight > 0]
        self.sources = moved if share < 1 else None
        return has_root

    def take(self, transition: Transition, draw: Draw | None) -> None:
        scale, is_root = self.layer.weight, self.state.root_motion
        self.blended = self.pose()
        self.sources = [
            item._replace(weight=item.weight * scale / (scale or 1), root=item.root or is_root)
            for item in self.blended
        ]
        self.fade_elapsed, self.fade_duration = 0.0, transition.duration
        self.enter(self.layer.states[transition.target], draw)

    def progress(self) -> float:
        longest = max((clip.duration for clip in self.weights), default=0)
        return wrap(self.time, longest, self.state.loop) / longest if longest > 0 else 1

    def _current(self, clip: Clip, weight: float) -> PlayingClip:
        state = self.state
        time = wrap(self.time, clip.duration, state.loop)
        return PlayingClip(clip, weight, time, state.speed, state.loop, state.root_motion)


class Animator:
    """After `advance`, `events`, `root_delta` and `root_motion` tell what it did."""

    def __init__(self, graph: Graph, draw: Draw | None = None) -> None:
        self.graph, self._draw = graph, draw
        self.layers = [LayerPlayer(layer) for layer in graph.layers]
        self.events: list[tuple[str, str]] = []  # Each a name and its clip.
        self.root_delta: Point3 = _STILL
        self.root_motion = False
        self.armed: list[str] = []
        self._has_started = False

    def trigger(self, name: str) -> None:
        if name not in self.armed:
            self.armed.append(name)

    def advance(self, dt: float, params: Params) -> None:
        self.events, self.root_delta, self.root_motion = [], _STILL, False
        for player in self.layers:
            if not self._has_started:
                player.enter(player.state, self._draw)
            state, start = player.state, player.time
            player.time = end = start + dt * state.speed
            player.weights = weights = state.weights(params, player.variant)
            scale = player.layer.weight
            for clip in weights:
                if clip.events and weights[clip] * scale > 0:
                    self.events += clip.events_between(start, end, state.loop)
            if state.root_motion and scale > 0:
                self._move_root(player, start)
            if player.sources is None:
                player.blended = None
            elif player.fade(dt, player.sources):
                self.root_motion = True
            if exits := state.exits if self.armed else state.untriggered_exits:
                self._leave(player, exits, params)
        self._has_started = True
        self.armed.clear()

    def _move_root(self, player: LayerPlayer, start: float) -> None:
        self.root_motion = True
        x, y, z = self.root_delta
        scale, loop = player.layer.weight, player.state.loop
        for clip, weight in player.weights.items():
            if weight * scale > 0:
                old, new = clip.root(start, loop), clip.root(player.time, loop)
                x += (new[0] - old[0]) * weight * scale
                y += (new[1] - old[1]) * weight * scale
                z += (new[2] - old[2]) * weight * scale
        self.root_delta = x, y, z

    def _leave(self, player: LayerPlayer, exits: list[Transition], params: Params) -> None:
        progress = player.progress()
        for transition in exits:
            trigger = transition.trigger
            if (trigger is None or trigger in self.armed) and transition.holds(progress, params):
                if trigger is not None:
                    self.armed.remove(trigger)
                player.take(transition, self._draw)
                return

    def snapshot(self) -> Json:
        def rows(clips: list[PlayingClip] | None) -> Json:
            return None if clips is None else [[item.clip.name, *item[1:]] for item in clips]

        layers = [
            {
                "state": player.state.name,
                "times": [player.time, player.fade_elapsed, player.fade_duration],
                "variant": player.variant.name if player.variant else None,
                "weights": [[clip.name, weight] for clip, weight in player.weights.items()],
                "sources": rows(player.sources),
                "blended": rows(player.blended),
            }
            for player in self.layers
        ]
        flags = {"hasStarted": self._has_started, "rootMotion": self.root_motion}
        return {"layers": layers, "armed": list(self.armed)} | flags

    def restore(self, snapshot: Json) -> None:
        saved, clips = decode(_SavedAnimator, snapshot), self.graph.clips

        def playing(rows: tuple[_SavedClip, ...] | None) -> list[PlayingClip] | None:
            return None if rows is None else [PlayingClip(clips[row[0]], *row[1:]) for row in rows]

        for player, held in zip(self.layers, saved.layers, strict=True):
            player.state = player.layer.states[held.state]
            player.time, player.fade_elapsed, player.fade_duration = held.times
            player.variant = None if held.variant is None else clips[held.variant]
            player.weights = {clips[name]: weight for name, weight in held.weights}
            player.sources, player.blended = playing(held.sources), playing(held.blended)
        self.armed, self._has_started = list(saved.armed), saved.has_started
        self.events, self.root_delta, self.root_motion = [], _STILL, saved.root_motion
