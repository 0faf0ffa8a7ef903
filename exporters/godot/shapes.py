"""A model's collision as Godot's shapes: triangles, convex hulls and boxes."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from bake.geometry.arrays import components
from engine_runtime.collision.groups import boxes_mesh
from engine_runtime.collision.mesh_file import TriangleMesh, read_mesh
from engine_runtime.records import Floats

from .project import FOLDER, Project
from .text_scene import Literal, Properties, TextScene, numbers

GROUND_LAYER = 1 << 31  # Besides the first, so that the player can tell the ground from props.
CONCAVE = "ConcavePolygonShape3D"
EVEN_WITHIN = 5e-4  # A small scale is stored with few digits.
_THINNEST = 0.001  # Of a convex shape. Physics engines refuse a flat one.
_NO_TIES = (1, 0.618, 0.437)  # A direction along which a box's corners hardly tie.


class PlacedShape(NamedTuple):
    shape: Literal
    matrix: Floats


class _Solid(NamedTuple):
    hulls: list[Floats]  # The points of each.
    mesh: TriangleMesh | None
    path: str  # Of the mesh's shape.


class Shapes:
    def __init__(self, project: Project) -> None:
        self._project, self._solid = project, cache(self._read)
        self._shapes = cache(self._stretched)

    def has(self, model: str) -> bool:
        solid = self._solid(model)
        return bool(solid.hulls or solid.mesh)

    def of(self, scene: TextScene, model: str, stretch: Floats | None = None) -> list[PlacedShape]:
        """Godot's physics takes a turn and an even scale, so any other is put in the points."""
        return self._shapes(scene, model, () if stretch is None else tuple(stretch.ravel()))

    def _stretched(
        self, scene: TextScene, model: str, rows: tuple[float, ...]
    ) -> list[PlacedShape]:
        solid, stretch = self._solid(model), np.reshape(rows, (3, 3)) if rows else np.eye(3)
        shapes = [shape for it in solid.hulls for shape in _hull(scene, it @ stretch.T)]
        if solid.mesh and rows:
            shapes.append(PlacedShape(concave_shape(scene, solid.mesh, stretch), np.eye(4)))
        elif solid.mesh:
            shapes.append(PlacedShape(scene.file("Shape3D", solid.path), np.eye(4)))
        return shapes

    def _read(self, model: str) -> _Solid:
        given, level = self._project.given, self._project.given.level
        boxes = level.collision.get(model)
        hulls = list(boxes_mesh(boxes).positions.reshape(-1, 8, 3).astype(float)) if boxes else []
        if not (stored := level.mesh_collision and level.mesh_collision.meshes.get(model)):
            return _Solid(hulls, None, "")
        mesh = read_mesh(stored.url, given.assets.read(stored.url))
        if stored.convex:
            return _Solid(hulls + list(_parts(mesh)), None, "")
        data = given.tools.build_cache.get(("faces", stored.url), None, lambda: faces(mesh))
        path = f"{FOLDER}/shapes/{self._project.model_stem(model)}.tres"
        return _Solid(hulls, mesh, self._project.add_resource(path, CONCAVE, data))


def concave_shape(scene: TextScene, mesh: TriangleMesh, stretch: Floats | None = None) -> Literal:
    return scene.resource(CONCAVE, **faces(mesh, stretch))


def box_shape(scene: TextScene, middle: Floats, size: Floats, turn: Floats) -> PlacedShape:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn, middle
    size = np.maximum(size, _THINNEST).round(4)
    return PlacedShape(scene.resource("BoxShape3D", size=numbers("Vector3", size)), matrix)


def split_basis(basis: Floats) -> tuple[Floats, Floats | None]:
    """A turn with an even scale, and any stretch that comes before it."""
    turn, left = np.linalg.qr(basis)
    signs = np.where(left.diagonal() < 0, -1, 1)
    signs[0] *= int(np.sign(np.linalg.det(turn * signs)))
    turn, left = turn * signs, left * signs[:, None]
    size = np.abs(left).max()
    if size and np.abs(left / size - np.eye(3)).max() < EVEN_WITHIN:
        return turn * size, None
    return turn, left.round(6) + 0.0


def faces(mesh: TriangleMesh, stretch: Floats | None = None) -> Properties:
    stretch = np.eye(3) if stretch is None else stretch
    clockwise = 1 if np.linalg.det(stretch) < 0 else -1
    data = numbers("PackedVector3Array", (mesh.corners()[:, ::clockwise] @ stretch.T).round(5))
    return {"data": data, "backface_collision": True}


def _parts(mesh: TriangleMesh) -> Iterator[Floats]:
    used = np.unique(mesh.triangles)
    labels = components(mesh.triangles.astype(np.intp), len(mesh.positions))[used]
    return (mesh.positions[used[labels == it]].astype(float) for it in np.unique(labels))


def _hull(scene: TextScene, points: Floats) -> Iterator[PlacedShape]:
    if len(points) == 8 and (box := _as_box(points)):
        yield box_shape(scene, *box)
        return
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    extents = np.ptp(centred @ axes, axis=0)
    if extents[0] < _THINNEST:
        points = np.vstack([points + axes[:, 0] * _THINNEST * side for side in (-1, 1)])
    if extents[1] >= _THINNEST:
        cloud = numbers("PackedVector3Array", points.round(5))
        yield PlacedShape(scene.resource("ConvexPolygonShape3D", points=cloud), np.eye(4))


def _as_box(points: Floats) -> tuple[Floats, Floats, Floats] | None:
    """Its middle, size and turn. Along any direction, the first corner's neighbours come early."""
    first, *others = points[np.argsort(points @ _NO_TIES)]
    for third in (2, 3):
        edges = np.array([others[0], others[1], others[third]]) - first
        edges = edges[np.argsort(np.abs(edges).argmax(axis=1), kind="stable")]
        size = np.linalg.norm(edges, axis=1)
        turn = (edges / size.clip(1e-9)[:, None]).T
        along = (points - first) @ turn
        is_square = np.allclose(turn.T @ turn, np.eye(3), atol=1e-3)
        if is_square and np.minimum(np.abs(along), np.abs(along - size)).max() < 1e-3:
            turn[:, 2] = np.cross(turn[:, 0], turn[:, 1])
            return points.mean(axis=0), size, turn
    return None
