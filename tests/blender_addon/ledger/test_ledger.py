"""What Blender renders is in the level, or a problem names it."""

import bpy
import numpy as np
import pytest

from blender_addon.blend_files import open_blend
from blender_addon.core.conversion import read_scene, whole_reading
from blender_addon.ground.current import current_landscape
from blender_addon.models.scene.traversal import Traversal
from blender_addon.objects.props.conversion.reading import placed_objects
from tests.support.file_state import changes, file_state
from tests.support.rendered import (
    emit,
    exported_meshes,
    posed_rig,
    rendered_meshes,
    skin,
    unmatched,
)
from tests.support.scenes.props import add, gather, instance, paint, pick_instances, points


def problems(scene):
    return {it.place: it.cause for it in read_scene(scene).problems}


def exclude(*objects):
    bpy.context.scene.collection.children.link(collection := gather("Old", *objects))
    bpy.context.view_layer.layer_collection.children[collection.name].exclude = True
    return collection


def recovered(scene):
    """For each placement in order, whether release 1 left it out."""
    with whole_reading(scene) as reading:
        rows = placed_objects(reading)
        return [drawn.shapes[pick].is_recovered for _, drawn, _ in rows for pick in drawn.picks]


def test_what_a_level_cannot_hold_is_named_once_for_each_cause(empty_scene):
    ops = bpy.ops.object
    for _ in range(30):
        ops.volume_add()
    ops.grease_pencil_add(type="MONKEY")
    ops.pointcloud_random_add()
    instance(gather("Dust", bpy.context.object), "Cloud").hide_viewport = True
    ops.curves_random_add()
    fur = bpy.context.object
    add("plane", "Lawn").modifiers.new("Hair", "PARTICLE_SYSTEM")
    ops.grease_pencil_add(type="STROKE")
    bpy.context.object.hide_render = True
    bpy.ops.curve.primitive_bezier_curve_add()
    ops.light_add()
    found = problems(empty_scene)
    words = {"Volume": "volumes", "Suzanne": "Grease Pencil", "Cloud": "point clouds"}
    words |= {fur.name: "hair", "Lawn": "strands"}
    assert found.keys() == words.keys()
    assert all(word in found[place] for place, word in words.items())
    assert '"Volume.001"' in found["Volume"]
    assert found["Volume"].endswith("and 10 more")


@pytest.mark.parametrize("switch", [None, "hide_viewport", "eye"])
def test_a_loss_that_nobody_foresaw_is_reported(empty_scene, monkeypatch, switch):
    kit = gather("Kit", add("cube", "Wall"), add("cone", "Roof"))
    pick_instances(add("plane", "Wood"), gather("Trees", add("cone", "Oak")))
    for obj in (instance(kit, "House"), add("cube", "Crate"), bpy.data.objects["Wood"]):
        obj.hide_viewport = switch == "hide_viewport"
        obj.hide_set(switch == "eye")
    assert problems(empty_scene) == {}
    drawn = Traversal.drawn
    monkeypatch.setattr(
        Traversal,
        "drawn",
        lambda walker, obj: (
            drawn(walker, obj).rows(np.arange(0))
            if obj.name in ("Roof", "Oak", "Crate")
            else drawn(walker, obj)
        ),
    )
    cause = "Blender renders meshes for it that are not in the level. "
    cause += 'The same goes for "House" and "Wood"'
    assert problems(empty_scene) == {"Crate": cause}


def test_rigged_meshes_are_props_in_their_pose(empty_scene):
    skin(add("cube", "Flag"), posed_rig("Rig"))
    (flag,) = exported_meshes(read_scene(empty_scene))
    assert flag.mean(axis=0) == pytest.approx((0.5, -2, 1), abs=1e-4)
    assert recovered(empty_scene) == [True]


