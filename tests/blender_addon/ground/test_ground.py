"""Terrain, roads and regions, authored through the operators."""

import json
import math
from dataclasses import replace

import bpy
import numpy as np
import pytest

from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.core.scene import select_only
from blender_addon.ground.current import current_ground, refresh
from engine_runtime.ground.ground import Ground
from engine_runtime.level import LazyAssets, LoadedLevel
from engine_runtime.level.environment import Environment
from engine_runtime.level.player import Movement
from engine_runtime.play.game import Game
from engine_runtime.records import decode
from engine_runtime.storage import level_from_json, level_text, load_level
from engine_runtime.world import World
from tests.support.ground import add_road, valley
from tests.support.outside import ROOT

ops = bpy.ops.fieldwalk


def warnings_of(scene):
    return [str(problem) for problem in read_scene(scene).problems]


def imported(level, assets=None):
    scene = start_empty_file()
    assert restore_scene(scene, LoadedLevel(level, assets or LazyAssets())) == []
    return scene


def test_a_level_survives_saving_exporting_and_importing(level_scene, tmp_path):
    valley(level_scene)
    before = read_scene(level_scene)
    terrain = before.level.environment.terrain
    assert [region.shape for region in terrain.material_regions[:3]] == [
        "circle",
        "rect",
        "polyline",
    ]
    assert before.level.rivers and before.level.environment.sculpt and before.level.collision
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert read_scene(open_blend(tmp_path / "a.blend")).level == before.level

    stored = level_from_json(json.loads(level_text(before.level)))
    after = read_scene(imported(stored, before.assets)).level
    assert replace(after, name=before.level.name) == before.level


def test_an_imported_environment_reads_back_equal(empty_scene):
    loaded = load_level(ROOT / "benchmarks/terrain-large.json")
    scene = imported(loaded.level)
    assert read_scene(scene).level.environment == loaded.level.environment

    road = bpy.data.objects["Road 1"]
    road.fieldwalk_road.width = 9
    roads = read_scene(scene).level.environment.roads
    assert roads == (replace(loaded.level.environment.roads[0], width=9), *roads[1:])


def test_odd_environments_read_back_equal_with_their_unknown_keys(empty_scene):
    for name in ("terrain-height", "path-profiles", "road-drape"):
        vectors = json.loads((ROOT / f"tests/conformance/vectors/{name}.json").read_bytes())
        for case in vectors["cases"][::3]:
            environment = decode(Environment, case["input"]["environment"] | {"fog": [1]})
            level = level_from_json({"kind": "environment"})
            scene = imported(replace(level, environment=environment))
            assert read_scene(scene).level.environment == environment, case["name"]


def test_a_rectangle_turns_the_way_its_object_does(level_scene):
    ops.add_region(
        shape="RECT", material="snow", size=(40, 4), rotation=math.radians(30), falloff=0
    )
    ground = current_ground(level_scene)
    x, y = 15 * math.cos(math.radians(30)), 15 * math.sin(math.radians(30))
    assert (ground.material_at(x, -y), ground.material_at(x, y)) == ("snow", "grass")


def test_the_order_decides_which_region_is_on_top(level_scene):
    ops.add_region(material="snow")
    ops.add_region(material="ash")
    assert current_ground(level_scene).material_at(0, 0) == "ash"
    ops.move_in_order(direction="UP")
    assert current_ground(level_scene).material_at(0, 0) == "snow"


def test_a_hidden_region_stays_where_it_is_after_reopening(level_scene, tmp_path):
    ops.add_region(material="snow", location=(50, 0, 0))
    bpy.data.collections["Regions"].hide_viewport = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert current_ground(open_blend(tmp_path / "a.blend")).material_at(50, 0) == "snow"


