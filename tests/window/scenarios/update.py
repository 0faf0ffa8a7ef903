"""Starts with release 1 installed, whose own code came as a wheel."""

import json
import os
import sys
from pathlib import Path

import bpy
import addon_utils

SHARED_NAMES = ("bake", "engine_runtime", "exporters", "fieldwalk_core")


def shared_packages():
    (folder,) = Path(bpy.utils.user_resource("EXTENSIONS")).glob(".local/lib/*/site-packages")
    return {path.name.partition("-")[0] for path in folder.iterdir()}


def has_ground():
    return any(obj.name.startswith(".Terrain") for obj in bpy.context.scene.objects)


def scenario(window):
    preferences = window.addon("core.preferences").preferences().play
    preferences.quality, preferences.key_tint = "low", "Y"
    with window.viewport():
        bpy.ops.fieldwalk.new_level()
        bpy.ops.mesh.primitive_monkey_add(location=(9, 4, 3))
        bpy.ops.fieldwalk.generate_lods(ratios="0.5", quality="FAST")
        assert bpy.ops.fieldwalk.export_level(directory=str(window.job / "level")) == {"FINISHED"}
    assert list(window.job.glob("cache/models-*/*/model.lod1.glb"))
    assert shared_packages() >= set(SHARED_NAMES)
    yield from window.frames()

    module, is_on = window.addon("core.preferences").ADDON_ID, os.environ["OLD_ONE_IS"] == "on"
    if not is_on:
        bpy.ops.preferences.addon_disable(module=module)
    window.install(window.job / "newer.zip")
    yield from window.until(has_ground)
    assert "pygltflib" in shared_packages()
    assert not shared_packages() & set(SHARED_NAMES)
    assert not [name for name in sys.modules if name.partition(".")[0] in SHARED_NAMES]
    assert not addon_utils._extensions_warnings_get()
    preferences = window.addon("core.preferences").preferences().play
    # Blender drops the preferences of an add-on that is turned off.
    assert ((preferences.quality, preferences.key_tint) == ("low", "Y")) == is_on
    preferences.quality = "low"

    bpy.data.objects["Suzanne"].location.x = 12
    yield from window.finish(bpy.ops.fieldwalk.export_level, directory=str(window.job / "level"))
    assert window.addon("exchange.background").child.pid
    level = json.loads((window.job / "level" / "level.json").read_bytes())
    assert [placed["position"] for placed in level["placements"]] == [[12, 3, -4]]
    assert len(list(window.job.glob("level/models/*"))) == 2

    playing = window.addon("play.viewport_session").ViewportSession
    yield from window.tap("P")
    yield from window.until(lambda: playing.current)
    game = playing.current.session.game
    assert type(game).__module__.startswith("bl_ext.")
    yield from window.until(lambda: game.state.tick, 300)
    start = game.read("x"), game.read("z")
    window.event("W", "PRESS")
    yield from window.until(lambda: (game.read("x"), game.read("z")) != start)
    window.event("W", "RELEASE")
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)

    bpy.ops.preferences.addon_disable(module=module)
    yield from window.frames()
    assert not has_ground()
    bpy.ops.preferences.addon_enable(module=module)
    yield from window.until(has_ground)