def test_a_characters_rig_stays_a_character(level_scene):
    bpy.ops.fieldwalk.add_figure()
    rig = next(obj for obj in level_scene.objects if obj.type == "ARMATURE")
    assert problems(level_scene) == {}
    skin(add("cube", "Cape"), rig)
    assert read_scene(level_scene).level.placements.ids == ()
    assert problems(level_scene) == {"Cape": "It follows a character's rig, but is not under it"}


def test_what_stands_on_ground_or_hangs_on_our_objects_is_placed(level_scene):
    gather("Sources", tree := add("cone", "Tree"))
    add("cube", "Sign").parent = bpy.data.objects["Spawn"]
    bpy.ops.fieldwalk.add_pickup(name="Coin")
    add("cube", "Halo").parent = bpy.data.objects["Coin"]
    add("cube", "Well")
    house = add("cube", "House")
    house.parent = island = add("grid", "Island", size=40)
    emit(island, tree, 3)
    bpy.ops.fieldwalk.use_as_ground()
    ids = read_scene(level_scene).level.placements.ids
    assert ids == ("halo", "house", "sign", "well", "island/0", "island/1", "island/2")
    level_scene.fieldwalk.data_version = 1
    ids = read_scene(level_scene).level.placements.ids
    assert ids == ("well", "halo", "house", "sign", "island/0", "island/1", "island/2")
    assert recovered(level_scene) == [False, *[True] * 6]
    assert list(problems(level_scene)) == ["Halo"]


def test_ground_that_is_disabled_in_viewports_keeps_its_modifiers(level_scene, tmp_path):
    island = add("grid", "Island", size=40)
    island.modifiers.new("Lift", "DISPLACE").strength = 20
    bpy.ops.fieldwalk.use_as_ground()
    shown = read_scene(level_scene).level.environment
    island.hide_viewport = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert read_scene(open_blend(tmp_path / "a.blend")).level.environment == shown


def test_a_background_scene_gives_props_and_its_sun_but_takes_no_id(empty_scene):
    empty_scene.background_set = behind = bpy.data.scenes.new("Behind")
    bpy.ops.object.light_add(type="SUN")
    sun, far, note = bpy.context.object, add("cube", "Far"), add("cube", "Note")
    far.fieldwalk.id, note.fieldwalk.role = "near", "note"
    behind.collection.children.link(gather("Distance", sun, far, note))
    add("cone", "Near", (5, 0, 0))
    loaded = read_scene(empty_scene)
    assert loaded.level.names == {"near": "Near", "far": "Far"}
    assert loaded.level.lighting.sun
    assert [it.place for it in loaded.problems] == ["Note"]


def test_a_version_1_level_tells_its_new_particles_from_its_old(level_scene):
    level_scene.fieldwalk.data_version = 1
    gather("Sources", blade := add("cone", "Blade"))
    emit(add("plane", "Lawn"), blade, 50, display_percentage=20)
    shown = sum(it.is_instance for it in bpy.context.evaluated_depsgraph_get().object_instances)
    assert 0 < shown < 50
    assert recovered(level_scene) == [False] * (1 + shown) + [True] * (50 - shown)


def test_a_version_1_model_does_not_grow(level_scene):
    kit = gather("Kit", add("cube", "Pole"), skin(add("cube", "Flag"), posed_rig("Rig")))
    kit.fieldwalk_model.is_whole = True
    instance(kit, "Banner")
    assert len(exported_meshes(read_scene(level_scene))) == 2
    level_scene.fieldwalk.data_version = 1
    assert len(exported_meshes(read_scene(level_scene))) == 1
    assert "version-1" in problems(level_scene)["Banner"]


def test_a_hidden_objects_keys_and_constraints_are_read_and_left_alone(level_scene):
    ops, target = bpy.ops.fieldwalk, add("cube", "Target")
    for frame in (1, 11):
        target.location.x = frame
        target.keyframe_insert("location", frame=frame)
    ops.add_marker(kind="chest")
    marker = bpy.context.object
    marker.constraints.new("COPY_LOCATION").target = target
    marker.hide_viewport = target.hide_viewport = True
    target.keyframe_insert("hide_viewport")
    target.fieldwalk_mover.start = "STILL"
    level_scene.frame_set(6)
    before = file_state()
    level = read_scene(level_scene).level
    assert changes(before, file_state()) == {}
    chest = next(it for it in level.document.markers if it.kind == "chest")
    assert (chest.position.x, level.placements.positions[0, 0]) == (6, 6)


