import shutil
from pathlib import Path

import bpy
import addon_utils


def scenario(window):
    assert not addon_utils._extensions_warnings_get()
    yield from window.show_sidebar()
    yield from window.screenshot("install-start")
    with window.viewport():
        assert bpy.ops.fieldwalk.new_level() == {"FINISHED"}
    yield from window.screenshot("install-new-level")

    viewport = window.area
    viewport.ui_type = "PREFERENCES"
    bpy.context.preferences.active_section = "ADDONS"
    bpy.context.window_manager.addon_search = "Fieldwalk"
    bpy.ops.preferences.addon_expand(module=window.addon("core.preferences").ADDON_ID)
    outliner = next(area for area in window.window.screen.areas if area.type == "OUTLINER")
    outliner.ui_type = "VIEW_3D"  # Frames are counted in a viewport.
    yield from window.screenshot("install-preferences")
    viewport.ui_type = "VIEW_3D"

    window.install(window.job / "newer.zip")
    yield from window.frames()
    assert window.addon("core.ids").NEWER
    assert window.addon("engine_runtime.rng").NEWER
    assert not addon_utils._extensions_warnings_get()
    assert window.addon("core.conversion").read_scene(bpy.context.scene).level.lighting.sun

    # Turned off first, Blender keeps the modules. Ours is now the zip that differs.
    extension = window.addon("core.preferences").ADDON_ID
    bpy.ops.preferences.addon_disable(module=extension)
    window.install(window.job / "fieldwalk.zip")
    yield from window.frames()
    assert not hasattr(window.addon("core.ids"), "NEWER")
    assert not hasattr(window.addon("engine_runtime.rng"), "NEWER")
    assert not addon_utils._extensions_warnings_get()

    bpy.ops.mesh.primitive_monkey_add(location=(9, 0, 0))
    bpy.ops.fieldwalk.generate_lods(ratios="0.5", quality="FAST")
    assert bpy.ops.fieldwalk.export_level(directory=str(window.job / "level")) == {"FINISHED"}
    own = Path(bpy.utils.extension_path_user(extension, path="cache"))
    common = window.job / "home" / "fieldwalk"
    assert list(own.glob("models-*/*/model.lod1.glb"))
    assert not common.exists()

    shutil.move(own, common)
    window.addon("models.files.cache")._checked.clear()
    loaded = window.addon("core.conversion").read_scene(bpy.context.scene)
    assert window.addon("models.files.baking").Baking(loaded).is_done
    assert list(own.glob("models-*/*/model.lod1.glb"))
