import importlib

import bpy
import addon_utils


def scenario(window):
    assert not addon_utils._extensions_warnings_get()
    yield from window.show_sidebar()
    yield from window.screenshot("install-start")
    with window.viewport():
        assert bpy.ops.fieldwalk.new_level() == {"FINISHED"}
    yield from window.screenshot("install-new-level")

    window.install(window.job / "newer.zip")
    yield from window.frames()
    assert window.addon("core.ids").NEWER
    assert importlib.import_module("engine_runtime.rng").NEWER
    assert not addon_utils._extensions_warnings_get()
    assert window.addon("core.conversion").read_scene(bpy.context.scene).level.lighting.sun