def test_a_road_comes_out_in_metres(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    ops.new_level()
    add_road([(0, 0), (3000, 1000)], smooth=False)
    ops.add_pad(location=(500, 0, 0))
    environment = read_scene(empty_scene).level.environment
    assert environment.terrain.bounds.w == 256
    assert (environment.roads[0].path, environment.roads[0].width) == (((0, 0), (30, -10)), 6)
    assert (environment.terrain.flatten[0].center, environment.terrain.flatten[0].radius) == (
        (5, 0),
        12,
    )


def test_a_bridge_leaves_the_river_alone_and_the_old_ground_returns(level_scene):
    add_road([(0, -60), (0, 60)], preset="RIVER")
    x, z = np.linspace(-60, 60, 241)[None, :], np.linspace(-30, 30, 121)[:, None]
    before = current_ground(level_scene).heights(x, z)
    road = add_road([(-50, 3), (50, -8)])

    loaded = read_scene(level_scene)
    ground = Ground.of(loaded.level)
    after, in_river = ground.heights(x, z), np.abs(x[0]) <= 4.5
    assert np.array_equal(after[:, in_river], before[:, in_river])
    assert np.abs(after - before).max() > 0.1
    assert len(loaded.level.environment.roads) == 2
    deck = World(loaded.level, loaded.assets).solids.ray((0, 50, 2.5), (0, -1, 0), 100)
    assert deck.id == "road/bridge-1"
    assert deck.point[1] > ground.water_height(0, 2.5) > ground.height(0, 2.5) + 1
    assert (
        loaded.assets.read(loaded.level.models[loaded.level.placements.models[0]].url)[:4]
        == b"glTF"
    )

    road.location.y = 100
    assert np.array_equal(current_ground(level_scene).heights(x, z), before)
    assert not read_scene(level_scene).level.collision


def test_a_bridge_is_added_between_the_selected_points(level_scene):
    road = add_road([(-60, 0), (-10, 0), (20, 0), (60, 0)], smooth=False)
    bpy.ops.object.mode_set(mode="EDIT")
    for index, point in enumerate(road.data.splines[0].points):
        point.select = index in (1, 2)
    ops.add_bridge()
    span = road.fieldwalk_road.bridges[0]
    assert (span.start, span.end) == pytest.approx((50, 80))
    assert not current_ground(level_scene).is_on_road(5, 0)
    ops.remove_bridge()
    assert current_ground(level_scene).is_on_road(5, 0)


def test_a_road_with_one_point_is_named_and_the_rest_is_read(level_scene):
    add_road([(0, 0), (10, 0)])
    broken = add_road([(0, 9), (10, 9)], name="Stub")
    broken.data.splines.clear()
    broken.data.splines.new("POLY")
    loaded = read_scene(level_scene)
    assert len(loaded.level.environment.roads) == 1
    assert [
        (p.place, "two points" in p.cause) for p in loaded.problems if p.severity == "error"
    ] == [("Stub", True)]
    with pytest.raises(RuntimeError, match="two points"):
        add_road([(0, 0)])


def test_too_fine_a_grid_names_the_smallest_that_fits(level_scene):
    terrain = level_scene.fieldwalk_terrain
    terrain.width = terrain.depth = 5000
    assert any("1.221 m or more" in text for text in warnings_of(level_scene))
    refresh(level_scene)


def test_roads_carve_a_mesh_and_an_overhang_is_reported(level_scene):
    level_scene.fieldwalk_terrain.height = 0
    bpy.ops.mesh.primitive_cone_add(radius1=40, depth=8, location=(0, 0, 4))
    hill = bpy.context.object
    ops.use_as_ground()
    assert current_ground(level_scene).height(0, 0) == pytest.approx(8, abs=0.01)
    road = add_road([(-60, 0), (60, 0)])
    road.fieldwalk_road.height_mode = "FIXED"
    assert current_ground(level_scene).height(0.5, 2.7) == pytest.approx(0.08, abs=0.002)
    assert warnings_of(level_scene) == []

    hill.location.z += 3
    assert any(text.startswith("Cone") and "overhang" in text for text in warnings_of(level_scene))
    select_only(bpy.context, hill)
    ops.use_as_ground(use=False)
    assert current_ground(level_scene).height(0, 20) == 0


def test_a_mesh_to_sculpt_starts_as_the_ground_and_then_leads_it(level_scene):
    level_scene.fieldwalk_terrain.width = level_scene.fieldwalk_terrain.depth = 64
    before = current_ground(level_scene).height(0, 0)
    ops.add_ground_mesh()
    assert read_scene(level_scene).level.environment.sculpt is None
    mesh = bpy.context.object.data
    mesh.vertices[len(mesh.vertices) // 2].co.z += 5
    assert current_ground(level_scene).height(0, 0) == pytest.approx(before + 5, abs=0.002)
    level = read_scene(level_scene).level
    assert read_scene(imported(level)).level.environment == level.environment


@pytest.mark.parametrize(("form", "depth"), [("PNG", "16"), ("OPEN_EXR", "32")])
def test_a_heightmap_keeps_its_precision_and_its_north(level_scene, tmp_path, form, depth):
    values = np.linspace(0, 0.7, 33)[:, None] + np.linspace(0, 0.001, 33)
    path = tmp_path / f"map.{'png' if form == 'PNG' else 'exr'}"
    if form == "PNG":
        from PIL import Image

        Image.fromarray((values[::-1] * 65535).round().astype(np.uint16)).save(path)
    else:
        image = bpy.data.images.new("map", 33, 33, float_buffer=True, is_data=True)
        image.pixels = np.dstack([values] * 3 + [np.ones_like(values)]).ravel()
        image.use_half_precision, image.file_format = False, form
        image.save(filepath=str(path))
        bpy.data.images.remove(image)
    ops.open_heightmap(filepath=str(path))
    level_scene.fieldwalk_terrain.heightmap_high = 100
    ground = current_ground(level_scene)
    corners = [ground.height(x, z) for x, z in ((-128, 128), (128, 128), (-128, -128), (-128, 0))]
    assert corners == pytest.approx([0, 0.1, 70, 35], abs=0.003)
    assert warnings_of(level_scene) == []


@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x1a\n\0\0"])
def test_a_bad_heightmap_is_refused_by_name(level_scene, tmp_path, content):
    path = tmp_path / "hills.png"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(RuntimeError, match=r"hills\.png.*Choose a 16-bit PNG"):
        ops.open_heightmap(filepath=str(path))
    assert level_scene.fieldwalk_terrain.shape == "NOISE" and not bpy.data.images


def test_a_player_swims_a_river_but_walks_its_bridge(level_scene):
    level_scene.fieldwalk_terrain.height = 0
    add_road([(-60, -30), (60, -30)], preset="RIVER")
    add_road([(0, 20), (0, -70)])
    loaded = read_scene(level_scene)
    player = replace(loaded.level.player, movement=Movement(swim=True))

    def walk_south(x):
        game = Game.start(replace(loaded, level=replace(loaded.level, player=player)))
        game.state.teleport((x, 0.08, 0.0))
        walker, seen, game.state.heading = game.state.player, [], 0.0
        while walker.z < 60 and len(seen) < 3000:
            game.tick({"moveForward"})
            seen.append((walker.swimming, walker.y))
        assert walker.z >= 60
        return any(swims for swims, _ in seen), min(y for _, y in seen)

    assert walk_south(30) == (True, pytest.approx(-0.4, abs=0.01))
    assert walk_south(0) == (False, pytest.approx(0.08, abs=0.09))
