"""Keyframed objects, from Blender's curves to play, level.glb and import."""

import math
import random
from contextlib import closing

import bpy
import numpy as np
import pytest

import fieldwalk
from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.core.space import Space
from blender_addon.play.scene.game_scene import GameScene
from blender_addon.play.scene.quality import RenderQuality
from engine_runtime.errors import InputError
from engine_runtime.geometry.tracks import Tracks
from engine_runtime.play.game import Game
from engine_runtime.play.movers.system import Movers
from tests.support.file_state import changes, file_state
from tests.support.levels.mesh_courses import hold
from tests.support.outside import validator_errors
from tests.support.scenes.movers import block, curves, hinged_door, keyed, playing, slid, yard
from tests.support.scenes.props import add, gather, imported, instance, paint

KINDS = pytest.mark.parametrize("kind", ["MESHES", "BOXES"])


def corners_in_blender(frame):
    """Of every mesh that is drawn."""
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
    found = []
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        if item.object.type == "MESH" and item.object.data.polygons:
            found += [item.matrix_world @ it.co for it in item.object.data.vertices]
    return Space.of(bpy.context.scene).points(found)


def corners_in_level(loaded, seconds):
    """Of boxes."""
    level, found = loaded.level, []
    progress = np.array([min(1, seconds / it.keys.duration) for it in level.movers])
    shifts, placed = Tracks(level.movers).shifts(progress), level.placements
    by_id = {
        key: it for mover, it in zip(level.movers, shifts, strict=True) for key in mover.members
    }
    for row, key in enumerate(placed.ids):
        ends, shift = (
            np.array(level.models[placed.models[row]].dims.corners),
            by_id.get(key, np.eye(4)),
        )
        box = np.stack(np.meshgrid(*ends.T), axis=-1).reshape(-1, 3)
        found += list(
            (box @ placed.bases[row].T + placed.positions[row]) @ shift[:3, :3].T + shift[:3, 3]
        )
    return np.array(found)


def furthest_apart(ours, theirs):
    distances = np.linalg.norm(ours[:, None] - theirs, axis=2)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())


def machinery(scene):
    """Every way of moving that is known, all over frames 1 to 49."""
    turn = {1: (0, 0, 0), 49: (0.3, 0, 5)}
    crane = keyed(block("Crane", (0, 0, 0), (1, 1, 4)), "rotation_euler", turn, "BEZIER")
    crane.scale = -1.5, 1.5, 1.5
    hook = slid(block("Hook", (2, 0, 3), (2.2, 0.2, 3.5)), (0, 0, -2))
    block("Load", (2, 0, 2), (3, 1, 3)).parent, hook.parent = hook, crane
    keyed(add("cube", "Bellows", (8, 0, 0)), "scale", {1: (1, 2, 1), 49: (2, 1, 0.5)})
    follower = add("cube", "Follower", (0, 9, 0))
    follower.constraints.new("COPY_ROTATION").target = bpy.data.objects["Bellows"]
    follower.constraints.new("COPY_LOCATION").target = hook
    hidden = slid(block("Hidden", (5, 5, 0), (6, 6, 1)), (0, 3, 0))
    sails = keyed(block("Sails", (-2, 0, 3), (2, 0.1, 3.4)), "rotation_euler", turn)
    mill = gather("Mill", sails, block("Tower", (-1, 0.2, 0), (1, 2, 3)))
    mill.instance_offset = 0, 1, 0
    instance(mill, "East", (20, 0, 0)).rotation_euler.z = 1
    slid(
        instance(gather("Barge", instance(mill, "Aboard", (0, 3, 1))), "Barge", (30, 0, 0)),
        (0, 9, 0),
    )
    scene.frame_set(30)
    return hidden


@pytest.mark.parametrize("unit", [1, 0.5])
def test_everything_is_where_blender_has_it_in_every_frame(empty_scene, unit):
    empty_scene.unit_settings.scale_length, hidden = unit, machinery(empty_scene)
    hidden.hide_viewport = True
    bpy.context.view_layer.update()
    before = file_state()
    loaded = read_scene(empty_scene)
    assert not changes(before, file_state()) and not loaded.problems
    hidden.hide_viewport = False
    for frame in (1, 7, 20, 33, 49):
        assert (
            furthest_apart(corners_in_level(loaded, (frame - 1) / 24), corners_in_blender(frame))
            < 0.01
        )
    assert read_scene(empty_scene).level == loaded.level


