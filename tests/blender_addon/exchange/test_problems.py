import bpy
import pytest

from blender_addon.core.conversion import read_scene
from engine_runtime.level.budgets import Budgets
from tests.support.scenes.props import add, imported, paint, select


def check(**settings):
    assert bpy.ops.fieldwalk.check_level(**settings) == {"FINISHED"}
    return listed()


def listed():
    return [(row.severity, row.name) for row in bpy.context.window_manager.fieldwalk_problems.rows]


def add_level(obj, ratio, distance):
    lod = obj.data.fieldwalk_model.levels.add()
    lod.ratio, lod.distance = ratio, distance
    obj.data.fieldwalk_model.quality = "FAST"


def test_a_new_level_has_no_problems_for_any_target(level_scene):
    assert [check(target=name) for name in ("gltf", "jgengine", "godot")] == [[], [], []]


def test_an_error_stops_the_export_and_clicking_it_selects_the_object(level_scene, tmp_path):
    rock = add("uv_sphere", "Rock", (9, 0, 0))
    add_level(rock, 0.5, 50)
    add_level(rock, 0.2, 20)
    select(add("cube", "Crate", (-9, 0, 0)))
    with pytest.raises(RuntimeError, match=r"(?s)Rock: .*out of order.*Nothing was exported"):
        bpy.ops.fieldwalk.export_level(directory=str(tmp_path / "level"))
    assert not (tmp_path / "level").exists()
    assert [severity for severity, _ in listed()] == ["error"]

    rock.fieldwalk.id, rock.name = "rock", "Boulder"
    bpy.ops.fieldwalk.select_problem(index=0)
    assert (bpy.context.object, bpy.context.selected_objects) == (rock, [rock])


@pytest.mark.usefixtures("box_level")
def test_a_check_reports_materials_walls_and_stale_bakes_without_baking(level_scene, tmp_path):
    rock = add("uv_sphere", "Rock", (9, 0, 0))
    add_level(rock, 0.5, 30)
    bpy.ops.fieldwalk.export_level(directory=str(tmp_path))
    tree = paint(rock, "Moss").node_tree
    rim = tree.nodes.new("ShaderNodeLayerWeight")
    tree.links.new(rim.outputs["Facing"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    add("cube", "Wall", size=6).scale.z = 9
    for _ in range(2):
        text = str(check())
        assert "No texture can hold" in text
        assert "were baked" in text
        assert "Spawn: The spawn is inside the collision box of Wall" in text
    bpy.ops.fieldwalk.export_level(directory=str(tmp_path))
    assert len(listed()) == 2
    assert "were baked" not in str(listed())


def test_the_list_says_when_the_level_has_changed(level_scene):
    crate = add("cube", "Crate", (9, 0, 0))
    check()
    findings = bpy.context.window_manager.fieldwalk_problems
    bpy.ops.object.select_all(action="DESELECT")
    assert not findings.is_outdated
    crate.location.x += 1
    bpy.context.view_layer.update()
    assert findings.is_outdated


def test_budgets_are_checked_stored_and_restored(level_scene):
    add_level(add("uv_sphere", "Rock", (9, 0, 0)), 0.5, 30)
    assert read_scene(level_scene).level.budgets is None
    settings = level_scene.fieldwalk_budgets
    settings.model_triangles, settings.megabytes = 900, 2.3
    assert check() == [("warning", "Rock: Its model has 960 triangles; the budget is 900")]
    loaded = read_scene(level_scene)
    assert loaded.level.budgets == Budgets(model_triangles=900, megabytes=2.3)
    assert imported(loaded).level.budgets == loaded.level.budgets
