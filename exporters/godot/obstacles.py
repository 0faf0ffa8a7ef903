"""What blocks the player in play and is not a prop's own body, in one body for each chunk."""

from collections.abc import Container, Iterator

import numpy as np

from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.level.placements import Placements
from engine_runtime.world import World

from .movers import MoverNodes
from .shapes import EVEN_WITHIN, PlacedShape, Shapes, box_shape, concave_shape, split_basis
from .text_scene import TextScene, matrix_transform

CHUNK_SIZE = 32


def solid_as_modelled(world: World, placed: Placements) -> set[str]:
    """The ids of those that play meets just as the body in their model's scene."""
    level, squares = world.level, placed.bases.transpose(0, 2, 1) @ placed.bases
    sizes = squares[:, :1, :1]
    is_fit = (np.abs(squares - sizes * np.eye(3)) <= 2 * EVEN_WITHIN * sizes).all(axis=(1, 2))
    is_fit &= np.linalg.det(placed.bases) > 0
    if level.mesh_collision:
        solid = {key for group in world.untiled_groups for key in group.ids}
        return solid.intersection(placed.where(is_fit.tolist()).ids)
    # The engine's rules put an unturned box round each one that is turned.
    is_fit &= (placed.bases**2 > 1e-8 * sizes).sum(axis=(1, 2)) == 3
    plain = {
        name for name, boxes in level.collision.items() if not any(it.rotation_y for it in boxes)
    }
    fit = placed.where(is_fit.tolist())
    return {key for key, model in zip(fit.ids, fit.models, strict=True) if model in plain}


def add_obstacles(
    scene: TextScene, world: World, shapes: Shapes, movers: MoverNodes, left_out: Container[str]
) -> None:
    if world.level.mesh_collision:
        found = _meshes(scene, world, shapes, left_out)
    else:
        found = _boxes(scene, world, left_out)
    bodies: dict[str, str] = {}
    for key, (shape, matrix) in found:
        if key in movers.carriers:
            body, matrix = movers.body(key), movers.local(key, matrix)
        else:
            chunk = "{} {}".format(*(matrix[:3:2, 3] // CHUNK_SIZE).astype(int))
            if chunk not in bodies:
                bodies[chunk] = scene.add(scene.group("Obstacles"), chunk, "StaticBody3D")
            body = bodies[chunk]
        properties = {"transform": matrix_transform(matrix), "shape": shape}
        scene.add(body, key, "CollisionShape3D", properties)


def _boxes(
    scene: TextScene, world: World, left_out: Container[str]
) -> Iterator[tuple[str, PlacedShape]]:
    assert isinstance(world.solids, BoxSolids)
    for box in (it for it in world.solids if it.id not in left_out):
        low, high = np.reshape(box[2:], (2, 3))
        yield box.id, box_shape(scene, (low + high) / 2, high - low, np.eye(3))


def _meshes(
    scene: TextScene, world: World, shapes: Shapes, left_out: Container[str]
) -> Iterator[tuple[str, PlacedShape]]:
    for group in world.untiled_groups:
        for key, position, basis in zip(group.ids, group.positions, group.bases, strict=True):
            if key in left_out or not basis.any():
                continue
            matrix, (turn, stretch) = np.eye(4), split_basis(basis)
            matrix[:3, :3], matrix[:3, 3] = turn, position
            if not shapes.has(group.model):  # Roads, where there is no terrain to carry them.
                yield key, PlacedShape(concave_shape(scene, group.mesh), matrix)
            for shape, inner in shapes.of(scene, group.model, stretch):
                yield key, PlacedShape(shape, matrix @ inner)
