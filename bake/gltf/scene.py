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
    world: Array
    matrices: Array  # (instances, 4, 4): one, unless the node uses GPU instancing.
    joints: Array | None  # (joints, 4, 4) from bind space to the world, if it is skinned.


@dataclass(frozen=True, eq=False)
class DrawnPrimitive:
    """A primitive, as one node draws it."""

    document: Document
    at: MeshNode
    index: int  # In its mesh.
    json: JsonObject

    @property
    def attributes(self) -> dict[str, int]:
        return self.json["attributes"]

    @property
    def vertex_count(self) -> int:
        return self.document.json["accessors"][self.attributes["POSITION"]]["count"]

    @property
    def triangle_count(self) -> int:
        corners = _corner_count(self.document, self.json)
        is_list = self.json.get("mode", TRIANGLES) == TRIANGLES
        return corners // 3 if is_list else max(corners - 2, 0)

    def values(self, attribute: str) -> Array:
        return self.document.floats(self.attributes[attribute])

    def triangles(self, *, mirrored: bool = False) -> Array:
        """A mirror turns faces inside out, unless their corners are reversed too."""
        return triangles_of(self.document, self.json)[:, :: -1 if mirrored else 1]

    def joint_slots(self) -> list[tuple[Array, Array]]:
        """As `influences`. Empty unless its node has a skin."""
        return [] if self.at.joints is None else list(influences(self.document, self.json))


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
            joints = joints @ inverse_binds(document, skin)
        found.append(MeshNode(index, node["mesh"], world, matrices, joints))
    return found


def inverse_binds(document: Document, skin: JsonObject) -> Array:
    count = len(skin["joints"])
    if "inverseBindMatrices" not in skin:
        return np.tile(np.eye(4), (count, 1, 1))
    return document.floats(skin["inverseBindMatrices"])[:count].reshape(-1, 4, 4).transpose(0, 2, 1)


def drawn_primitives(document: Document, *, with_lines: bool = False) -> list[DrawnPrimitive]:
    """Those that have triangles, parents' first. `with_lines` adds points and lines."""
    found = (
        DrawnPrimitive(document, placement, index, primitive)
        for placement in placements(document)
        for index, primitive in enumerate(document.json["meshes"][placement.mesh]["primitives"])
        if "POSITION" in primitive["attributes"]
    )
    return [drawn for drawn in found if with_lines or drawn.triangle_count]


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
    return sum(len(it.at.matrices) * it.triangle_count for it in drawn_primitives(document))


def draw_count(document: Document) -> int:
    """One for each primitive of each node. GPU instances share theirs."""
    return len(drawn_primitives(document, with_lines=True))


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
    for drawn in drawn_primitives(document, with_lines=True):
        points, joints = drawn.values("POSITION"), drawn.at.joints
        used = np.full(len(points), "indices" not in drawn.json)
        if "indices" in drawn.json:
            used[document.raw(drawn.json["indices"])] = True
        if joints is not None and (slots := drawn.joint_slots()):
            posed = np.zeros(points.shape)
            for joint, weight in slots:
                moves = joints[joint, :3] * weight[:, None, None]
                posed += np.einsum("nij,nj->ni", moves[:, :, :3], points) + moves[:, :, 3]
            corners += extent(posed[used])
        else:
            corners += _instance_bounds(drawn.at.matrices, points.compress(used, axis=0))
    return extent(np.array(corners or [np.zeros(3)]))


def _instance_bounds(matrices: Array, points: Array) -> tuple[Array, Array]:
    if len(matrices) > 1 and len(matrices) * len(points) > 10_000_000:  # Settle for their boxes.
        points = np.array(np.meshgrid(*np.array(extent(points)).T)).reshape(3, 8).T
    placed = matrices[:, :3, :3] @ points.T + matrices[:, :3, 3:]
    return placed.min(axis=2).min(axis=0), placed.max(axis=2).max(axis=0)