def test_level_glb_and_an_import_move_alike(empty_scene, tmp_path):
    machinery(empty_scene)
    wanted = {frame: corners_in_blender(frame) for frame in (1, 20, 49)}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    fieldwalk.export_level(tmp_path / "a.blend", tmp_path / "out", target="gltf")
    assert not validator_errors(tmp_path / "out/level.glb")
    again = imported(read_scene(bpy.context.scene))
    assert not again.problems
    for frame, corners in wanted.items():
        assert furthest_apart(corners_in_level(again, (frame - 1) / 24), corners) < 0.015
    start_empty_file()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out/level.glb"))
    for obj in (it for it in bpy.data.objects if it.animation_data):
        strip = obj.animation_data.nla_tracks[0].strips[0]
        obj.animation_data.action, obj.animation_data.action_slot = strip.action, strip.action_slot
    for frame, corners in wanted.items():
        assert furthest_apart(corners_in_blender(frame - 1), corners) < 0.015


@pytest.mark.parametrize("way", ["driver", "path"])
def test_what_repeats_without_keys_loops_after_whole_rounds(empty_scene, way):
    bpy.ops.curve.primitive_bezier_circle_add(radius=5)
    path, raft = bpy.context.object, block("Raft", (-1, -1, 0), (1, 1, 0.2))
    if way == "driver":
        raft.driver_add("location", 2).driver.expression = "1 + sin(frame / 10)"
    else:
        follow = raft.constraints.new("FOLLOW_PATH")
        follow.target = path
        bpy.ops.constraint.followpath_path_animate(constraint=follow.name, length=300)
    loaded = read_scene(empty_scene)
    (mover,), frames = loaded.level.movers, 20 * math.pi if way == "driver" else 300
    assert abs(math.remainder(mover.keys.duration * 24, frames)) < 0.5 < mover.keys.duration
    assert Tracks([mover]).shifts(np.ones(1))[0] == pytest.approx(np.eye(4), abs=0.03)
    assert not [it for it in loaded.problems if it.place == "Raft"]


@pytest.mark.parametrize("way", ["driver", "extrapolation", "cycles"])
def test_an_endless_spin_loops_after_one_whole_turn(empty_scene, way):
    sails = block("Sails", (-2, 0, 0), (2, 0.1, 0.4))
    if way == "driver":
        sails.driver_add("rotation_euler", 1).driver.expression = "frame / 24"
    else:
        keyed(sails, "rotation_euler", {1: (0, 0, 0), 13: (0, 0.5, 0)})
        if way == "cycles":
            curves(sails)[1].modifiers.new("CYCLES").mode_after = "REPEAT_OFFSET"
        else:
            curves(sails)[1].extrapolation = "LINEAR"
    (mover,) = read_scene(empty_scene).level.movers
    assert mover.keys.duration == pytest.approx(math.tau, rel=1e-3)
    assert Tracks([mover]).shifts(np.ones(1))[0] == pytest.approx(np.eye(4), abs=1e-4)


@KINDS
def test_a_door_bars_the_way_until_e_opens_it_and_closes_again(level_scene, kind):
    yard(level_scene, kind)
    door = hinged_door(start="INTERACT")
    door.fieldwalk_mover.sound = (
        bpy.ops.fieldwalk.add_ready_sound(kind="door") and bpy.data.sounds[0]
    )
    game = playing(level_scene, y=-3)
    assert game.prompt() is None
    assert hold(game, 150, "moveForward")[-1, 2] == pytest.approx(-1.7, abs=0.01)
    assert game.prompt().label == "Open Door"
    hold(game, 70, "interact")
    assert (game.read("mover:door:progress"), game.read("played:door")) == (1, 1)
    assert game.prompt().label == "Close Door"
    assert hold(game, 90, "moveForward")[-1, 2] < -4
    assert game.command("mover.close", {"id": "door"})
    assert hold(game, 150, "moveBack")[-1, 2] < -2.3
    assert (game.read("mover:door:open"), game.read("played:door")) == (False, 2)


def test_no_door_is_opened_through_a_wall(level_scene):
    yard(level_scene)
    hinged_door(start="INTERACT")
    block("Wall", (-3, 1.5, 0), (3, 1.6, 3))
    assert playing(level_scene, y=1.1).prompt() is None


def test_double_doors_open_in_a_volume_and_close_behind_the_player(level_scene):
    yard(level_scene)
    bpy.ops.fieldwalk.add_volume(name="Mat", shape="BOX", location=(0, 2, 1), size=(4, 6, 3))
    left = block("Left", (-1, 2, 0), (0, 2.1, 2))
    slid(left, (-1, 0, 0), 0.5, start="VOLUME", volume=bpy.context.scene.objects["Mat"])
    slid(block("Right", (0, 2, 0), (1, 2.1, 2)), (1, 0, 0), 1, leader=left)
    game = playing(level_scene, y=-4)
    hold(game, 20)
    assert game.read("mover:right:progress") == 0
    hold(game, 105, "moveForward")
    assert (game.read("mover:left:x"), game.read("mover:right:x")) == (-1.5, 1.5)
    assert hold(game, 120, "moveForward")[-1, 2] < -7
    assert game.read("mover:right:progress") == 0


