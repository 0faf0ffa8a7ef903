"""Each test changes a preview after the step was recorded, as a timer does, and then undoes."""

import bpy
import pytest

from blender_addon.core.display.undoing import add_member
from blender_addon.core.scene import GENERATED
from blender_addon.ground import current as ground
from blender_addon.ground.preview import preview_collection
from blender_addon.objects.instances import preview as instances
from blender_addon.objects.scatter import preview as scatter
from tests.support.undo_steps import UndoSteps

SQUARE = [{"name": "", "co": (x, y, 0)} for x, y in ((0, 0), (20, 0), (20, 20), (0, 20))]
ops = bpy.ops.fieldwalk


@pytest.fixture
def steps(level_scene):
    level_scene.fieldwalk_terrain.width = level_scene.fieldwalk_terrain.depth = 64
    return UndoSteps()


def record_another_edit(steps):
    bpy.data.objects["Sun"].location.x += 1
    steps.record()


def refresh():
    bpy.context.view_layer.update()
    ground.refresh(bpy.context.scene)
    instances.refresh(bpy.context.scene)
    scatter.refresh(bpy.context.scene)


def undo(steps):
    steps.undo()
    refresh()


def previews():
    objects = bpy.context.scene.objects
    return sorted(obj.name for obj in objects if obj.fieldwalk.role == GENERATED)


def instanced():
    drawn = bpy.context.evaluated_depsgraph_get().object_instances
    return sorted(it.object.original.name for it in drawn if it.is_instance)


def cone(name):
    bpy.ops.mesh.primitive_cone_add()
    bpy.context.object.name = name
    return bpy.context.object


def test_the_preferences_are_not_touched_even_during_the_undo(steps):
    def note(*_):
        own = bpy.context.preferences
        seen.append((own.view.show_developer_ui, own.experimental.use_undo_legacy))

    seen = []
    steps.record()
    record_another_edit(steps)
    refresh()
    bpy.app.handlers.undo_pre.append(note)
    try:
        undo(steps)
    finally:
        bpy.app.handlers.undo_pre.remove(note)
    assert seen == [(False, False)]


def test_a_preview_that_no_step_holds_is_made_again(steps):
    steps.record()
    record_another_edit(steps)
    refresh()
    before = previews()
    undo(steps)
    assert previews() == before != []


def test_a_part_that_came_with_the_edit_goes_with_it_and_the_rest_is_not_read_again(steps):
    refresh()
    steps.record()
    before = previews()
    address = preview_collection(bpy.context.scene).objects[0].data.as_pointer()
    ops.add_road()
    steps.record()
    refresh()
    grown = previews()
    undo(steps)
    assert previews() == before != grown
    assert preview_collection(bpy.context.scene).objects[0].data.as_pointer() == address
    steps.redo()
    refresh()
    assert previews() == grown


def test_a_recorded_preview_stays_as_it_is_and_as_hidden_as_it_was(steps):
    def layer():
        return bpy.context.view_layer.layer_collection.children["Ground Preview"]

    refresh()
    layer().hide_viewport = True
    layer().collection.objects[0].hide_set(True)
    steps.record()
    for _ in range(3):  # So that the last two steps agree on the scene.
        record_another_edit(steps)
    uids = [obj.session_uid for obj in layer().collection.objects]
    steps.undo()
    assert [obj.session_uid for obj in layer().collection.objects] == uids
    assert layer().hide_viewport and layer().collection.objects[0].hide_get()
    assert not [key for key in layer().collection.keys() if "not_read" in key]  # noqa: SIM118


@pytest.mark.parametrize("rule", ["OWN", "ENGINE"])
def test_a_scatter_draws_its_former_model_when_the_new_one_is_undone(steps, rule):
    cone("Fir")
    ops.add_scatter(name="Wood", points=SQUARE, model="Fir", density=0.05, rule=rule)
    refresh()
    steps.record()
    before = instanced()
    bpy.data.objects["Wood"].fieldwalk_scatter.species[0].model.choose(cone("Oak"))
    steps.record()
    refresh()
    assert set(instanced()) == {"Oak"}
    undo(steps)
    assert instanced() == before and set(before) == {"Fir"}


@pytest.mark.parametrize("rule", ["OWN", "ENGINE"])
def test_a_scatters_preview_goes_with_the_scatter(steps, rule):
    cone("Fir")
    refresh()
    steps.record()
    before = previews()
    ops.add_scatter(name="Wood", points=SQUARE, model="Fir", density=0.05, rule=rule)
    steps.record()
    refresh()
    undo(steps)
    assert (previews(), instanced()) == (before, [])


def test_a_car_follows_its_model_when_a_part_of_that_is_undone(steps):
    body = cone("Body")
    ops.add_car(name="Van", route="", model="Body")
    refresh()
    steps.record()
    cone("Wheel").parent = body
    steps.record()
    bpy.data.objects["Van"].update_tag()
    refresh()
    assert instanced() == ["Body", "Wheel"]
    undo(steps)
    assert instanced() == ["Body"]
    steps.redo()
    bpy.data.objects["Van"].update_tag()
    refresh()
    assert instanced() == ["Body", "Wheel"]


def test_the_designers_copy_of_a_preview_outlasts_an_undo(steps):
    refresh()
    copy = preview_collection(bpy.context.scene).objects[0].copy()
    copy.name, count = "Mine", len(copy.data.vertices)
    bpy.context.scene.collection.objects.link(copy)
    steps.record()
    ops.add_road()
    steps.record()
    refresh()
    undo(steps)
    mine = bpy.data.objects["Mine"]
    assert (len(mine.data.vertices), mine.data.is_runtime_data) == (count, False)
    assert not mine.fieldwalk.role


def test_a_part_that_took_the_place_of_another_is_cut_loose_at_every_undo(steps):
    """Blender keeps the collection if the two had one address, and would crash over the link."""

    def note(*_):
        linked.extend(obj.name for obj in bpy.data.collections["Parts"].objects)

    linked = []
    bpy.context.scene.collection.children.link(bpy.data.collections.new("Parts"))
    for _ in range(5):
        bpy.data.batch_remove(list(bpy.data.collections["Parts"].objects))
        add_member(bpy.data.collections["Parts"], bpy.data.objects.new("Part", None))
        steps.record()
    add_member(bpy.data.collections["Parts"], bpy.data.objects.new("Other", None))
    steps.record()
    bpy.app.handlers.undo_pre.append(note)
    try:
        for _ in range(4):
            steps.undo()
    finally:
        bpy.app.handlers.undo_pre.remove(note)
    assert linked == []
