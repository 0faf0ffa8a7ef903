"""A GLB's nodes, and their transforms under any mix of its clips."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bake.gltf import Document, JsonObject
from bake.gltf.scene import compose, local_matrix
from engine_runtime.play.animation.graph import Layer
from engine_runtime.records import Floats

_SAMPLES_PER_SECOND = 30
_MOST_SAMPLES = 2000  # Of one clip.
# A node's row holds its translation, rotation and scale, and then its morph weights.
_MOVE, _TURN, _SIZE = slice(0, 3), slice(3, 7), slice(7, 10)
MORPHS = 10
_COLUMNS = {"translation": _MOVE, "rotation": _TURN, "scale": _SIZE}


class ClipMix(NamedTuple):
    """What one layer plays: each clip's name, weight and time."""

    layer: Layer
    clips: Sequence[tuple[str, float, float]]


@dataclass(frozen=True)
class _Track:
    samples: Floats  # (times, nodes, columns), evenly spaced.
    duration: float
    moves: NDArray[np.bool_]  # (nodes, 1): whether the clip has a channel for it.

    def at(self, time: float) -> Floats:
        """A negative time, from a loop that plays backwards, counts from the end."""
        last = len(self.samples) - 1
        share = time / self.duration if self.duration else 0.0
        place = min(max(share + (share < 0), 0.0), 1.0) * last
        before = min(int(place), last - 1)
        low = self.samples[before]
        return low + (self.samples[before + 1] - low) * (place - before)


class Skeleton:
    def __init__(self, document: Document, wanted: Collection[str]) -> None:
        nodes = document.items("nodes")
        self.names = [str(node.get("name", "")) for node in nodes]
        self.rest = _rest(document)
        self._fixed = {n: local_matrix(node) for n, node in enumerate(nodes) if "matrix" in node}
        self._generations = _generations(nodes)
        self.tracks = {
            animation["name"]: _track(document, animation, self.rest)
            for animation in document.items("animations")
            if isinstance(animation.get("name"), str) and animation["name"] in wanted
        }
        self._masks: dict[tuple[str, ...] | None, Floats] = {None: np.ones((len(nodes), 1))}

    def pose(self, mixes: Sequence[ClipMix]) -> Floats:
        """Each layer covers those before it by its weight, or is added to them."""
        pose = self.rest
        for layer, clips in mixes:
            parts = [(self.tracks[name], w, t) for name, w, t in clips if name in self.tracks]
            reach = self._mask(layer.mask) * layer.weight
            if layer.additive:
                for track, weight, time in parts:
                    pose = _added(pose, track.at(time), track.samples[0], reach * weight)
            elif len(parts) == 1 and parts[0][1] * layer.weight == 1 and layer.mask is None:
                pose = np.where(parts[0][0].moves, parts[0][0].at(parts[0][2]), pose)
            else:
                pose = _covered(pose, [(t.at(at), reach * t.moves * w) for t, w, at in parts])
        return pose

    def matrices(self, poses: Floats) -> Floats:
        """(poses, nodes, 4, 4), from each node's space to the model's."""
        rows = poses.reshape(-1, poses.shape[-1])
        local = compose(rows[:, _MOVE], rows[:, _TURN], rows[:, _SIZE], len(rows))
        world = local.reshape(*poses.shape[:2], 4, 4)
        for node, matrix in self._fixed.items():
            world[:, node] = matrix
        for children, parents in self._generations:
            world[:, children] = world[:, parents] @ world[:, children]
        return world

    def _mask(self, prefixes: tuple[str, ...] | None) -> Floats:
        if prefixes not in self._masks:
            chosen = [[name.startswith(prefixes or "")] for name in self.names]
            self._masks[prefixes] = np.array(chosen, dtype=np.float64)
        return self._masks[prefixes]


def _covered(pose: Floats, parts: list[tuple[Floats, Floats]]) -> Floats:
    """A weighted mean. What the weights leave over is the pose underneath."""
    if not parts:
        return pose
    total, left, lead = np.zeros_like(pose), np.ones((len(pose), 1)), parts[0][0]
    for sample, weight in parts:
        total += _beside(sample, lead) * weight
        left = left - weight
    mixed = total + _beside(pose, lead) * left
    mixed[:, _TURN] = _unit(mixed[:, _TURN])
    return mixed


def _added(pose: Floats, sample: Floats, first: Floats, weight: Floats) -> Floats:
    """Add how far a clip has come from its first frame."""
    added = pose + (sample - first) * weight
    change = _product(first[:, _TURN] * (-1, -1, -1, 1), sample[:, _TURN])
    change = np.where(change[:, 3:] < 0, -change, change) * weight + (1 - weight) * (0, 0, 0, 1)
    added[:, _TURN] = _unit(_product(pose[:, _TURN], change))
    return added


