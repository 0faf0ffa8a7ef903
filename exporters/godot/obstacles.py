"""What blocks the player: the same boxes or triangles as in play, in one body for each chunk."""

from collections.abc import Iterator

import numpy as np

from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.collision.groups import SolidGroup
from engine_runtime.collision.mesh_file import TriangleMesh
from engine_runtime.records import Floats
from engine_runtime.world import World

from .instances import CHUNK_SIZE
from .text_scene import Literal, TextScene, numbers, transform

# An instance's id, its shape, and that shape's position and basis.
type _PlacedShape = tuple[str, Literal, Floats, Floats]


def add_obstacles(scene: TextScene, world: World) -> None:
    meshes = world.level.mesh_collision
    if (not meshes or meshes.fitted) and isinstance(world.solids, BoxSolids):
        shapes = _boxes(scene, world.solids)
    else:
        shapes = (shape for group in world.untiled_groups for shape in _meshes(scene, group))
    bodies: dict[str, str] = {}
    for identifier, shape, position, basis in shapes:
        chunk = "{} {}".format(*(position[::2] // CHUNK_SIZE).astype(int))
        if chunk not in bodies:
            bodies[chunk] = scene.add(scene.group("Obstacles"), chunk, "StaticBody3D")
        properties = {"transform": transform(position, basis), "shape": shape}
        scene.add(bodies[chunk], identifier, "CollisionShape3D", properties)


def _boxes(scene: TextScene, solids: BoxSolids) -> Iterator[_PlacedShape]:
    for box in solids:
        ends = np.reshape(box[2:], (2, 3))
        shape = scene.resource("BoxShape3D", size=numbers("Vector3", (ends[1] - ends[0]).round(3)))
        yield box.id, shape, ends.mean(axis=0), np.eye(3)


def _meshes(scene: TextScene, group: SolidGroup) -> Iterator[_PlacedShape]:
    """Godot's physics takes a turn and an even scale, so any other shape is put in the faces."""
    turns, left = np.linalg.qr(group.bases)
    signs = np.where(left.diagonal(axis1=1, axis2=2) < 0, -1, 1)
    signs[:, 0] *= np.sign(np.linalg.det(turns * signs[:, None])).astype(int)
    turns, left = turns * signs[:, None], left * signs[..., None]
    sizes = np.abs(left).max(axis=(1, 2))
    shapes: dict[bytes, Literal] = {}
    for row in np.flatnonzero(sizes).tolist():
        stretch = (left[row] / sizes[row]).round(5) + 0.0
        is_even = np.array_equal(stretch, np.eye(3))
        stretch, scale = (stretch, sizes[row]) if is_even else (left[row].round(6) + 0.0, 1.0)
        if (key := stretch.tobytes()) not in shapes:
            shapes[key] = concave_shape(scene, group.mesh, stretch)
        yield group.ids[row], shapes[key], group.positions[row], turns[row] * scale


def concave_shape(scene: TextScene, mesh: TriangleMesh, stretch: Floats) -> Literal:
    clockwise = 1 if np.linalg.det(stretch) < 0 else -1
    data = numbers("PackedVector3Array", (mesh.corners()[:, ::clockwise] @ stretch.T).round(5))
    return scene.resource("ConcavePolygonShape3D", data=data, backface_collision=True)
