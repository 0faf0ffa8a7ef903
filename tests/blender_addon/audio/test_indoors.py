"""Interiors, reverb, walls and floors, judged by the sound that is rendered."""

import json

import bpy
import aud
import numpy as np
import pytest

import fieldwalk
from blender_addon.audio.playback import Playback
from blender_addon.audio.synthesis import READY_SOUNDS
from blender_addon.core.conversion import read_scene
from engine_runtime.audio.ambience import ZoneField
from engine_runtime.audio.render import RATE
from engine_runtime.audio.reverb import PRESETS
from engine_runtime.level.audio import MeshShape
from engine_runtime.play.game import Game
from engine_runtime.play.sound.system import AudioSystem
from exporters.checks import check_level
from exporters.registry import TARGETS
from tests.support.levels.mesh_courses import hold
from tests.support.scenes.movers import block, hinged_door, playing, slid, yard
from tests.support.scenes.props import add, imported, paint
from tests.support.sound import gain_of, record, tone_file, wav_bytes

LOW, HIGH, HEARTH = 200, 6000, 900
ops = bpy.ops.fieldwalk


@pytest.fixture
def house(level_scene, tmp_path):
    """Out of doors two tones are heard, and within 3 m of the origin a third."""
    ops.add_zone(name="Fields", sound=tone_file(tmp_path / "wind.wav", LOW, HIGH), radius=100)
    fire = tone_file(tmp_path / "fire.wav", HEARTH)
    ops.add_zone(
        name="House", sound=fire, shape="BOX", size=(6, 6, 4), location=(0, 0, 2), priority=1
    )
    return yard(level_scene)


def heard(game, *tones):
    samples = record(game, 1.2)
    return [gain_of(samples, hertz, 0.8, 1.2).mean() for hertz in tones]


def walls(*corners, height=3, roof=True):
    """Along the corners, so that the way from the last to the first stays open."""
    vertices = [(x, y, z) for x, y in corners for z in (0, height)]
    faces = [(n, n + 2, n + 3, n + 1) for n in range(0, len(vertices) - 2, 2)]
    faces += [range(1, len(vertices), 2)] * roof
    obj = add("plane", "Walls")
    obj.data.clear_geometry()
    obj.data.from_pydata(vertices, (), faces)
    return obj


def test_an_interior_replaces_the_outdoors_which_is_quieter_and_muffled(house):
    assert heard(playing(house, 9), LOW, HIGH, HEARTH) == pytest.approx([1, 1, 0], abs=0.01)
    assert heard(playing(house), LOW, HIGH, HEARTH) == pytest.approx([0.25, 0.01, 1], abs=0.01)
    assert heard(playing(house, 3), LOW, HIGH, HEARTH) == pytest.approx([0.62, 0.5, 0.5], abs=0.02)
    bpy.data.objects["House"].fieldwalk_zone.priority = 0
    assert heard(playing(house), LOW, HIGH, HEARTH) == pytest.approx([0.5] * 3, abs=0.01)


def test_a_higher_priority_shuts_out_an_interior_too_and_needs_no_sound(house):
    ops.add_zone(name="Cupboard", shape="SPHERE", radius=1, location=(0, 0, 1.7), priority=2)
    bpy.context.object.fieldwalk_zone.outside = 0.5
    assert not read_scene(house).problems
    assert heard(playing(house), LOW, HEARTH) == pytest.approx([0.125, 0.44], abs=0.01)


def test_a_speaker_outside_is_shut_out_and_one_inside_is_not(house, tmp_path):
    for hertz, y in ((300, 5), (400, 2)):
        sound = tone_file(tmp_path / f"{hertz}.wav", hertz, hertz + 5000)
        ops.add_speaker(sound=sound, location=(0, y, 1.7), min_distance=9, max_distance=50)
    door = hinged_door(y=3, start="INTERACT")
    game, shut = playing(house), pytest.approx([0.25, 0.01, 1, 1], abs=0.01)
    assert heard(game, 300, 5300, 400, 5400) == shut
    game.command("mover.open", {"id": "door"})
    assert heard(game, 300, 5300, 400, 5400) == pytest.approx([0.77, 0.54, 1, 1], abs=0.01)
    bpy.data.objects.remove(door)
    house.fieldwalk_audio.use_occlusion = False
    assert heard(playing(house), 300, 5300, 400, 5400) == shut


