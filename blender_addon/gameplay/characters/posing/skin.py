"""All of a GLB's triangles as one mesh, bound to its nodes.

A part that is not skinned is bound wholly to its own node, so skinned, node-animated and still
models are posed in one way.
"""

from typing import NamedTuple

import numpy as np

from bake.geometry.arrays import Array
from bake.gltf import Document, DrawnPrimitive, JsonObject, drawn_primitives
from bake.gltf.scene import inverse_binds
from engine_runtime.records import Floats

from .skeleton import MORPHS

_BLOCK = 256  # Neighbouring vertices share few bones, so small blocks waste few products.
_KEPT = ("TEXCOORD_", "COLOR_")


class SkinPrimitive(NamedTuple):
    drawn: DrawnPrimitive
    rows: slice  # Of all the model's vertices.


class _Block(NamedTuple):
    """Times the bones' stacked matrices, these give the posed vertices."""

    rows: slice
    bones: Array
    points: Array  # (rows, 4 × bones): each vertex, scaled by its weight for each bone.
    normals: Array  # (rows, 3 × bones)


class _Morph(NamedTuple):
    node: int
    rows: Array
    bones: Array
    weights: Array  # (rows, bones)
    shifts: Array  # (targets, rows, 3)


def parts_of(document: Document) -> list[SkinPrimitive]:
    parts, start = [], 0
    for drawn in drawn_primitives(document):
        parts.append(SkinPrimitive(drawn, slice(start, start := start + drawn.vertex_count)))
    return parts


def numbered(source: Document, parts: list[SkinPrimitive]) -> Document:
    """The model with no rig, and with each vertex's row as its X, so that it can be found again."""
    document, primitives = source.copy(), []
    for drawn, rows in parts:
        attributes = {k: n for k, n in drawn.attributes.items() if k.startswith(_KEPT)}
        numbers = np.outer(np.arange(rows.start, rows.stop), (1, 0, 0)).astype(np.float32)
        attributes["POSITION"] = document.add_attribute("POSITION", numbers)
        is_mirrored = drawn.at.joints is None and np.linalg.det(drawn.at.world) < 0
        indices = document.add_indices(drawn.triangles(mirrored=is_mirrored))
        material = {"material": drawn.json["material"]} if "material" in drawn.json else {}
        primitives.append({"attributes": attributes, "indices": indices} | material)
    scene = {"scenes": [{"nodes": [0]}], "scene": 0, "nodes": [{"mesh": 0}], "skins": []}
    document.json |= scene | {"meshes": [{"primitives": primitives}]}
    return document


class Skin:
    def __init__(self, document: Document, parts: list[SkinPrimitive], order: Array) -> None:
        """`order` gives, for each vertex to pose, its row among the parts'."""
        self._document, self.count = document, len(order)
        self.has_normals = all("NORMAL" in part.drawn.attributes for part in parts)
        self._first_bones: dict[tuple[str, int], int] = {}
        self._nodes: list[int] = []
        self._binds = np.empty((0, 4, 4))
        bound = [self._bind(part) for part in parts]
        width = max(bones.shape[1] for bones, _ in bound)
        self._bones, self._weights = (
            np.concatenate([np.pad(it, ((0, 0), (0, width - it.shape[1]))) for it in column])[order]
            for column in zip(*bound, strict=True)
        )
        points = np.pad(self._joined(parts, "POSITION")[order], ((0, 0), (0, 1)), constant_values=1)
        normals = self._joined(parts, "NORMAL")[order] if self.has_normals else points[:, :0]
        self._blocks = []
        for start in range(0, self.count, _BLOCK):
            bones, weights = self._dense(rows := slice(start, start + _BLOCK))
            spread = (weights[:, :, None] * it[rows, None] for it in (points, normals))
            self._blocks.append(
                _Block(rows, bones, *(it.reshape(len(weights), -1) for it in spread))
            )
        self._morphs = [self._morph(it, order) for it in parts if it.drawn.json.get("targets")]

    def deform(self, matrices: Floats, poses: Floats) -> tuple[Array, Array | None]:
        """(poses, vertices, 3) positions and normals, from the poses and their nodes' matrices."""
        skinning = (matrices[:, self._nodes] @ self._binds)[:, :, :3]
        moves = np.ascontiguousarray(skinning.transpose(0, 1, 3, 2), np.float32)
        turns, count = moves[:, :, :3], len(poses)
        positions, normals = np.empty((count, self.count, 3), np.float32), None
        for rows, bones, points, _ in self._blocks:
            np.matmul(points, moves[:, bones].reshape(count, -1, 3), out=positions[:, rows])
        for node, chosen, bones, weights, shifts in self._morphs:
            amounts = poses[:, node, MORPHS : MORPHS + len(shifts)].astype(np.float32)
            if amounts.any():
                own = (weights @ turns[:, bones].reshape(count, -1, 9)).reshape(count, -1, 3, 3)
                shifted = np.tensordot(amounts, shifts, 1)
                positions[:, chosen] += np.einsum("pvi,pvij->pvj", shifted, own)
        if self.has_normals:
            normals = np.empty_like(positions)
            units = turns / np.maximum(np.linalg.norm(turns, axis=3, keepdims=True), 1e-20)
            for rows, bones, _, own in self._blocks:
                np.matmul(own, units[:, bones].reshape(count, -1, 3), out=normals[:, rows])
        return positions, normals

    def _joined(self, parts: list[SkinPrimitive], name: str) -> Array:
        return np.concatenate([part.drawn.values(name) for part in parts])

    def _bind(self, part: SkinPrimitive) -> tuple[Array, Array]:
        """(vertices, slots) bones, and their weights."""
        document, node, slots = self._document, part.drawn.at.node, part.drawn.joint_slots()
        skin = document.json["nodes"][node].get("skin")
        key = ("skin", skin) if slots else ("node", node)
        if key not in self._first_bones:
            self._first_bones[key] = len(self._nodes)
            source: JsonObject = document.json["skins"][skin] if slots else {"joints": [node]}
            self._nodes += source["joints"]
            self._binds = np.concatenate([self._binds, inverse_binds(document, source)])
        count = part.drawn.vertex_count
        slots = slots or [(np.zeros(count), np.ones(count, np.float32))]
        bones, weights = (np.stack(column, axis=1) for column in zip(*slots, strict=True))
        total = np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
        return bones.astype(np.intp) + self._first_bones[key], weights / total

    def _dense(self, rows: slice | Array) -> tuple[Array, Array]:
        """The bones that move these vertices, and (vertices, bones) weights."""
        bones, weights = self._bones[rows], self._weights[rows]
        vertex, slot = np.nonzero(weights)
        used, column = np.unique(bones[vertex, slot], return_inverse=True)
        dense = np.zeros((len(bones), len(used)), np.float32)
        np.add.at(dense, (vertex, column), weights[vertex, slot])
        return used, dense

    def _morph(self, part: SkinPrimitive, order: Array) -> _Morph:
        rows = np.flatnonzero((order >= part.rows.start) & (order < part.rows.stop))
        targets = part.drawn.json["targets"]
        shifts = np.zeros((len(targets), len(rows), 3), np.float32)
        for shift, target in zip(shifts, targets, strict=True):
            if "POSITION" in target:
                shift[:] = self._document.floats(target["POSITION"])[order[rows] - part.rows.start]
        return _Morph(part.drawn.at.node, rows, *self._dense(rows), shifts)
