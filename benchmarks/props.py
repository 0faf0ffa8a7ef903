"""How long a scene's props take to read, and scatter and obstacles to work out.

./run bench props
"""

import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable

import bpy
import numpy as np

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.core.display.instancer import write_instances
from blender_addon.objects.instances import preview
from blender_addon.objects.scatter.counts import scatter_counts
from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Level
from engine_runtime.level.models import Box
from engine_runtime.level.placements import Placements
from tests.support.scenes.props import add, linked_copy, paint, points


def milliseconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median of CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(1000 * (time.process_time() - start))
    return statistics.median(times)


def level_with_models(count):
    """Each a 960-triangle mesh with its own material and three levels."""
    scene = start_empty_file()
    bpy.ops.fieldwalk.new_level()
    models = [add("uv_sphere", f"Model {n}", radius=1 + n / 100) for n in range(count)]
    for model in models:
        paint(model, model.name)
    bpy.ops.fieldwalk.generate_lods(scope="SCENE", auto=False)
    return scene, models


def walk_instances():
    """The peer: the loop over the dependency graph that exporters use. It hashes nothing."""
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return [(item.object.data, item.matrix_world.copy()) for item in instances]


def report_reading(label, scene, moved):
    def move_and(work):
        moved.location.x += 1
        return work()

    ours = milliseconds(lambda: move_and(lambda: read_scene(scene)))
    peer = milliseconds(lambda: move_and(walk_instances))
    print(f"{label:<46}{ours:8.0f} ms   object_instances {peer:6.0f} ms")


def objects(count, model_count):
    scene, models = level_with_models(model_count)
    for number, place in enumerate(
        np.random.default_rng(1).uniform(-200, 200, (count - model_count, 3))
    ):
        linked_copy(models[number % model_count], f"Prop {number}", place)
    report_reading(f"Read {count:,} objects of {model_count} models", scene, models[0])


def instances(count):
    scene, models = level_with_models(10)
    rng, holder = np.random.default_rng(1), add("plane", "Instances")
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, 3] = rng.uniform(-500, 500, (count, 3))
    write_instances(holder, models, rng.integers(0, 10, count), matrices)
    report_reading(f"Read {count:,} Geometry Nodes instances", scene, holder)


def scatter(density):
    scene, models = level_with_models(1)
    bpy.ops.fieldwalk.add_road(points=points((-200, -50), (0, 30), (200, 0)))
    outline = points((-180, -180), (180, -180), (180, 180), (-180, 180))
    bpy.ops.fieldwalk.add_scatter(
        model=models[0].name,
        points=outline,
        smooth=False,
        density=density,
        min_spacing=1.5,
        rule="ENGINE",
    )
    corner = bpy.context.object.data.splines[0].points[0]

    def edit():
        corner.co.x -= 0.1
        preview.refresh(scene)

    took = milliseconds(edit)
    label = f"Edit a scatter of {scatter_counts.of(scene).placed.total():,} instances"
    print(f"{label:<46}{took:8.0f} ms")


def obstacles(count):
    """Equally dense at every count, so a query has the same number of boxes near it."""
    rng, half = np.random.default_rng(1), 3.5 * math.sqrt(count)
    positions = rng.uniform(-half, half, (count, 3)) * (1, 0, 1)
    ids = tuple(map(str, range(count)))
    placed = Placements(ids, ("a",) * count, positions, upright_bases(rng.uniform(0, 6, count)))
    level = Level(collision={"a": (Box(center=(0, 1, 0), half_extents=(0.5, 1, 0.5)),)})
    parts = Ground.of(level), level.collision, placed
    build, index = milliseconds(lambda: BoxSolids(*parts), 3), BoxSolids(*parts)
    places = rng.uniform(-half, half, (1000, 2)).tolist()
    near = milliseconds(lambda: [index.near(x, z, 1) for x, z in places])
    ray = milliseconds(lambda: [index.ray((x, 1, z), (0.6, 0, 0.8), 50) for x, z in places])
    scan = milliseconds(
        lambda: [
            np.flatnonzero((np.abs(positions[:, 0] - x) < 2) & (np.abs(positions[:, 2] - z) < 2))
            for x, z in places
        ],
        1,
    )
    label = f"Index {count:,} obstacles"
    queries = f"near {near:.0f} µs, 50 m ray {ray:.0f} µs, NumPy scan {scan:.0f} µs"
    print(f"{label:<46}{build:8.0f} ms   {queries}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["FIELDWALK_CACHE"] = cache
        for count, model_count in ((500, 20), (500, 100), (20_000, 100)):
            objects(count, model_count)
        for count in (20_000, 100_000):
            instances(count)
        for density in (0.015, 0.15):
            scatter(density)
        for count in (2000, 20_000, 100_000):
            obstacles(count)