def test_a_wall_and_a_closed_door_occlude_though_the_player_stands_still(level_scene, tmp_path):
    sound = tone_file(tmp_path / "radio.wav", LOW, HIGH)
    ops.add_speaker(sound=sound, location=(0, 6, 1.7), min_distance=20, max_distance=50)
    hinged_door(start="INTERACT")
    block("Wall", (0.5, 2, 0), (9, 2.1, 3))
    game = playing(yard(level_scene))
    assert heard(game, LOW, HIGH) == pytest.approx([0.55, 0.02], abs=0.01)
    game.command("mover.open", {"id": "door"})
    assert heard(game, LOW, HIGH) == pytest.approx([1, 1], abs=0.01)
    assert heard(playing(level_scene, 3), HIGH)[0] < 0.03


def clap(scene, tmp_path, preset, x=0):
    burst = np.random.default_rng(0).normal(0, 0.2, 480)
    (tmp_path / "clap.wav").write_bytes(wav_bytes(np.convolve(burst, np.hanning(40) / 9, "same")))
    ops.add_sound(filepath=str(tmp_path / "clap.wav"))
    ops.add_zone(shape="BOX", size=(9, 9, 9), reverb=preset.upper(), fade=0.1)
    game = playing(yard(scene), x)
    game.tick()
    game.command("audio.play", {"sound": "clap"})
    return game