def test_a_hidden_objects_shape_keys_are_read_at_the_current_frame(empty_scene):
    cube = add("cube", "Cube")
    key = [cube.shape_key_add() for _ in range(2)][1]
    key.data[0].co.x = -5
    for frame, key.value in ((1, 0), (11, 1)):
        key.keyframe_insert("value", frame=frame)
    cube.hide_viewport = True
    empty_scene.frame_set(6)
    assert exported_meshes(read_scene(empty_scene))[0].min() == pytest.approx(-3, abs=1e-4)
    assert key.value == 1


def test_falling_particles_that_the_viewport_draws_as_dots(empty_scene):
    settings = emit(add("plane", "Cloud"), add("cone", "Drop"), type="EMITTER", frame_end=1)
    settings.display_method = "DOT"
    for frame in range(1, 9):
        empty_scene.frame_set(frame)
    exported = exported_meshes(read_scene(empty_scene))
    assert len(exported) == 12
    assert unmatched(exported, rendered_meshes(empty_scene)) == ([], [])


def test_excluded_objects_are_out_whatever_their_role(level_scene):
    before, old = read_scene(level_scene).level, set(level_scene.objects)
    ops = bpy.ops.fieldwalk
    ops.add_road(name="Lane", points=points((0, 0), (30, 0)))
    ops.add_marker(kind="player_spawn")
    ops.add_pickup()
    ops.add_figure()
    assert current_landscape(level_scene).plan.courses
    collection = gather("Old", *set(level_scene.objects) - old)
    level_scene.collection.children.link(collection)
    current_landscape(level_scene)
    bpy.context.view_layer.layer_collection.children["Old"].exclude = True
    assert not current_landscape(level_scene).plan.courses
    loaded = read_scene(level_scene)
    assert (loaded.level, loaded.problems) == (before, ())
    level_scene.fieldwalk.data_version = 1
    (warning,) = read_scene(level_scene).problems
    assert "excluded" in warning.cause
    assert '"Lane"' in warning.cause


def test_an_excluded_part_of_one_model_is_out(empty_scene):
    house = gather("House", add("cube", "Wall"))
    house.children.link(gather("Draft", add("cone", "Tower")))
    house.fieldwalk_model.is_whole = True
    empty_scene.collection.children.link(house)
    bpy.context.view_layer.layer_collection.children["House"].children["Draft"].exclude = True
    assert len(exported_meshes(read_scene(empty_scene))) == 1


@pytest.mark.parametrize("version", [1, 2])
def test_a_sun_that_is_not_rendered_is_no_sun(level_scene, version):
    level_scene.fieldwalk.data_version = version
    bpy.ops.object.light_add(type="SUN")
    bright = bpy.context.object
    bright.name, bright.data.energy, bright.hide_render = "Bright", 10, True
    assert read_scene(level_scene).level.lighting.sun.strength == 4
    assert list(problems(level_scene)) == ["Bright"] * (version == 1)
    exclude(bpy.data.objects["Sun"])
    assert read_scene(level_scene).level.lighting.sun is None


def test_modifiers_that_differ_in_kind_are_named(empty_scene):
    for name in ("A", "B"):
        add("cube", name).modifiers.new("Row", "ARRAY").show_viewport = False
    add("cube", "Flat").modifiers.new("Smooth", "SUBSURF").levels = 0
    add("cube", "Finer").modifiers.new("Smooth", "SUBSURF").render_levels = 4
    add("cube", "Proxy").modifiers.new("Less", "DECIMATE").show_render = False
    found = problems(empty_scene)
    assert found.keys() == {"A", "Flat", "Proxy"}
    assert "only in renders" in found["A"]
    assert found["A"].endswith('"B"')
    assert "only in the viewport" in found["Proxy"]


