"""The mesh walker's tick, what collision adds to the start of play, and whether it ever leaks.

./run bench collision [ticks|growth|start|leaks]

The public levels come from FIELDWALK_LEVELS. The peer is Blender's own BVH, written in C, with the
queries that a walker built on it would make.
"""

import math
import sys
import time

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene
from engine_runtime.play.game import Game
from tests.support.levels.mesh_courses import box, course, floor, stairs, subdivided
from tests.support.outside import LEVELS
from tests.support.random_walks import judged_walk, random_ticks, rendered_tree

TICKS = 12_000
JUDGED_TICKS = 100_000


def timed_ticks(game, peer=None):
    """Milliseconds of CPU for each of the walker's ticks, and for the peer's queries there."""
    state, times = game.state, []
    for held, _ in random_ticks(game, TICKS):
        start = time.thread_time()
        state.controller.tick(state.player, state.walk, 1 / 60, held=held, heading=state.heading)
        middle = time.thread_time()
        if peer:
            feet = Vector(state.player.position)
            for lift in 3 * (0.3, 0.6, 0.9, 1.2, 1.5):
                peer.find_nearest_range(feet + Vector((0, lift, 0)), 0.31)
            peer.ray_cast(feet + Vector((0, 0.4, 0)), (0, -1, 0), 0.8)
        times.append((middle - start, time.thread_time() - middle))
        if state.world.is_outside(*state.player.position):
            state.respawn()
    return 1000 * np.array(times).T


def spread(times):
    return "median {:.3f} ms, 99th percentile {:.2f} ms".format(*np.percentile(times, (50, 99)))


def ticks():
    for path in sorted(LEVELS.rglob("*.blend")):
        game = Game.start(read_scene(open_blend(path)))
        ours, theirs = timed_ticks(game, rendered_tree())
        print(f"{path.name:<20}{spread(ours)}; the peer's queries: {spread(theirs)}")


def growth():
    """Yards of 1,400 triangles, side by side, so that every size is equally dense."""
    parts = floor(6), stairs(0.2, 0.3, 5)[:-2], box((-5, 0, -5), (-3, 3, 1), 0.4)
    yard = subdivided(np.concatenate([*parts, box((2, 0, -4), (4, 0.3, -2))]), 2)
    for kind, sizes in (("triangles in one model", (144, 1444)), ("instances", (2025, 20164))):
        medians = []
        for size in sizes:
            side = math.isqrt(size)
            places = np.array([(12.0 * x, 0, 12.0 * z) for x in range(side) for z in range(side)])
            if kind == "instances":
                level, count = course(yard, positions=places), size
            else:
                level, count = course(*(yard + place for place in places)), size * len(yard)
            times, _ = timed_ticks(Game.start(level))
            medians.append(np.median(times))
            print(f"{count:>10,} {kind:<24}{spread(times)}")
        print(f"{'':>11}ten times as many cost {medians[1] / medians[0]:.2f}×")


def start():
    """From the scene to the first tick, with collision and without."""
    for label, models, side in (("One mesh", 1, 708), ("2,000 models", 2000, 16)):
        scene, chance = start_empty_file(), np.random.default_rng(0)
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=side / 4)
        grid = bpy.context.object
        for number in range(models):
            obj = bpy.data.objects.new(f"Model {number}", grid.data.copy())
            obj.location = 4 * (number % 45), 4 * (number // 45), 0
            points = np.empty((len(obj.data.vertices), 3), np.float32)
            obj.data.attributes["position"].data.foreach_get("vector", points.ravel())
            points[:, 2] = chance.uniform(0, 0.03, len(points))
            obj.data.attributes["position"].data.foreach_set("vector", points.ravel())
            scene.collection.objects.link(obj)
        bpy.data.objects.remove(grid)
        seconds = []
        for mode in ("NONE", "NONE", "AUTO", "AUTO"):
            for obj in scene.objects:
                obj.data.fieldwalk_model.collision = mode
            bpy.context.view_layer.update()
            began = time.process_time()
            game = Game.start(read_scene(scene))
            game.tick()
            seconds.append(time.process_time() - began)
        _, without, first, again = seconds
        groups, peer = game.state.world.solid_groups, 0.0
        for mesh in (group.mesh for group in groups):
            began = time.process_time()
            BVHTree.FromPolygons(mesh.positions.tolist(), mesh.triangles.tolist())
            peer += time.process_time() - began
        print(
            f"{label}, {sum(len(group.mesh) for group in groups):,} triangles: collision adds "
            f"{first - without:.2f} s, and {again - without:.2f} s the second time; "
            f"the peer's trees take {peer:.2f} s"
        )


def leaks():
    """Against every rendered mesh but instanced pebbles."""
    paths = sorted(LEVELS.rglob("*.blend"))
    for path in paths:
        game = Game.start(read_scene(open_blend(path)))
        verdict = judged_walk(game, rendered_tree(), math.ceil(JUDGED_TICKS / len(paths)))
        print(
            f"{path.name:<20}{verdict.ticks:,} ticks, {verdict.metres:,.0f} m: "
            f"{verdict.crossings} through a surface, at most {verdict.deepest * 1000:.1f} mm inside"
        )


if __name__ == "__main__":
    for measure in (ticks, growth, start, leaks):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()