@pytest.mark.parametrize("preset", PRESETS)
def test_a_one_shot_dies_away_as_its_preset_says(level_scene, tmp_path, preset):
    energy = (record(clap(level_scene, tmp_path, preset), 4) ** 2).sum(axis=1)[RATE // 20 :]
    left = energy[::-1].cumsum()[::-1] / energy.sum()
    thirty_decibels = np.argmax(left < 10**-3.5) - np.argmax(left < 10**-0.5)
    assert 2 * thirty_decibels / RATE == pytest.approx(PRESETS[preset].seconds, rel=0.15)


def test_there_is_no_echo_outside_and_a_save_keeps_one(level_scene, tmp_path):
    assert not record(clap(level_scene, tmp_path, "hall", x=9), 1)[RATE // 20 :].any()
    game, other = playing(level_scene), playing(level_scene)
    game.command("audio.play", {"sound": "clap"})
    hold(game, 10)
    other.restore(json.loads(json.dumps(game.snapshot())))
    assert np.array_equal(tail := record(game, 0.5), record(other, 0.5)) and tail.any()


def test_the_speakers_get_the_echo_that_is_rendered(level_scene, tmp_path):
    game, sounds = clap(level_scene, tmp_path, "room"), []
    system = game.system(AudioSystem)
    (echo,) = (it for it in system.mixer.mix(0).channels if it.reverb)
    playback = Playback(system.mixer.files)
    clip = system.mixer.files.clip(echo.url, None, loops=False, reverb=echo.reverb)
    for sound in playback._layers(echo, clip, 0):
        sounds.append(aud.Sound.data(sound.volume(echo.left / 8)))
    live, rendered = sum(sounds), record(game, 0.5)
    assert np.abs(rendered[600:]).max() > 0.003
    assert live[600:20_000] == pytest.approx(rendered[600:20_000], abs=1e-4)


def test_a_zone_takes_the_shape_of_a_dense_mesh_with_its_modifiers(level_scene):
    ring = add("torus", "Ring", (0, 0, 1), major_radius=6, minor_radius=2)
    ring.modifiers.new("Smooth", "SUBSURF").levels = 2
    ops.add_zone(shape="MESH", sound="cave", priority=1)
    ring.hide_render = True
    loaded, points = read_scene(level_scene), np.random.default_rng(0).uniform(-8, 8, (400, 3))
    depths = 2 - np.hypot(np.hypot(*points[:, ::2].T) - 6, points[:, 1] - 1)
    found, is_near = ZoneField.of(loaded.level.audio.zones).distances(points)[:, 0], depths > -1
    assert (
        found[is_near] == pytest.approx(depths[is_near], abs=0.25)
        and (found[~is_near] < -0.5).all()
    )
    assert not loaded.problems


def test_an_open_mesh_is_named(level_scene):
    walls((0, 0), (4, 0), (4, 4), roof=False)
    ops.add_zone(shape="MESH", sound="room")
    assert "large holes" in str(read_scene(level_scene).problems)


ROOMS = {
    "with a doorway": ([(0.5, 0), (4, 0), (4, 5), (-4, 5), (-4, 0), (-0.5, 0)], "BOX"),
    "with a gateway": ([(1.2, 0), (4, 0), (4, 5), (-4, 5), (-4, 0), (-1.2, 0)], "BOX"),
    "L-shaped": ([(0.5, 0), (9, 0), (9, 2), (4, 2), (4, 5), (-4, 5), (-4, 0), (-0.5, 0)], "MESH"),
}


@pytest.mark.parametrize("name", ROOMS)
@pytest.mark.parametrize("turn", [0, 0.6])
def test_a_zone_is_fitted_to_the_room_round_the_cursor(level_scene, name, turn):
    (corners, shape), scene = ROOMS[name], yard(level_scene)
    room = walls(*corners)
    block("Table", (1, 2, 0), (3, 3, 0.8)).parent = block(
        "Pillar", (-2, 2, 0), (-1.6, 2.4, 3)
    ).parent = room
    room.rotation_euler.z, room.location.x = turn, 5
    bpy.context.view_layer.update()
    scene.cursor.location = room.matrix_world @ bpy.context.scene.cursor.location.__class__(
        (-3.6, 4.6, 0)
    )
    ops.fit_zone_to_room()
    assert bpy.context.object.fieldwalk_zone.shape == shape
    (zone,) = read_scene(scene).level.audio.zones
    inside = [(3.8, 0.2, 0.2), (-3.8, 4.8, 2.8), (2, 2.5, 1.5), (-1.8, 2.5, 1.5), (0, 0.2, 1)]
    outside = [(0, -0.4, 1), (4.4, 4, 1), (0, 3, 3.3), (0, 3, -0.3), (7, 2.5, 1)]
    (inside if shape == "MESH" else outside).append((8.7, 1, 1))
    points = np.array([(*it, 1) for it in inside + outside]) @ np.array(room.matrix_world).T
    depths = ZoneField.of([zone]).distances(points[:, [0, 2, 1]] * (1, 1, -1))[:, 0]
    assert (depths > 0).tolist() == [True] * len(inside) + [False] * len(outside)
    assert zone.indoor_mix and zone.reverb_send.preset == "room"


CURSORS = [
    (2.5, 4.8, 1),
    (4.7, 3.9, 1),
    (5, 3.9, 2),
    (3, 5, 1),
    (0, 0, -0.05),
    (1, 1, 3),
    (-5, 4, 2),
]


@pytest.mark.parametrize("cursor", CURSORS)
def test_the_cursor_may_be_on_a_wall_the_ceiling_or_just_under_the_floor(level_scene, cursor):
    level_scene.fieldwalk_terrain.use_terrain, level_scene.cursor.location = False, cursor
    block("Floor", (-5, -5, -0.1), (5, 5, 0))
    walls((0.5, -5), (5, -5), (5, 5), (-5, 5), (-5, -5), (-0.5, -5))
    ops.fit_zone_to_room()
    zone = bpy.context.object
    assert zone.fieldwalk_zone.size[:] == pytest.approx((10, 10, 3), abs=0.25)
    assert zone.location[:] == pytest.approx((0, 0, 1.5), abs=0.15)


@pytest.mark.parametrize("place", ["by a corner", "among screens", "under a shelter in a yard"])
def test_no_room_is_found_in_the_open(level_scene, place):
    if place == "by a corner":
        walls((0, 1), (4, 1), (4, 4))
    elif place == "among screens":
        for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
            walls((3 * x, 2 * y), (3 * x, 3 * y), (2 * x, 3 * y), roof=False)
    else:
        walls((-9, -9), (9, -9), (9, 9), (-9, 9), (-9, -9), roof=False)
        block("Shelter", (-2, -2, 3), (2, 2, 3.1))
    yard(level_scene)
    with pytest.raises(RuntimeError, match="No solid walls enclose"):
        ops.fit_zone_to_room()


@pytest.fixture
def floors(level_scene, tmp_path):
    """Going north: planks and tiles in one mesh, a rug that is not solid, and a bare crate."""
    floor = add("grid", "Hall", (0, 6, 0.1), size=16, x_subdivisions=2, y_subdivisions=2)
    paint(floor, "Planks"), paint(floor, "Tiles")
    for face in floor.data.polygons:
        face.material_index = face.center.y > 0
    paint(rug := block("Rug", (4, 0, 0.1), (6, 9, 0.11)), "Wool")
    rug.data.fieldwalk_model.collision = "NONE"
    block("Crate", (-6, 0, 0.1), (-4, 9, 0.3))
    for name, hertz in {"Planks": 300, "Tiles": 1000, "Wool": 3000, "": 5000}.items():
        ops.add_footstep(
            material=name, sound=tone_file(tmp_path / f"{hertz}.wav", hertz, seconds=0.1)
        )
    return yard(level_scene)


def loudest_step(game):
    samples = record(game, 1, lambda _time: ["moveForward"])
    return max((300, 1000, 3000, 5000), key=lambda hertz: gain_of(samples, hertz, 0, 1).sum())


def test_footsteps_follow_the_material_underfoot(floors):
    places = {(0, 0, 0.1): 300, (0, 7, 0.1): 1000, (5, 1, 0.1): 3000, (-5, 1, 0.3): 5000}
    assert {place: loudest_step(playing(floors, *place)) for place in places} == places


def test_a_movers_floor_goes_with_it(floors):
    lift = block("Lift", (10, 0, 0), (14, 9, 0.2))
    slid(lift, (0, 0, 9)).data.materials.append(bpy.data.materials["Tiles"])
    game = playing(floors, 12, 1, 0.2)
    hold(game, 30)
    assert loudest_step(game) == 1000


def test_import_gives_back_interiors_and_floors(floors):
    ops.add_zone(shape="BOX", rotation=(0, 0, 0.5), sound="room", priority=2, reverb="HALL")
    add("cone", "Tent", (30, 0, 0))
    ops.add_zone(shape="MESH", sound="cave", reverb="CAVE")
    loaded = read_scene(floors)
    assert all(isinstance(zone.shape, MeshShape) for zone in loaded.level.audio.zones)
    again = imported(loaded)
    assert again.level.audio.zones == loaded.level.audio.zones
    assert loudest_step(playing(bpy.context.scene, 0, 7, 0.1)) == 1000


def test_jgengine_gets_the_nearest_zones_and_the_check_says_what_it_loses(house, tmp_path):
    walls((-9, 9), (0, 9), (0, 12), (-6, 12), (-6, 18), (-9, 18), (-9, 9))
    house.cursor.location = -8, 10, 1
    bpy.data.objects["House"].select_set(True)
    bpy.context.view_layer.objects.active = bpy.data.objects["House"]
    ops.fit_zone_to_room()
    bpy.context.object.fieldwalk_zone.reverb = "HALL"
    loaded = read_scene(house)
    (problem,) = (it for it in check_level(loaded, TARGETS["jgengine"]) if it.place == "House")
    assert all(words in problem.cause for words in ("no reverb", "not muffled", "upright boxes"))
    game = Game.start(TARGETS["jgengine"].compile(loaded))
    for (x, z), levels in {
        (-7.5, -16): [0.25, 1],
        (-2, -10.5): [0.25, 1],
        (-2, -16): [1, 0],
    }.items():
        game.state.teleport((x, 0, z))
        assert heard(game, HIGH, HEARTH) == pytest.approx(levels, abs=0.02)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    for target in ("jgengine", "godot"):
        fieldwalk.export_level(tmp_path / "a.blend", tmp_path / target, target=target)
    assert (tmp_path / "godot/level.tscn").read_text("utf-8").count('"AudioStreamPlayer"') == 2


@pytest.mark.parametrize("name", READY_SOUNDS)
def test_a_first_zone_needs_no_file(level_scene, name):
    for _ in range(2):
        ops.add_zone(sound=name, radius=50)
    assert [bool(it.packed_file) for it in bpy.data.sounds] == [True]
    assert 0.005 < record(playing(level_scene), 1).std() < 0.3
