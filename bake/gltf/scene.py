"""What a document draws, and where. Matrices are 4×4 and act on column vectors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bake.errors import damaged
from bake.geometry.arrays import Array, extent, unit

from . import limits
from .document import Document
from .references import INSTANCING, JsonObject

TRIANGLES, STRIP, FAN = 4, 5, 6


@dataclass(frozen=True)
class MeshNode:
    """A node that draws a mesh."""

    node: int
    mesh: int
    matrices: Array  # (instances, 4, 4): one, unless the node uses GPU instancing.
    joints: Array | None  # (joints, 4, 4) from bind space to the world, if it is skinned.


def walk(document: Document, roots: list[int] | None = None) -> Iterator[tuple[int, Array]]:
    """Each node of the default scene, or under `roots`, with its world matrix. Parents first."""
    if roots is None:
        scenes = document.items("scenes")
        roots = (
            scenes[document.json.get("scene", 0)].get("nodes", []) if scenes else _tops(document)
        )
    pending = [(index, np.eye(4)) for index in reversed(roots)]
    while pending:
        index, parent = pending.pop()
        node = document.json["nodes"][index]
        world = parent @ local_matrix(node)
        if not np.abs(world).max() <= limits.COORDINATE:
            raise damaged(f"nodes[{index}]", f"Its transform goes beyond {limits.COORDINATE:g}")
        yield index, world
        pending += [(child, world) for child in reversed(node.get("children", ()))]


def _tops(document: Document) -> list[int]:
    nodes = document.items("nodes")
    children = {child for node in nodes for child in node.get("children", ())}
    return [index for index in range(len(nodes)) if index not in children]


def local_matrix(node: JsonObject) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    if not node.keys() & {"translation", "rotation", "scale"}:
        return np.eye(4)
    return compose(node.get("translation"), node.get("rotation"), node.get("scale"), 1)[0]


def compose(
    translation: Array | None, rotation: Array | None, scale: Array | None, count: int
) -> Array:
    """`count` matrices from translations, (x, y, z, w) quaternions and scales."""
    result = np.tile(np.eye(4), (count, 1, 1))
    if rotation is not None:
        x, y, z, w = unit(np.array(rotation, float).reshape(-1, 4)).T
        zero = np.zeros_like(x)
        cross = np.array([[zero, -z, y], [z, zero, -x], [-y, x, zero]]).transpose(2, 0, 1)
        result[:, :3, :3] += 2 * (w[:, None, None] * cross + cross @ cross)
    if scale is not None:
        result[:, :3, :3] *= np.array(scale, float).reshape(-1, 1, 3)
    if translation is not None:
        result[:, :3, 3] = translation
    return result


def placements(document: Document) -> list[MeshNode]:
    worlds = dict(walk(document, _tops(document))) if document.items("skins") else {}
    found, total = [], 0
    for index, world in walk(document):
        node = document.json["nodes"][index]
        if "mesh" not in node:
            continue
        matrices, joints = world[None], None
        if attributes := node.get("extensions", {}).get(INSTANCING, {}).get("attributes"):
            count = document.json["accessors"][next(iter(attributes.values()))]["count"]
            limits.at_most(limits.INSTANCES, total := total + count, "instances")
            move, turn, scale = (
                document.floats(attributes[name]) if name in attributes else None
                for name in ("TRANSLATION", "ROTATION", "SCALE")
            )
            matrices = world @ compose(move, turn, scale, count)
        if "skin" in node:
            skin = document.json["skins"][node["skin"]]
            joints = np.array([worlds[joint] for joint in skin["joints"]])
            if "inverseBindMatrices" in skin:
                binds = document.floats(skin["inverseBindMatrices"])[: len(joints)]
                joints = joints @ binds.reshape(-1, 4, 4).transpose(0, 2, 1)
        found.append(MeshNode(index, node["mesh"], matrices, joints))
    return found


def _corner_count(document: Document, primitive: JsonObject) -> int:
    if "POSITION" not in primitive["attributes"] or primitive.get("mode", TRIANGLES) < TRIANGLES:
        return 0
    source = primitive.get("indices", primitive["attributes"]["POSITION"])
    return document.json["accessors"][source]["count"]


def triangles_of(document: Document, primitive: JsonObject) -> Array:
    """(count, 3) vertex numbers, for lists, strips and fans. Empty for points and lines."""
    count, mode = _corner_count(document, primitive), primitive.get("mode", TRIANGLES)
    if count < 3:
        return np.zeros((0, 3), np.int32)
    if "indices" in primitive:
        corners = document.raw(primitive["indices"])[:, 0].astype(np.int32)
    else:
        corners = np.arange(count, dtype=np.int32)
    if mode == TRIANGLES:
        return corners[: count - count % 3].reshape(-1, 3)
    step = np.arange(count - 2)
    if mode == FAN:
        return corners[np.stack([step + 1, step + 2, step * 0], axis=1)]
    return corners[np.stack([step, step + 1 + step % 2, step + 2 - step % 2], axis=1)]


def triangle_count(document: Document) -> int:
    """As drawn: every instance counts."""
    total = 0
    for placement in placements(document):
        for primitive in document.json["meshes"][placement.mesh]["primitives"]:
            corners = _corner_count(document, primitive)
            is_list = primitive.get("mode", TRIANGLES) == TRIANGLES
            total += len(placement.matrices) * (corners // 3 if is_list else max(corners - 2, 0))
    return total


def transform(matrix: Array, points: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def influences(document: Document, primitive: JsonObject) -> Iterator[tuple[Array, Array]]:
    """For each of a vertex's joint slots: every vertex's joint, and its weight."""
    attributes = primitive["attributes"]
    for name, index in attributes.items():
        if name.startswith("JOINTS_") and (weights := f"WEIGHTS_{name[7:]}") in attributes:
            pairs = document.raw(index).T, document.floats(attributes[weights]).T
            yield from zip(*pairs, strict=True)


def bounds(document: Document) -> tuple[Array, Array]:
    """The box round all that is drawn, in the rest pose. Zeros if nothing is."""
    corners: list[Array] = []
    for placement in placements(document):
        for primitive in document.json["meshes"][placement.mesh]["primitives"]:
            if "POSITION" not in primitive["attributes"]:
                continue
            points = document.floats(primitive["attributes"]["POSITION"])
            if "indices" in primitive:
                used = np.zeros(len(points), bool)
                used[document.raw(primitive["indices"])] = True
            else:
                used = np.ones(len(points), bool)
            if placement.joints is not None and (slots := list(influences(document, primitive))):
                posed = np.zeros(points.shape)
                for joint, weight in slots:
                    moves = placement.joints[joint, :3] * weight[:, None, None]
                    posed += np.einsum("nij,nj->ni", moves[:, :, :3], points) + moves[:, :, 3]
                corners += extent(posed[used])
            else:
                corners += _instance_bounds(placement.matrices, points.compress(used, axis=0))
    return extent(np.array(corners or [np.zeros(3)]))


def _instance_bounds(matrices: Array, points: Array) -> tuple[Array, Array]:
    if len(matrices) > 1 and len(matrices) * len(points) > 10_000_000:  # Settle for their boxes.
        points = np.array(np.meshgrid(*np.array(extent(points)).T)).reshape(3, 8).T
    placed = matrices[:, :3, :3] @ points.T + matrices[:, :3, 3:]
    return placed.min(axis=2).min(axis=0), placed.max(axis=2).max(axis=0)
