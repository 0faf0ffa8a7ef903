"""What a newcomer meets: the sidebar's order, any scene as a start, and defaults that pass."""

import math
import random
import re

import bpy
import numpy as np
import pytest

from blender_addon.audio.library import ready_sound
from blender_addon.core.conversion import read_scene, world_of
from blender_addon.core.scene import is_level, select_only
from blender_addon.core.ui.base import SelectionPanel
from blender_addon.exchange.problems.checks import check_scene
from blender_addon.features import FEATURES
from blender_addon.ground.current import current_ground
from blender_addon.ground.terrain.panels import unseen_water_note
from blender_addon.models.properties import active_block
from blender_addon.starting.operators import lacks_sun
from blender_addon.starting.setting_up import add_spawn
from engine_runtime.level.lighting import Sky
from engine_runtime.play.camera import Camera
from engine_runtime.progress import finish
from exporters.registry import TARGETS
from tests.support.ground import as_points
from tests.support.scenes.movers import block

ops = bpy.ops.fieldwalk


def problems(scene, target="gltf"):
    return [str(it) for it in finish(check_scene(scene, TARGETS[target]))]


def test_the_sidebar_follows_the_work_and_the_selection_comes_last():
    panels = [it for feature in FEATURES for it in feature.classes if hasattr(it, "bl_category")]
    top = sorted(
        (it for it in panels if not hasattr(it, "bl_parent_id")), key=lambda it: it.bl_order
    )
    order = ["Play", "Build", "Optimise", "Sound", "Gameplay", "Export"]
    assert [it.bl_label for it in top[:6]] == order
    assert all(issubclass(it, SelectionPanel) for it in top[6:])
    assert top[6].bl_order > top[5].bl_order


def test_only_a_model_has_a_model_s_settings(level_scene):
    level_scene.fieldwalk_terrain.width = level_scene.fieldwalk_terrain.depth = 16
    for add in (ops.add_ground_mesh, ops.add_pickup, ops.add_road):
        add()
        assert active_block(bpy.context) is None
    bpy.ops.mesh.primitive_cube_add()
    assert active_block(bpy.context) == bpy.context.object.data


@pytest.mark.parametrize(
    "add",
    [
        lambda: ops.add_zone(sound="forest"),
        lambda: ops.add_scatter(mix="ROCKS", area="MESH"),
        lambda: ops.generate_lods(auto=False),
        lambda: ops.add_marker(),
    ],
)
def test_adding_to_a_plain_scene_makes_it_a_level_that_is_otherwise_the_same(empty_scene, add):
    select_only(bpy.context, block("Floor", (-20, -20, -4), (20, 20, -3)))
    before = read_scene(empty_scene).level
    assert add() == {"FINISHED"} and is_level(empty_scene)
    after = read_scene(empty_scene).level
    assert (after.environment, after.lighting, after.player) == (
        before.environment,
        before.lighting,
        before.player,
    )


def test_what_fails_leaves_a_plain_scene_plain(empty_scene):
    with pytest.raises(RuntimeError, match="no such curve"):
        ops.add_zone(shape="CURVE", curve="Absent")
    assert not is_level(empty_scene)


@pytest.mark.parametrize("target", TARGETS)
def test_a_new_level_has_no_problems(empty_scene, target):
    ops.new_level()
    assert problems(empty_scene, target) == []


