"""Scenes that hold no Fieldwalk data."""

import json
import math

import bpy
import numpy as np
import pytest

import fieldwalk
from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, world_of
from blender_addon.play.starting import start_session
from engine_runtime.level.lighting import AFTERNOON
from engine_runtime.play.camera import Camera
from engine_runtime.play.game import Game
from engine_runtime.play.scripts.script import load_script
from exporters.checks import check_level
from exporters.registry import TARGETS
from tests.support.file_state import changes, file_state
from tests.support.levels.mesh_courses import hold


def block(name, low, high):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(np.add(low, high) / 2).tolist())
    obj = bpy.context.object
    obj.name, obj.scale = name, np.subtract(high, low).tolist()
    return obj


def add_camera(location, turn=0.0):
    bpy.ops.object.camera_add(location=location, rotation=(math.pi / 2, 0, turn))
    bpy.context.scene.camera = bpy.context.object


@pytest.fixture
def hall(empty_scene):
    """A floor 3 m below zero, far from the origin, with a pillar in its middle and a small roof."""
    block("Floor", (30, 40, -3.2), (50, 60, -3))
    block("Pillar", (39, 49, -3), (41, 51, 2))
    block("Roof", (37, 47, 2), (43, 53, 2.2))
    bpy.context.view_layer.update()
    return empty_scene


def warnings(scene):
    return [str(problem) for problem in check_level(read_scene(scene))]


def test_with_no_spawn_or_camera_play_starts_on_a_large_clear_floor(hall):
    game = Game.start(read_scene(hall))
    x, y, z = game.state.player.position
    assert y == pytest.approx(-3) and 32 < x < 48 and -58 < z < -42
    assert max(abs(x - 40), abs(z + 50)) > 2
    walked = hold(game, 60, "moveForward")[-1]
    assert math.dist(walked[:3], (x, y, z)) > 3 and walked[3]
    assert warnings(hall)[0].startswith("Scene: There is no spawn, so the player starts on a clear")


def test_it_starts_below_the_camera_and_faces_as_that_does(hall):
    add_camera((33, 44, 9), turn=-math.pi / 2)
    assert world_of(hall).start == (
        (33, pytest.approx(-3), -44),
        pytest.approx(math.pi / 2, abs=1e-4),
    )


@pytest.mark.parametrize("camera", [(40, 50, 0), (41.1, 50, 0), (0, 0, 5), (40, 50, -3.1)])
def test_a_camera_in_a_wall_or_over_nothing_gives_a_clear_place_too(hall, camera):
    add_camera(camera)
    x, y, z = world_of(hall).start.position
    assert y == pytest.approx(-3) and 30 < x < 50 and -60 < z < -40
    assert max(abs(x - 40), abs(z + 50)) >= 1.29


def test_a_room_whose_faces_point_outwards_is_started_in(empty_scene):
    block("Room", (-4, -4, -1), (4, 4, 2))
    add_camera((1, 1, 0.5))
    assert world_of(empty_scene).start.position == pytest.approx((1, -1, -1))


def test_a_scene_that_nothing_lights_gets_daylight(hall):
    hall.world = bpy.data.worlds.new("Grey")
    assert read_scene(hall).level.lighting.sun == AFTERNOON
    bpy.ops.object.light_add(type="SUN")
    bpy.context.object.hide_render = True
    assert read_scene(hall).level.lighting.sun is None


def test_an_empty_scene_says_that_it_has_no_floor(empty_scene):
    assert warnings(empty_scene) == [
        "Scene: There is no floor to stand on. Model one, or add terrain."
    ]


def test_play_starts_below_the_view_comes_back_there_and_adds_nothing(hall, tmp_path):
    hall.fieldwalk_play.folder = str(tmp_path)
    before = file_state()
    session = start_session(hall, view=Camera((48, 5, -45), math.pi / 2, 0), record=True)
    try:
        assert session.game.state.player.position == pytest.approx((48, -3, -45))
        for key_is_down, frames in ((True, 5), (False, 8)):
            session.key("W", down=key_is_down)
            for _ in range(frames):
                session.advance(0.25)
        assert session.game.state.player.position == pytest.approx((48, -3, -45))
    finally:
        session.close()
    assert not changes(before, file_state())
    assert hall.fieldwalk.data_version == 0

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hall.blend"))
    fieldwalk.export_level(tmp_path / "hall.blend", tmp_path / "level")
    script = tmp_path / "walk-001.json"
    for source in ("hall.blend", "level"):
        played = fieldwalk.play_script(tmp_path / source, script)
        assert (played.passed, played.digest) == (True, load_script(script).recorded.digest)


@pytest.mark.parametrize("turn", [0, 2])
def test_the_camera_survives_export_and_import(hall, tmp_path, turn):
    add_camera((33, 44, 9), turn)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hall.blend"))
    fieldwalk.export_level(tmp_path / "hall.blend", tmp_path / "level")
    fieldwalk.import_level(tmp_path / "level", tmp_path / "again.blend")
    fieldwalk.export_level(tmp_path / "again.blend", tmp_path / "again")
    first, second = (
        json.loads((tmp_path / it / "level.json").read_bytes()) for it in ("level", "again")
    )
    assert second["camera"] == first["camera"]