@pytest.mark.parametrize(
    "kind, setting, said",
    [
        ("SCREW", "steps", "Steps 3 in the viewport but 16 in renders"),
        ("OCEAN", "viewport_resolution", "Resolution 3 in the viewport but 7 in renders"),
    ],
)
def test_a_modifier_set_otherwise_for_renders_is_named(empty_scene, kind, setting, said):
    modifier = add("plane", "Shape").modifiers.new("It", kind)
    assert not problems(empty_scene)
    setattr(modifier, setting, 3)
    assert said in problems(empty_scene)["Shape"]
    modifier.show_viewport = modifier.show_render = False
    assert not problems(empty_scene)


def test_the_grounds_modifiers_are_named_too(level_scene):
    ocean = add("grid", "Dunes", size=40).modifiers.new("Waves", "OCEAN")
    ocean.viewport_resolution = 3
    bpy.ops.fieldwalk.use_as_ground()
    assert "Resolution 3 in the viewport" in problems(level_scene)["Dunes"]


def test_blender_has_no_other_modifier_with_a_setting_for_renders():
    types = (getattr(bpy.types, name) for name in dir(bpy.types) if name.endswith("Modifier"))
    assert {
        it.__name__.removesuffix("Modifier")
        for it in types
        for name in it.bl_rna.properties.keys()  # noqa: SIM118  Iterating gives no names.
        if name.startswith(("render_", "viewport_"))
    } == {"Multires", "Ocean", "Screw", "Subsurf"}


def test_edit_mode_changes_nothing_and_is_kept(empty_scene):
    gather("Sources", blade := add("cone", "Blade"))
    rig = posed_rig("Rig")
    emit(skin(add("plane", "Lawn"), rig), blade, 5)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    before = file_state()
    editing = read_scene(empty_scene)
    assert len(exported_meshes(editing)) == 6
    assert changes(before, file_state()) == {}
    bpy.ops.object.mode_set(mode="OBJECT")
    assert editing.level.models == read_scene(empty_scene).level.models


def test_a_failed_reading_leaves_no_copies_behind(empty_scene, monkeypatch):
    emit(add("plane", "Lawn"), add("cone", "Blade"), display_percentage=10)
    bpy.context.view_layer.update()
    before = file_state()
    monkeypatch.setattr(Traversal, "_instances", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        read_scene(empty_scene)
    assert changes(before, file_state()) == {}


@pytest.mark.parametrize("kind", ["objects", "collections", "meshes", "materials", "node_groups"])
def test_missing_linked_data_is_an_error_by_name(empty_scene, tmp_path, kind):
    hut, library = add("cube", "Hut"), tmp_path / "kit.blend"
    blocks = {gather("Hut", hut), hut, hut.data, paint(hut, "Hut"), pick_instances(hut, None)}
    bpy.data.node_groups[0].name = "Hut"
    bpy.data.libraries.write(str(library), blocks)
    bpy.data.batch_remove(blocks)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        setattr(wanted, kind, ["Hut"])
    (linked,), user = getattr(wanted, kind), add("cube", "User")
    if kind == "objects":
        empty_scene.collection.objects.link(linked)
    elif kind == "collections":
        instance(linked, "Village")
    elif kind == "meshes":
        user.data = linked
    elif kind == "materials":
        user.data.materials.append(linked)
    else:
        user.modifiers.new("Nodes", "NODES").node_group = linked
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    library.unlink()
    scene = open_blend(tmp_path / "a.blend")
    (error,) = (it for it in read_scene(scene).problems if it.severity == "error")
    assert error.place == "kit.blend"
    assert '"Hut"' in error.cause
    exclude(*scene.objects)
    assert problems(scene) == {}
