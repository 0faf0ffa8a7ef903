"""Seeded random walks through a .blend, judged by Blender's own BVH of what it renders."""

import math
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from blender_addon.core.space import Space
from engine_runtime.collision.solids import CROUCHED_HEIGHT, HEIGHT, RADIUS
from engine_runtime.collision.standing import points_on_floors

_TICKS_A_PLACE = 400
_PEBBLE = 0.4  # In metres, as the manual gives it.


def random_ticks(game, count, seed=0):
    """Yields before each tick the actions to hold, and whether the player has just been moved."""
    chance, state = np.random.default_rng(seed), game.state
    places = points_on_floors(state.world.solid_groups)
    held = []
    for tick in range(count):
        is_moved = tick % _TICKS_A_PLACE == 0
        if is_moved:
            x, y, z = chance.choice(places).tolist()
            place = state.world.standing.below((x, y + 0.5, z))
            state.teleport(place or state.start.position)
        if chance.random() < 0.04:
            shares = {"moveForward": 0.9, "moveLeft": 0.15, "sprint": 0.5, "crouch": 0.1}
            held = [action for action, share in shares.items() if chance.random() < share]
        if chance.random() < 0.02:
            state.aim(chance.uniform(-math.pi, math.pi))
        yield [*held, "jump"] if chance.random() < 0.015 else held, is_moved


def rendered_tree():
    """In engine space, and from Blender's evaluation alone. Instanced pebbles are not solid."""
    space, points, faces = Space.of(bpy.context.scene), [], []
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        obj = item.object
        is_shown = item.is_instance or not obj.original.hide_render
        if obj.type == "MESH" and is_shown and not (item.is_instance and _is_pebble(item, space)):
            mesh = obj.to_mesh()
            faces += [[len(points) + n for n in face.vertices] for face in mesh.loop_triangles]
            points += [item.matrix_world @ vertex.co for vertex in mesh.vertices]
    return BVHTree.FromPolygons(space.points(points).tolist(), faces)


def _is_pebble(item, space):
    size = np.ptp(item.object.bound_box, axis=0) * np.abs(item.matrix_world.to_scale())
    return size.max() * space.metres_per_unit < _PEBBLE


@dataclass
class Verdict:
    ticks: int = 0
    crossings: int = 0  # Ticks in which the body's axis went through a surface.
    deepest: float = 0.0
    metres: float = 0.0


def judged_walk(game, tree, count, seed=0):
    verdict, player, timeline = Verdict(), game.state.player, game.state.timeline
    for held, is_moved in random_ticks(game, count, seed):
        before, rows = Vector(player.position), len(timeline.rows)
        game.tick(held)
        feet, height = Vector(player.position), CROUCHED_HEIGHT if player.crouched else HEIGHT
        verdict.ticks += 1
        for lift in np.linspace(RADIUS, height - RADIUS, 13):
            distance = tree.find_nearest(feet + Vector((0, lift, 0)), RADIUS)[3]
            if distance is not None:
                verdict.deepest = max(verdict.deepest, RADIUS - distance)
        way = feet - before
        has_fallen_out = len(timeline.rows) > rows
        if way.length and not (is_moved or has_fallen_out):
            verdict.metres += way.length
            starts = (before + Vector((0, lift, 0)) for lift in (RADIUS, CROUCHED_HEIGHT - RADIUS))
            hits = (tree.ray_cast(start, way.normalized(), way.length)[0] for start in starts)
            verdict.crossings += any(hit is not None for hit in hits)
    return verdict