def _beside(pose: Floats, other: Floats) -> Floats:
    """The same pose, with each quaternion on the other's side of the sphere."""
    opposed = (pose[..., _TURN] * other[..., _TURN]).sum(axis=-1) < 0
    if not opposed.any():
        return pose
    pose = pose.copy()
    pose[opposed, _TURN] *= -1
    return pose


def _unit(quaternions: Floats) -> Floats:
    return quaternions / np.maximum(np.linalg.norm(quaternions, axis=-1, keepdims=True), 1e-12)


def _product(first: Floats, second: Floats) -> Floats:
    a, b, c, d = first.T
    x, y, z, w = second.T
    rows = (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )
    return np.stack(rows, axis=1)


def _rest(document: Document) -> Floats:
    nodes, meshes = document.items("nodes"), document.items("meshes")
    primitives = [primitive for mesh in meshes for primitive in mesh["primitives"]]
    morphs = max((len(primitive.get("targets", ())) for primitive in primitives), default=0)
    rest = np.zeros((len(nodes), MORPHS + morphs))
    rest[:, 6:MORPHS] = 1
    for row, node in zip(rest, nodes, strict=True):
        for key, columns in _COLUMNS.items():
            row[columns] = node.get(key, row[columns])
        if "mesh" in node:
            weights = node.get("weights", meshes[node["mesh"]].get("weights", []))[:morphs]
            row[MORPHS : MORPHS + len(weights)] = weights
    return rest


def _generations(nodes: list[JsonObject]) -> list[tuple[list[int], list[int]]]:
    """Children and their parents, from the top down."""
    children = {child for node in nodes for child in node.get("children", ())}
    generation, found = [index for index in range(len(nodes)) if index not in children], []
    while pairs := [(child, n) for n in generation for child in nodes[n].get("children", ())]:
        generation = [child for child, _ in pairs]
        found.append((generation, [parent for _, parent in pairs]))
    return found


def _track(document: Document, animation: JsonObject, rest: Floats) -> _Track:
    inputs = {sampler["input"] for sampler in animation["samplers"]}
    keys = {index: document.floats(index)[:, 0].astype(np.float64) for index in inputs}
    duration = max([0.0, *(float(times[-1]) for times in keys.values())])
    most_keys = max(map(len, keys.values()), default=2)
    # Where the keys are dense already, sampling at the keys themselves loses nothing.
    count = (
        most_keys if most_keys > duration * 20 else math.ceil(duration * _SAMPLES_PER_SECOND) + 1
    )
    times = np.linspace(0, duration, min(max(count, 2), _MOST_SAMPLES))
    samples = np.tile(rest, (len(times), 1, 1))
    moves = np.zeros((len(rest), 1), dtype=np.bool_)
    for channel in animation["channels"]:
        node, path = channel["target"].get("node"), channel["target"]["path"]
        if node is not None and (path in _COLUMNS or path == "weights"):
            sampler = animation["samplers"][channel["sampler"]]
            values = _sampled(document, sampler, keys[sampler["input"]], times, path)
            samples[:, node, _COLUMNS.get(path, slice(MORPHS, MORPHS + values.shape[1]))] = values
            moves[node] = True
    for index in range(len(times)):
        samples[index] = _beside(samples[index], samples[index - 1] if index else rest)
    return _Track(samples, duration, moves)


def _sampled(
    document: Document, sampler: JsonObject, keys: Floats, times: Floats, path: str
) -> Floats:
    manner = sampler.get("interpolation", "LINEAR")
    is_cubic = manner == "CUBICSPLINE"
    stored = document.floats(sampler["output"]).reshape(len(keys), 3 if is_cubic else 1, -1)
    before = np.clip(np.searchsorted(keys, times + 1e-6) - 1, 0, len(keys) - 1)
    after = np.minimum(before + 1, len(keys) - 1)
    span = (keys[after] - keys[before])[:, None]
    t = np.clip((times - keys[before])[:, None] / np.where(span > 0, span, 1), 0, 1)
    low, high = stored[before, int(is_cubic)], stored[after, int(is_cubic)]
    if manner == "STEP":
        return low.astype(np.float64)
    if is_cubic:
        slopes = stored[before, 2] * t * (1 - t) ** 2 - stored[after, 0] * t * t * (1 - t)
        return low + (high - low) * t * t * (3 - 2 * t) + slopes * span
    if path != "rotation":
        return low + (high - low) * t
    cosine = (low * high).sum(axis=1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-4)
    high = np.where(cosine < 0, -high, high)
    return _unit(low * np.sin((1 - t) * angle) + high * np.sin(t * angle))
