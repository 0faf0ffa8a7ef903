"""The cost of the ground: all of it at once, one point at a time, and while a road is dragged.

./run bench terrain [grid | scale | point | drag | blender | layers | brush]
"""

import statistics
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.ground.current import refresh
from engine_runtime.authoring.areas import compile_terrain
from engine_runtime.authoring.plan import TerrainSettings
from engine_runtime.geometry.polyline import points_at
from engine_runtime.ground.grid import Grid
from engine_runtime.ground.ground import Ground
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.environment import Bounds, Environment
from engine_runtime.storage import load_level
from engine_runtime.surfaces.parts import Kind
from exporters.export_input import ExportInput
from exporters.gltf.tiles import TILE_CELLS, simplified_tiles
from exporters.ground_textures import GroundTextures
from exporters.options import Tools
from tests.support.full_scan import scanning_everything
from tests.window.harness import run_scenario
from tools.build import build_extension
from tools.programs import find_program

LARGE = load_level(Path(__file__).with_name("terrain-large.json")).level.environment
DRAGGED_POINTS = 12


def cpu(work, repeats=1):
    """The result, and the median of the seconds."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, statistics.median(times)


def axes(environment):
    grid = Grid.of(environment.terrain)
    return grid.axes(range(grid.columns + 1), range(grid.rows + 1))


def sample(environment, x, z):
    ground = Ground(environment)
    return ground.heights(x, z), ground.palette(x, z)


def resized(side, keep, copies=((0, 0),)):
    """The large level's features for which `keep(points)` leaves any, copied to each offset."""

    def placed(items):
        for dx, dz in copies:
            for item in items:
                key = next(key for key in ("points", "path", "center") if hasattr(item, key))
                given = np.reshape(getattr(item, key), (-1, 2))
                for part in keep(given):
                    if key == "center" or len(part) > 1:
                        moved = tuple(map(tuple, np.add(part, (dx, dz)).round(2).tolist()))
                        yield replace(item, **{key: moved[0] if key == "center" else moved})

    lists = ("flatten", "path_profiles", "material_regions")
    features = {name: tuple(placed(getattr(LARGE.terrain, name))) for name in lists}
    segments = tuple(round(extent * 0.998) for extent in side)
    terrain = replace(LARGE.terrain, bounds=Bounds(w=side[0], d=side[1]), segments=segments)
    return replace(LARGE, terrain=replace(terrain, **features), roads=tuple(placed(LARGE.roads)))


def tenth():
    """The middle of the large level, cut out."""

    def inside(points):
        is_in = np.abs(points).max(axis=1) <= 158
        runs = np.flatnonzero(np.diff(is_in, prepend=False, append=False)).reshape(-1, 2)
        return [points[start:stop] for start, stop in runs]

    return resized((316, 316), inside)


def bench_grid():
    x, z = axes(LARGE)
    (heights, colours), seconds = cpu(lambda: sample(LARGE, x, z), 5)
    tracemalloc.start()
    sample(LARGE, x, z)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"height and palette at {heights.size:,} vertices: {seconds:.2f} s, {peak / 1e6:.0f} MB")
    with scanning_everything():
        scanned, slow = cpu(lambda: sample(LARGE, x, z[::50]))
    assert np.array_equal(scanned[0], heights[::50]) and np.array_equal(scanned[1], colours[::50])
    print(f"full scan of every 50th row, equal: {slow:.2f} s, or {slow * 999 / 20:.0f} s for all")


def bench_scale():
    offsets = [(1000 * column - 2000, 1000 * row - 500) for column in range(5) for row in range(2)]
    costs = []
    for environment, repeats in ((LARGE, 3), (resized((5000, 2000), lambda p: [p], offsets), 1)):
        x, z = axes(environment)
        seconds = cpu(lambda e=environment, x=x, z=z: sample(e, x, z), repeats)[1]
        costs.append(seconds / (x.size * z.size) * 1e6)
        print(f"{len(environment.terrain.material_regions):,} regions: {costs[-1]:.2f} µs a vertex")
    print(f"ten times the level costs {costs[1] / costs[0]:.2f} times as much a vertex")


def bench_point():
    road = LARGE.roads[0].line
    drive = points_at(road.points, np.arange(0, road.along[-1], 0.1)).tolist()
    walk = [(-400 + step * 0.05, step * 0.04) for step in range(12000)]
    for name, environment, points in (
        ("on a new level", Environment(terrain=compile_terrain(TerrainSettings())), walk),
        ("across country", LARGE, walk),
        ("along a road", LARGE, drive),
    ):
        ground = Ground(environment)
        ground.height(0, 0)
        first, again = (
            cpu(lambda g=ground, on=points: [g.height(x, z) for x, z in on])[1] / len(points) * 1e6
            for _ in range(2)
        )
        print(f"height at one point, {name}: {first:.1f} µs, and {again:.1f} µs where it has been")


