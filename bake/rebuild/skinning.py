"""One skin for all the parts that its joints move, those that merely hang from a joint too."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from bake.geometry.arrays import Array
from bake.gltf import Document, JsonObject, placements
from bake.gltf.scene import influences, inverse_binds
from bake.source.model import SourceModel

_POSES = 4
_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}
_SLOTS = 4  # The joints of one vertex. Further ones are dropped.


class Skin:
    """Arrays are by source vertex, or by part."""

    def __init__(self, model: SourceModel, node: int) -> None:
        self._model, self.node = model, node
        self._json = _skin_of(model.document, node)
        self._rest = self._matrices(model.document)
        self.joints = np.zeros((len(model.part_of), _SLOTS), np.uint16)
        self.weights = np.zeros((len(model.part_of), _SLOTS), np.float32)
        self.to_bind = np.tile(np.eye(4), (len(model.parts), 1, 1))  # From the model's space.

    def take_skinned(self, number: int, node: int) -> bool:
        """False if the part's skin is no twin of this one."""
        model, part = self._model, self._model.parts[number]
        skin, slots = (
            _skin_of(model.document, node),
            list(influences(model.document, part.primitive)),
        )
        if skin["joints"] != self._json["joints"] or not slots:
            return False
        theirs, ours = (inverse_binds(model.document, it) for it in (skin, self._json))
        between = np.linalg.pinv(ours) @ theirs
        if skin is not self._json and np.ptp(between, axis=0).max() > 1e-3 * np.abs(between).max():
            return False
        vertices = model.vertices_of(number)
        joints, weights = (
            np.transpose(it)[model.row_of[vertices]] for it in zip(*slots, strict=True)
        )
        heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :_SLOTS]
        weights = np.take_along_axis(weights, heaviest, axis=1)
        self.weights[vertices] = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
        self.joints[vertices] = np.take_along_axis(joints, heaviest, axis=1) * (weights > 0)
        self.to_bind[number] = np.linalg.inv(part.matrix)
        if skin is not self._json:
            self.to_bind[number] = between[0] @ self.to_bind[number]
        return True

    def take_rigid(self, number: int, carrier: int) -> bool:
        """False unless the node `carrier` is one of the joints."""
        if carrier not in self._json["joints"]:
            return False
        joint, vertices = self._json["joints"].index(carrier), self._model.vertices_of(number)
        if np.linalg.cond(self._rest[joint, :3, :3]) > 1e6:
            return False
        self.joints[vertices, 0], self.weights[vertices, 0] = joint, 1
        self.to_bind[number] = np.linalg.inv(self._rest[joint])
        return True

    def bound(self, points: Array, anchors: Array) -> Array:
        matrices = self.to_bind[self._model.part_of[anchors], :3]
        return np.einsum("nij,nj->ni", matrices[:, :, :3], points) + matrices[:, :, 3]

    def poses(self) -> list[Array]:
        """The joints' matrices in the middle of a few clips."""
        return [self._matrices(posed) for posed in _posed(self._model.document)]

    def posed(self, points: Array, anchors: Array, pose: Array) -> Array:
        blend = np.einsum("nk,nkij->nij", self.weights[anchors], pose[self.joints[anchors], :3])
        return np.einsum("nij,nj->ni", blend[:, :, :3], self.bound(points, anchors)) + blend[..., 3]

    def _matrices(self, document: Document) -> Array:
        """From bind space to the model's."""
        joints = np.array(next(it.joints for it in placements(document) if it.node == self.node))
        joints[:, :3, 3] -= self._model.centre
        return joints


def _skin_of(document: Document, node: int) -> JsonObject:
    return document.json["skins"][document.json["nodes"][node]["skin"]]


def _posed(document: Document) -> Iterator[Document]:
    clips = document.items("animations")
    for number in np.unique(np.linspace(0, len(clips) - 1, _POSES).astype(int)) if clips else ():
        nodes = [dict(node) for node in document.json["nodes"]]
        for channel in clips[number].get("channels", ()):
            # Clips pass through unchecked. A damaged channel only leaves its node at rest here.
            with suppress(LookupError, TypeError):
                path, sampler = (
                    channel["target"]["path"],
                    clips[number]["samplers"][channel["sampler"]],
                )
                keys = document.floats(sampler["output"])
                keys = keys[1::3] if sampler.get("interpolation") == "CUBICSPLINE" else keys
                if keys.shape[1] == _WIDTHS[path] and np.abs(keys).max(initial=0) < 1e6:
                    nodes[channel["target"]["node"]][path] = keys[len(keys) // 2].tolist()
        yield Document(document.json | {"nodes": nodes}, document.views)