@pytest.mark.parametrize(
    ("settings", "progress"),
    [
        ({}, [0.5, 0.25, 0.75]),
        ({"bounce": True}, [0.5, 0.75, 0.75]),
        ({"bounce": True, "use_wait": True, "wait": 0.5}, [0, 0.75, 0.25]),
        ({"start": "INTERACT", "use_wait": True, "wait": 1}, [0.5, 1, 0.25]),
        ({"start": "INTERACT", "use_wait": True, "wait": 1, "once": True}, [0.5, 1, 1]),
    ],
)
def test_progress_after_half_a_second_and_later(level_scene, settings, progress):
    slid(block("Lift", (5, 5, 0), (6, 6, 1)), (0, 0, 3), 1, **settings)
    game, found = playing(yard(level_scene)), []
    assert game.command("mover.open", {"id": "lift"}) == ("start" in settings)
    for ticks in (30, 45, 90):
        hold(game, ticks)
        found.append(game.read("mover:lift:progress"))
    assert found == pytest.approx(progress, abs=0.02)


@KINDS
@pytest.mark.parametrize("way", [(0, 0, 6), (5, -3, 2), (0, 0, 30)])
def test_a_platform_carries_the_player_there_and_back(level_scene, kind, way):
    slid(block("Lift", (-1, -1, 0), (1, 1, 0.2)), way, bounce=True)
    game = playing(yard(level_scene, kind), 0.9, 0.5, 0.2)
    path = hold(game, 240)
    assert path[119, :3] == pytest.approx((0.9 + way[0], 0.2 + way[2], -0.5 - way[1]), abs=0.01)
    assert path[-1, :3] == pytest.approx((0.9, 0.2, -0.5), abs=0.01)
    assert path[:, 3].all() and game.read("riding") == "lift"


def test_a_turntable_carries_the_player_round(level_scene):
    table = add("cylinder", "Table", (0, 0, 0.1), radius=3, depth=0.2)
    keyed(table, "rotation_euler", {1: (0, 0, 0), 97: (0, 0, math.tau)})
    path = hold(playing(yard(level_scene), 2, 0, 0.2), 300)
    assert path[[59, 299], :3] == pytest.approx(np.array([(0, 0.2, -2)] * 2), abs=0.01)


@KINDS
@pytest.mark.parametrize("seconds", [4, 0.25])
def test_a_ram_pushes_the_player_up_to_a_thin_wall_and_waits(level_scene, kind, seconds):
    slid(block("Ram", (-3, -2, 0), (3, -1, 3)), (0, 6, 0), seconds, start="INTERACT")
    block("Wall", (-5, 2, 0), (5, 2.01, 3))
    game = playing(yard(level_scene, kind))
    game.command("mover.open", {"id": "ram"})
    path = hold(game, 300)
    assert -1.701 <= path[:, 2].min() < -1.6 and path[:, 1].max() < 0.01
    assert game.read("mover:ram:blocked")
    game.state.teleport((9, 0, 0))
    hold(game, 200)
    assert game.read("mover:ram:progress") == 1


@KINDS
@pytest.mark.parametrize("is_riding", [False, True])
def test_nobody_is_crushed_through_a_floor_or_a_ceiling(level_scene, kind, is_riding):
    block("Ceiling", (-9, -9, 4), (9, 9, 4.01))
    height, way = (0, 6) if is_riding else (3, -3)
    slid(block("Lift", (-2, -2, height), (2, 2, height + 0.2)), (0, 0, way), 1)
    game = playing(yard(level_scene, kind), z=0.2 * is_riding)
    path = hold(game, 200)
    assert 0 <= path[:, 1].min() <= path[:, 1].max() <= 2.201 and game.read("mover:lift:blocked")
    assert np.abs(path[:, [0, 2]]).max() < 0.01


@KINDS
def test_no_random_walk_among_machines_leaves_the_room(level_scene, kind):
    for side in (-3, 3):
        block("Wall", (side, -4, 0), (side + 0.01, 4, 9))
        block("Wall", (-4, side, 0), (4, side + 0.01, 9))
    block("Roof", (-4, -4, 3.5), (4, 4, 3.51))
    arm = block("Arm", (-3.5, -0.05, 0), (3.5, 0.05, 1.5))
    keyed(arm, "rotation_euler", {1: (0, 0, 0), 73: (0, 0, math.tau)})
    slid(block("Ram", (-6, 1, 0), (-3, 3, 2)), (8, 0, 0), 1, bounce=True)
    slid(block("Lift", (1, -3, -0.2), (3, -1, 0)), (0, 0, 4), 1.5)
    game, chance = playing(yard(level_scene, kind), 2, -2), random.Random(1)
    # The engine's boxes throw a player who jumps into a ceiling out at its side.
    actions = ("moveForward", "sprint", "crouch", *["jump"] * (kind == "MESHES"))
    for _ in range(50):
        game.state.aim(chance.uniform(-4, 4))
        held = [it for it in actions if chance.random() < 0.5]
        path = hold(game, 20, *held)
        assert (
            np.abs(path[:, [0, 2]]).max() < 2.8 and 0 <= path[:, 1].min() <= path[:, 1].max() < 2.4
        )


