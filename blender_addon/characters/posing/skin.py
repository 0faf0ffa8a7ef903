"""All of a GLB's triangles as one mesh, bound to its nodes.

A part that is not skinned is bound wholly to its own node, so skinned, node-animated and still
models are posed in one way.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bake.arrays import Array
from bake.gltf import Document, Json, triangles_of, walk
from bake.gltf.scene import influences
from engine_runtime.records import Floats

from .skeleton import MORPHS

type Singles = NDArray[np.float32]
type _Slot = tuple[slice, Array, Array]

_BLOCK = 4096  # Vertices that share one dense matrix of weights.
_KEPT = ("TEXCOORD_", "COLOR_")


@dataclass(frozen=True)
class _Part:
    node: int
    primitive: Json
    rows: slice


class Skin:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._parts = _parts(document)
        self._bones: dict[tuple[int, int], int] = {}  # The first, by skin or else by node.
        self._nodes: list[int] = []
        binds: list[Floats] = []
        self.count = self._parts[-1].rows.stop if self._parts else 0
        self.has_normals = all("NORMAL" in part.primitive["attributes"] for part in self._parts)
        self._points = np.zeros((3, self.count), np.float32)
        self._normals = np.zeros((3, self.count), np.float32)
        self._morphs: list[tuple[int, slice, Singles]] = []
        slots = []
        for part in self._parts:
            self._load(part)
            slots += self._bind(part, binds)
        self._binds = np.array(binds).reshape(-1, 4, 4)
        self._blocks = [_block(start, slots, self.count) for start in range(0, self.count, _BLOCK)]

    def deform(self, matrices: Floats, pose: Floats) -> tuple[Singles, Singles]:
        """(3, vertices) positions and normals, for one pose and its nodes' world matrices."""
        bones = (matrices[self._nodes] @ self._binds)[:, :3].reshape(-1, 12).astype(np.float32)
        moves = np.empty((12, self.count), np.float32)
        for rows, used, weights in self._blocks:
            moves[:, rows] = bones[used].T @ weights
        points = self._points.copy() if self._morphs else self._points
        for node, rows, targets in self._morphs:
            points[:, rows] += np.tensordot(pose[node, MORPHS : MORPHS + len(targets)], targets, 1)
        turns = moves.reshape(3, 4, -1)
        normals = np.einsum("ijv,jv->iv", turns[:, :3], self._normals)
        normals /= np.maximum(np.sqrt(np.einsum("iv,iv->v", normals, normals)), 1e-20)
        return np.einsum("ijv,jv->iv", turns[:, :3], points) + turns[:, 3], normals

    def numbered(self, worlds: Floats) -> Document:
        """The model with no rig, and with each vertex's row as its X, so that none is welded."""
        document, primitives = self._document.copy(), []
        for part in self._parts:
            source, triangles = part.primitive, triangles_of(self._document, part.primitive)
            rows = np.outer(np.arange(part.rows.start, part.rows.stop), (1, 0, 0))
            attributes = {k: n for k, n in source["attributes"].items() if k.startswith(_KEPT)}
            attributes["POSITION"] = document.add_attribute("POSITION", rows.astype(np.float32))
            is_mirrored = np.linalg.det(worlds[part.node]) < 0
            indices = document.add_indices(triangles[:, ::-1] if is_mirrored else triangles)
            material = {"material": source["material"]} if "material" in source else {}
            primitives.append({"attributes": attributes, "indices": indices} | material)
        scene = {"scenes": [{"nodes": [0]}], "scene": 0, "nodes": [{"mesh": 0}], "skins": []}
        document.json |= scene | {"meshes": [{"primitives": primitives}]}
        return document

    def _load(self, part: _Part) -> None:
        floats, attributes = self._document.floats, part.primitive["attributes"]
        self._points[:, part.rows] = floats(attributes["POSITION"]).T
        if "NORMAL" in attributes:
            self._normals[:, part.rows] = floats(attributes["NORMAL"]).T
        if targets := part.primitive.get("targets"):
            still = np.zeros_like(self._points[:, part.rows])
            shifts = [floats(it["POSITION"]).T if "POSITION" in it else still for it in targets]
            self._morphs.append((part.node, part.rows, np.array(shifts)))

    def _bind(self, part: _Part, binds: list[Floats]) -> list[_Slot]:
        """For each of a vertex's slots: the part's rows, their bones and their weights."""
        document = self._document
        skin = document.json["nodes"][part.node].get("skin")
        slots = [] if skin is None else list(influences(document, part.primitive))
        key = (0, skin) if slots else (1, part.node)
        if key not in self._bones:
            self._bones[key] = len(self._nodes)
            source: Json = document.json["skins"][skin] if slots else {"joints": [part.node]}
            self._nodes += source["joints"]
            matrices = np.tile(np.eye(4), (len(source["joints"]), 1, 1))
            if "inverseBindMatrices" in source:
                stored = document.floats(source["inverseBindMatrices"])[: len(matrices)]
                matrices[:] = stored.reshape(-1, 4, 4).transpose(0, 2, 1)
            binds.extend(matrices)
        count = part.rows.stop - part.rows.start
        slots = slots or [(np.zeros(count, np.int64), np.ones(count, np.float32))]
        total = np.maximum(sum(weight for _, weight in slots), 1e-12)
        first = self._bones[key]
        return [(part.rows, bone.astype(np.int64) + first, w / total) for bone, w in slots]


def _parts(document: Document) -> list[_Part]:
    parts, start = [], 0
    for index, _ in walk(document):
        mesh = document.json["nodes"][index].get("mesh")
        for primitive in () if mesh is None else document.json["meshes"][mesh]["primitives"]:
            if len(triangles_of(document, primitive)):
                count = document.json["accessors"][primitive["attributes"]["POSITION"]]["count"]
                parts.append(_Part(index, primitive, slice(start, start + count)))
                start += count
    return parts


def _block(start: int, slots: list[_Slot], count: int) -> tuple[slice, NDArray[np.intp], Singles]:
    """Some rows, the bones that move them, and (bones, rows) weights."""
    stop, found = min(start + _BLOCK, count), []
    for rows, bones, weights in slots:
        shared = np.arange(max(start, rows.start), min(stop, rows.stop))
        shared = shared[weights[shared - rows.start] > 0]
        found.append((bones[shared - rows.start], shared - start, weights[shared - rows.start]))
    bone, column, weight = map(np.concatenate, zip(*found, strict=True))
    used, row = np.unique(bone, return_inverse=True)
    dense = np.zeros((len(used), stop - start), np.float32)
    np.add.at(dense, (row, column), weight)
    return slice(start, stop), used, dense
