import json

import bpy
from mathutils import Vector


def scenario(window):
    findings, folder = bpy.context.window_manager.fieldwalk_problems, window.job / "level"

    def idle():
        return not window.running_job and not window.window.modal_operators

    with window.viewport():
        bpy.ops.fieldwalk.new_level()
        bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48, location=(9, 4, 3))
        rock = bpy.context.object
        bpy.ops.mesh.primitive_cube_add(size=4, location=(2, 0, 2))  # A wall is on the spawn.
        barn = bpy.context.object
        rock.select_set(True)
        bpy.ops.fieldwalk.drop_to_ground(offset=-0.3)
        rock.select_set(False)
    rock.name, barn.name = "Rock", "Barn"
    lods = rock.data.fieldwalk_model.levels
    for ratio, distance in ((0.5, 50), (0.2, 20)):
        lod = lods.add()
        lod.ratio, lod.distance = ratio, distance
    bpy.ops.wm.save_as_mainfile(filepath=str(window.job / "valley.blend"))
    window.look(barn.location + Vector((16, -22, 9)), barn.location + Vector((9, 0, 0)))
    window.open_panels()
    yield from window.show_sidebar("FIELDWALK_PT_problems")

    window.start(bpy.ops.fieldwalk.check_level)
    yield from window.until(idle)
    assert [row.place for row in findings.rows] == ["Rock", "Spawn"]
    yield from window.screenshot("export-problems")
    yield from click_down_the_sidebar(window, until=lambda: bpy.context.object == rock)
    assert bpy.context.selected_objects == [rock]

    lods[1].distance = 90
    yield from window.show_sidebar("FIELDWALK_PT_export_level")
    window.start(bpy.ops.fieldwalk.export_level)
    yield from window.hold_job("Baking")
    yield from window.screenshot("export-progress")
    window.move_to(*window.centre)
    yield from window.tap("ESC")
    yield from window.until(idle)
    assert not folder.exists()

    bpy.context.scene.fieldwalk_export.on_save = True
    lods[1].ratio = 0.25  # The cancelled bake may have reached the cache.
    bpy.ops.wm.save_mainfile()
    release = yield from window.hold_job("Baking")
    yield from window.frames(3)  # Saving has returned, and Blender draws while the export waits.
    assert not folder.exists()
    release()
    yield from window.until(idle)
    assert len(json.loads((folder / "level.json").read_bytes())["placements"]) == 2
    yield from window.screenshot("export-done")

    with window.viewport():
        bpy.ops.fieldwalk.import_level("INVOKE_DEFAULT", filepath=str(folder / "level.json"))
    yield from window.frames()
    assert window.window.scene.name == "Scene.001"
    yield from window.screenshot("export-imported")

    window.start(bpy.ops.fieldwalk.export_level)
    bpy.ops.wm.read_homefile(use_empty=True)
    yield from window.frames()
    assert idle()


def click_down_the_sidebar(window, until):
    """From below the Check button, as Blender does not say where it drew a row."""
    sidebar = window.region("UI")
    for depth in range(262, 330, 12):
        window.move_to(sidebar.x + sidebar.width // 2, sidebar.y + sidebar.height - depth)
        yield from window.frames(1)
        yield from window.tap("LEFTMOUSE")
        if until():
            return