def test_a_save_goes_on_exactly_and_one_of_another_level_is_refused(level_scene):
    slid(block("Lift", (-1, -1, 0), (1, 1, 0.2)), (3, 0, 4), bounce=True)
    game, other = (playing(yard(level_scene), z=0.2) for _ in range(2))
    hold(game, 50)
    other.restore(saved := game.snapshot())
    assert np.array_equal(hold(game, 100, "moveLeft"), hold(other, 100, "moveLeft"))
    assert game.snapshot() == other.snapshot()
    for clocks in ({}, {"lift": {"progress": 7}}, {"mill": {}}):
        with pytest.raises(InputError, match="movers"):
            game.restore(saved | {"systems": saved["systems"] | {"movers": clocks}})


def test_play_draws_a_mover_and_its_lamp_where_they_are(empty_scene):
    lift = slid(block("Lift", (-1, -1, 0), (1, 1, 0.2)), (0, 0, 4))
    bpy.ops.object.light_add(type="POINT", location=(0, 0, 2))
    bpy.context.object.parent = lift
    loaded = read_scene(empty_scene)
    game = Game.start(loaded)
    with closing(GameScene(loaded, game, RenderQuality(100), live=False)) as picture:
        hold(game, 60)
        picture.update(game.state.camera, alpha=0.5)
        picture.scene.frame_set(1)
        drawn = picture.scene.view_layers[0].depsgraph.object_instances
        heights = [
            it.matrix_world.translation.z
            for it in drawn
            if it.is_instance or it.object.type == "LIGHT"
        ]
    assert sorted(heights) == pytest.approx(np.array([0.1, 2.1]) + 4 * 59.5 / 120, abs=1e-3)
    assert game.system(Movers).hud().__next__().value == "1, 1 moving"


def test_a_version_1_level_stands_still_until_the_designer_chooses(level_scene):
    level_scene.fieldwalk.data_version = 1
    door = hinged_door()
    level_scene.frame_set(25)
    loaded = read_scene(level_scene)
    assert not loaded.level.movers and loaded.level.placements.bases[0, 0, 0] < 0
    assert [it.place for it in loaded.problems] == [
        "Door"
    ] and door.fieldwalk_mover.start == "STILL"
    door.fieldwalk_mover.start = "LOOP"
    assert len(read_scene(level_scene).level.movers) == 1


def test_what_does_not_play_is_named(level_scene):
    def named(obj, words):
        return any(
            it.place == obj.name and words in it.cause for it in read_scene(level_scene).problems
        )

    blinker = add("cube", "Blinker")
    assert named(keyed(blinker, "color", {1: (1, 1, 1, 1), 9: (0, 0, 0, 1)}), "its settings")
    paint(pond := add("plane", "Pond"), "Water")
    roughness = pond.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"]
    roughness.driver_add("default_value").driver.expression = "frame / 250"
    assert named(pond, "its material")
    crate = add("cube", "Crate")
    bpy.ops.rigidbody.object_add()
    assert named(crate, "no rigid bodies")
    add("cube", "Rocket").driver_add("location", 2).driver.expression = "frame / 24"
    assert named(bpy.data.objects["Rocket"], "jumps back")
    assert named(hinged_door("Gate", start="VOLUME"), "no volume")
    assert named(keyed(add("cube", "Seed"), "scale", {1: (0, 0, 0), 9: (1, 1, 1)}), "to nothing")
    whole = gather("Clock", hand := hinged_door("Hand"), add("cube", "Face"))
    whole.fieldwalk_model.is_whole = True
    instance(whole, "Tower Clock")
    assert named(hand, "part of one model")
    bpy.data.objects["Spawn"].parent = hinged_door("Raft")
    assert named(bpy.data.objects["Spawn"], "parent moves")


def test_a_command_for_an_unknown_mover_warns_and_lists_the_ids(level_scene):
    slid(block("Lift", (5, 5, 0), (6, 6, 1)), (0, 0, 3), 1, start="INTERACT")
    game = playing(yard(level_scene))
    assert not game.command("mover.open", {"id": "Lift"})
    assert (game.state.problems[-1].place, game.state.problems[-1].cure) == (
        "Lift",
        "Give an id: lift",
    )