def test_add_spawn_adds_only_a_spawn_and_ticking_terrain_then_buries_nothing(hall):
    start, names = world_of(hall).start, set(hall.objects.keys())
    assert bpy.ops.fieldwalk.add_spawn() == {"FINISHED"}
    world = world_of(hall)
    assert set(hall.objects.keys()) - names == {"Spawn"} and not world.has_ground
    assert world.start.position == pytest.approx(start.position, abs=1e-4)
    assert warnings(hall) == [] and not bpy.ops.fieldwalk.add_spawn.poll()
    hall.fieldwalk_terrain.use_terrain = True
    assert world_of(hall).ground.heights(*np.mgrid[-99:99, -99:99]).max() < -3.2


@pytest.mark.parametrize("operator", ["add_terrain", "new_level"])
@pytest.mark.parametrize("unit", [1, 0.1])
def test_terrain_lies_just_under_what_was_there(operator, unit):
    scene = start_empty_file()
    scene.unit_settings.scale_length = unit
    block("Floor", np.divide((130, 40, -3.2), unit), np.divide((170, 60, -3), unit))
    assert getattr(bpy.ops.fieldwalk, operator)() == {"FINISHED"}
    world = world_of(scene)
    heights = world.ground.heights(*np.mgrid[130:171, -60:-39])
    assert heights.min() > -3.3 and heights.max() < -3.2
    assert world.level.environment.terrain.bounds.w > 340
    assert not world.standing.wall_at(*world.start.position)
    assert bool(world.level.spawn) == (operator == "new_level")


@pytest.mark.parametrize(
    ("location", "words"),
    [((40, 50, -3), "inside Pillar"), ((0, 0, 0), "no floor under the spawn")],
)
def test_a_spawn_that_cannot_be_stood_at_is_named_and_play_starts_elsewhere(hall, location, words):
    bpy.ops.fieldwalk.add_spawn()
    hall.objects["Spawn"].location = location
    [warning] = warnings(hall)
    assert words in warning
    x, y, z = world_of(hall).start.position
    assert y == pytest.approx(-3) and max(abs(x - 40), abs(z + 50)) >= 1.29


@pytest.mark.parametrize(
    ("location", "rests_at"),
    [
        ((33, 44, 9), -2.5),
        ((38, 48, 9), 2.7),
        ((38, 48, 0), -2.5),
        ((33, 44, -20), -2.5),
        ((0, 0, 9), 9),
    ],
)
def test_drop_to_ground_finds_the_floor_under_an_object(hall, location, rests_at):
    crate = block("Crate", np.subtract(location, 0.5), np.add(location, 0.5))
    bpy.ops.fieldwalk.drop_to_ground()
    assert crate.location.z == pytest.approx(rests_at, abs=1e-4)


def test_every_target_starts_in_the_same_place(hall):
    loaded = read_scene(hall)
    starts = {Game.start(target.compile(loaded)).state.start for target in TARGETS.values()}
    assert len(starts) == 1


def test_added_terrain_leaves_the_start_and_dropped_props_on_the_floor(hall):
    block("Cellar", (30, 40, -7), (34, 44, -6.8))
    crate = block("Crate", (45, 45, 0), (46, 46, 1))
    bpy.ops.fieldwalk.drop_to_ground(stay=True)
    bpy.ops.fieldwalk.add_terrain()
    world = world_of(hall)
    assert world.start.position[1] == pytest.approx(-3)
    assert world.instances.positions[world.instances.ids.index("crate"), 1] == -2.5
    assert crate.location.z == pytest.approx(-2.5)


@pytest.mark.parametrize("with_terrain", [False, True])
@pytest.mark.parametrize("operator", ["add_car", "add_marker", "add_figure", "add_pickup"])
def test_a_thing_added_at_the_cursor_stands_on_the_modelled_floor(hall, operator, with_terrain):
    bpy.ops.fieldwalk.add_terrain() if with_terrain else bpy.ops.fieldwalk.add_spawn()
    hall.cursor.location = 38, 48, -3
    getattr(bpy.ops.fieldwalk, operator)()
    bpy.context.view_layer.update()
    assert bpy.context.object.location.z == pytest.approx(-3, abs=1e-4)


def test_a_car_over_nothing_is_named(hall):
    bpy.ops.fieldwalk.add_spawn()
    bpy.ops.fieldwalk.add_car(location=(0, 0, 0))
    assert any("There is no floor under it" in warning for warning in warnings(hall))


def test_a_cutter_that_only_the_viewport_hides_is_named(hall):
    cutter = block("Cutter", (38, 49.5, -3), (42, 50.5, -1))
    hall.objects["Pillar"].modifiers.new("Door", "BOOLEAN").object = cutter
    cutter.hide_set(True)
    assert any(warning.startswith("Cutter: It is a Boolean's") for warning in warnings(hall))
    cutter.hide_render = True
    assert not any("Cutter" in warning for warning in warnings(hall))
