"""NaN or infinity in authored data is an error by name."""

import json
import math

import bpy
import pytest

from blender_addon.core.conversion import read_scene
from engine_runtime.records import encode
from tests.support.scenes.gameplay_scene import add_game_loop, add_traffic
from tests.support.scenes.props import add, gather, instance, paint, points


def errors(scene):
    loaded = read_scene(scene)
    json.dumps(encode(loaded.level), allow_nan=False)
    return {it.place for it in loaded.problems if it.severity == "error"}


def floats_in(group):
    for prop in group.bl_rna.properties[1:]:
        value = getattr(group, prop.identifier)
        if prop.type == "FLOAT" and not prop.is_readonly and not prop.is_skip_save:
            yield group, prop.identifier
        elif isinstance(value, bpy.types.PropertyGroup):
            yield from floats_in(value)
        elif prop.type == "COLLECTION" and value and isinstance(value[0], bpy.types.PropertyGroup):
            yield from floats_in(value[0])


def spoiled(scene, owner, name, bad=math.nan):
    """The places of the errors while the property's first number is bad."""
    old = getattr(owner, name)
    old = old if isinstance(old, float) else tuple(old)
    setattr(owner, name, bad if isinstance(old, float) else (bad, *old[1:]))
    try:
        return errors(scene)
    finally:
        setattr(owner, name, old)


@pytest.fixture
def small_scene(level_scene):
    level_scene.fieldwalk_terrain.width = level_scene.fieldwalk_terrain.depth = 8
    return level_scene


def test_settings_of_every_feature(small_scene):
    ops, crate = bpy.ops.fieldwalk, add("cube", "Crate")
    ops.add_collision_box(model="Crate")
    add_traffic()
    add_game_loop()
    ops.add_scatter(model="Crate", points=points((0, 0), (3, 0), (0, 3)))
    ops.add_repeat(model="Crate", curve="Ring", spacing=90)
    ops.add_region()
    owners = {
        "road": "fieldwalk_road",
        "region": "fieldwalk_region",
        "car": "fieldwalk_car",
        "pickup": "fieldwalk_pickup",
        "target": "fieldwalk_target",
        "scatter": "fieldwalk_scatter",
        "repeat": "fieldwalk_repeat",
        "volume": "fieldwalk_loop_volume",
        "marker": "fieldwalk_item",
    }
    by_role = {obj.fieldwalk.role: obj for obj in small_scene.objects}
    groups = [(by_role[role].name, getattr(by_role[role], name)) for role, name in owners.items()]
    groups += [(crate.name, crate.data.fieldwalk_model)]
    for name in ("terrain", "audio", "loop", "traffic", "characters", "budgets"):
        groups.append((small_scene.name, getattr(small_scene, f"fieldwalk_{name}")))
    assert errors(small_scene) == set()
    for place, group in groups:
        for owner, name in list(floats_in(group))[::4]:
            assert place in spoiled(small_scene, owner, name), (place, name)


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_non_finite_number_in_blender_s_own_data_is_named(small_scene, bad):
    ops, sun, spawn = bpy.ops.fieldwalk, bpy.data.objects["Sun"], bpy.data.objects["Spawn"]
    shader = paint(crate := add("cube", "Crate"), "Paint").node_tree.nodes["Principled BSDF"]
    kit = gather("Kit", part := add("cone", "Part"))
    kit.fieldwalk_model.is_whole = True
    instance(kit, "Hut")
    ops.add_road(name="Lane", points=points((0, 0), (3, 0)))
    lane = bpy.data.objects["Lane"]
    point = (lane.data.splines[0].bezier_points or lane.data.splines[0].points)[0]
    island = add("plane", "Island")
    ops.use_as_ground()
    bpy.ops.object.speaker_add()
    speaker, sky = bpy.context.object, small_scene.world.node_tree.nodes["Background"]
    cases = [(obj, obj, "location") for obj in (sun, spawn, crate, lane, island, speaker)]
    ops.add_figure()
    figure = bpy.context.object
    cases += [
        (figure, figure.children[0], "location"),
        (figure, figure.children[0].pose.bones[0], "location"),
        (spawn, spawn, "scale"),
        (sun, sun.data, "energy"),
        (sun, sun.data, "color"),
        (speaker, speaker.data, "distance_reference"),
        (lane, point, "co"),
        (lane, point, "radius"),
        (crate, shader.inputs["Base Color"], "default_value"),
        (bpy.data.objects["Hut"], part, "location"),
        (bpy.data.objects["Hut"], kit, "instance_offset"),
        (small_scene.world, sky.inputs["Strength"], "default_value"),
    ]
    for block, owner, name in cases:
        assert spoiled(small_scene, owner, name, bad) == {block.name}, (block.name, name)
    spawn["loot"] = {"chances": [0.5, bad]}
    island.data.vertices[0].co.z = crate.data.uv_layers[0].uv[0].vector.x = bad
    assert errors(small_scene) == {"Spawn", "Island", "Crate"}