def imported(environment):
    scene = start_empty_file()
    restore_scene(scene, LoadedLevel(Level(environment=environment), LazyAssets()))
    return scene


def bench_blender():
    scene = imported(LARGE)
    print(f"building the whole preview: {cpu(lambda: refresh(scene))[1]:.1f} s")
    print(f"reading the scene: {cpu(lambda: read_scene(scene), 3)[1]:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False, copy=True)
        print(f"the saved file, not compressed: {path.stat().st_size / 1e6:.1f} MB")


def layered(environment):
    scene, add = imported(environment), bpy.ops.fieldwalk.add_ground_layer
    add(material="grass")
    add(material="dirt", noise_size=25, noise_share=0.25)
    add(material="rock", min_slope=0.35)
    add(material="snow", min_height=8)
    return scene


def bench_layers():
    scene, tools, files = layered(LARGE), Tools(), set()
    region = next(obj for obj in scene.objects if obj.fieldwalk.role == "region")
    for name in ("cold", "after moving a region"):
        loaded = read_scene(scene)
        given = ExportInput(loaded.level, loaded.assets, tools)
        (whole,) = given.world.surfaces.joined(Kind.TERRAIN)
        tiles = list(simplified_tiles(whole, None, cells=2 * TILE_CELLS))
        before = files
        files, seconds = cpu(lambda g=given, t=tiles: baked(g, t))
        print(f"the ground's textures, {name}: {seconds:.1f} s, {len(files - before)} tiles baked")
        region.location.x += 3
    print(f"they are {sum(map(len, files)) / 1e6:.0f} MB in {len(files)} tiles")


def bench_brush():
    blender = find_program("blender")
    with blender.job_folder() as job, tempfile.TemporaryDirectory() as folder:
        layered(LARGE)
        bpy.ops.wm.save_as_mainfile(filepath=str(job / "large.blend"))
        scenario = Path(__file__).with_name("brush_scenario.py")
        run_scenario(blender, job, build_extension(Path(folder)), scenario)
        print((job / "brush.txt").read_text())


def baked(given, tiles):
    textures = GroundTextures.of(given)
    return {textures.textured(tile).textures.colour for tile in tiles}


def drag_times(environment, *, graded=False, props=0, material="", joined=False):
    """Milliseconds from a move until Blender has evaluated the new meshes, ours alone, and ours
    once the drag has ended.
    """
    scene = layered(environment)
    others = bpy.data.collections.new("Props")
    for index in range(props):
        others.objects.link(bpy.data.objects.new(f"Prop {index}", None))
    scene.collection.children.link(others)
    refresh(scene)
    roads = [obj for obj in scene.objects if obj.fieldwalk.role == "road"]
    for obj in roads if joined else ():
        obj.fieldwalk_road.use_joins = obj.fieldwalk_road.use_surface
    wanted = [
        obj
        for obj in roads
        if obj.fieldwalk_road.height_mode == ("GRADE" if graded else "GROUND")
        and (graded or obj.fieldwalk_road.use_surface)
    ]
    for obj in wanted if material else ():
        bpy.context.view_layer.objects.active = obj
        bpy.ops.fieldwalk.set_road_material(material=material)
    refresh(scene)
    bpy.context.view_layer.update()
    points = [point for obj in wanted for point in obj.data.splines[0].points[1:-1]]

    def move(point):
        point.co.x += 0.4
        evaluate = bpy.context.view_layer.update
        steps = evaluate, lambda: refresh(scene, is_dragging=True), evaluate
        before, own, after = (1000 * cpu(step)[1] for step in steps)
        return before + own + after, own

    def drag(point):
        steps = [move(point) for _ in range(1 if props else 4)]
        return *np.median(steps, axis=0), 1000 * cpu(lambda: refresh(scene))[1]

    return [drag(point) for point in points[:: len(points) // DRAGGED_POINTS]]


def bench_drag():
    for name, environment, options in (
        ("a ground-following road", LARGE, {}),
        ("the same on a tenth of the area", tenth(), {}),
        ("the same among 20,000 objects", LARGE, {"props": 20_000}),
        ("the same with a material", LARGE, {"material": "asphalt"}),
        ("the same where all roads join as they cross", LARGE, {"joined": True}),
        ("a graded road", LARGE, {"graded": True}),
    ):
        whole, own, ending = np.median(drag_times(environment, **options), axis=0)
        print(f"moving a point of {name}: {whole:.0f} ms, of which {own:.0f} are Fieldwalk's")
        print(f"    and {ending:.0f} ms on letting go")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("grid", "scale", "point", "drag", "blender", "layers", "brush"):
        globals()[f"bench_{part}"]()