def test_nor_has_one_with_all_that_the_buttons_add(empty_scene):
    ops.new_level()
    bpy.ops.mesh.primitive_cube_add(location=(100, 100, 30))
    buttons = [
        ops.add_repeat,
        *(
            lambda it=it: ops.add_road(preset=it, use_layer=True)
            for it in ("ROAD", "TRAIL", "RIVER", "RAMP", "LAKE")
        ),
        *(
            lambda it=it: ops.add_region(shape=it, use_layer=True)
            for it in ("CIRCLE", "RECT", "LINE")
        ),
        *(lambda it=it: ops.add_scatter(mix=it) for it in ("FOREST", "MEADOW", "ROCKS")),
        *(
            lambda it=it: ops.add_zone(shape=it, sound="meadow")
            for it in ("SPHERE", "BOX", "CURVE")
        ),
        lambda: ops.add_speaker(sound="chimes"),
        *(ops.add_pad, ops.add_clearing, ops.add_marker, ops.add_volume, ops.add_route),
        *(
            ops.add_figure,
            ops.add_pickup,
            ops.add_target,
            ops.add_bank,
            ops.add_hazard,
            ops.add_car,
        ),
    ]
    for number, button in enumerate(buttons):
        empty_scene.cursor.location = 76 * (number % 3) - 70, 22 * (number // 3) - 95, 0
        assert button() == {"FINISHED"}
    assert problems(empty_scene) == []


@pytest.mark.parametrize(
    ("seed", "reach", "presets"),
    [
        *((seed, 50, ("RIVER", "ROAD", "TRAIL")) for seed in range(4)),
        *((seed, 30, ("ROAD", "ROAD", "RAMP")) for seed in (19, 88)),  # Their shoulders overlap.
    ],
)
def test_nor_have_roads_clicked_anywhere_on_its_hills(empty_scene, seed, reach, presets):
    ops.new_level()
    dice = random.Random(seed)
    for preset in presets:
        x, y = dice.uniform(-reach, reach), dice.uniform(-reach, reach)
        heading, points = dice.uniform(0, 7), []
        for _ in range(4):
            points.append({"name": "", "co": (x, y, 0)})
            heading += dice.uniform(-0.7, 0.7)
            x, y = x + 25 * math.cos(heading), y + 25 * math.sin(heading)
        ops.add_road(preset=preset, points=points, use_layer=True)
    assert read_scene(empty_scene).problems == ()


def test_for_jgengine_it_is_warned_only_of_what_that_engine_lacks(empty_scene):
    ops.new_level()
    ops.add_road(preset="RIVER", points=as_points([(40, -60), (45, 0), (40, 60)]))
    ops.add_road(preset="ROAD", points=as_points([(20, 10), (70, 10)]))
    ops.add_scatter(mix="FOREST")
    assert problems(empty_scene, "godot") == []
    forest, river = problems(empty_scene, "jgengine")
    assert "no draw distance" in forest and "nobody swims" in river


def test_a_sun_is_offered_where_lamps_leave_the_hills_dark(empty_scene):
    assert not lacks_sun(empty_scene)
    bpy.ops.object.light_add(type="SPOT")
    assert lacks_sun(empty_scene) and not read_scene(empty_scene).level.lighting.sun
    ops.add_sun()
    lighting = read_scene(empty_scene).level.lighting
    assert not lacks_sun(empty_scene) and lighting.sun.strength > 1
    assert lighting.sky == Sky()


def test_a_spawn_goes_below_a_near_view_and_never_beyond_the_terrain(empty_scene):
    block("Floor", (-9, -9, -30), (9, 9, -29))
    ops.add_terrain()
    world, terrain = world_of(empty_scene), empty_scene.fieldwalk_terrain
    assert terrain.base_height - 9 < terrain.water_level < terrain.base_height
    for x, above, is_taken in (40, 3, True), (40, 90, False), (140, 3, False):
        eye = Camera((x, world.ground.height(x, 0) + above, 0), 0, 0)
        assert (world.floor_under_eye(eye.position) is None) == (x > 128)
        spawn = add_spawn(empty_scene, eye)
        assert (
            spawn.location.x == pytest.approx(x, abs=2) if is_taken else abs(spawn.location.x) < 9
        )
        bpy.data.objects.remove(spawn)


@pytest.mark.parametrize("metres", [1, 0.01])
def test_water_that_is_too_low_to_see_is_told_how_high_the_ground_is(empty_scene, metres):
    empty_scene.unit_settings.scale_length = metres
    ops.new_level()
    terrain, across = empty_scene.fieldwalk_terrain, np.linspace(-128, 128, 100)
    terrain.use_water, terrain.water_level = True, -50 / metres
    heights = current_ground(empty_scene).heights(across, across[:, None])
    low, high = map(float, re.findall(r"-?\d+\.\d", unseen_water_note(empty_scene)))
    assert (low, high) == pytest.approx((heights.min(), heights.max()), abs=1)
    terrain.water_level = (low + 0.1) / metres
    assert (heights < current_ground(empty_scene).water_level).any()
    assert not unseen_water_note(empty_scene)


def test_room_leaves_the_selected_zone_alone(empty_scene):
    bpy.ops.mesh.primitive_cube_add(size=6, location=(0, 0, 3))
    ops.add_zone(name="Wood", shape="SPHERE", sound="forest", location=(40, 0, 0))
    empty_scene.cursor.location = 0, 0, 1
    ops.fit_zone_to_room(sound="room", is_new=True)
    zones = {it.sound: it.indoor_mix for it in read_scene(empty_scene).level.audio.zones}
    assert zones.keys() == {"forest", "room"} and zones["room"] and not zones["forest"]


def test_a_ready_sound_ships_while_it_is_used_or_was_added_to_the_library(empty_scene):
    ops.add_zone(sound="meadow")
    ops.add_ready_sound(kind="bell")
    bpy.context.object.fieldwalk_zone.sound = ready_sound("forest")
    assert list(read_scene(empty_scene).level.audio.sounds) == ["bell", "forest"]


def test_a_layer_is_shown_and_chosen_by_its_name_of_today(empty_scene):
    ops.new_level()
    ops.add_region(layer="Rock")
    region, (grass, rock) = bpy.context.object.fieldwalk_region, empty_scene.fieldwalk_layers.layers
    rock.name = "Cliff"
    assert (region.layer_name, region.ground_layer) == ("Cliff", "rock")
    region.layer_name = grass.name
    assert region.ground_layer == "grass"
    region.layer_name = ""
    assert (region.layer_name, region.ground_layer) == ("", "")


def test_ready_plants_are_made_once_in_metres_and_only_scattered(empty_scene):
    empty_scene.unit_settings.scale_length = 0.01
    ops.new_level()
    for x in (-4000, 4000):
        empty_scene.cursor.location.x = x
        ops.add_scatter(mix="FOREST")
    level = read_scene(empty_scene).level
    assert sorted(level.models) == ["maple", "oak", "pine"]
    assert 8 < level.models["pine"].dims.corners[1][1] < 12
    assert level.collision["pine"][0].half_extents == pytest.approx((0.3, 2, 0.3))
    assert len(level.placements) > 20
    assert all(it.startswith("forest") for it in level.placements.ids)
