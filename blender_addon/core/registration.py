"""Hands features to Blender, and takes all of it back."""

import atexit
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from .feature import Feature
from .scene import is_level

features: list[Feature] = []
_undo = ExitStack()


def register(wanted: Sequence[Feature]) -> None:
    """Does nothing the second time, so that scripts need not know whether the add-on is on."""
    if features:
        return
    features.extend(wanted)
    _undo.callback(features.clear)
    try:
        for event in ("load_post", "blend_import_post", "undo_post"):  # Ahead of the features'.
            _add_handler(event, _upgrade_levels)
        for feature in wanted:
            _register_feature(feature)
        _upgrade_open_file()
        _add_handler("load_pre", _stop_features)
        viewport = bpy.types.SpaceView3D
        handle = viewport.draw_handler_add(_draw_overlays, (), "WINDOW", "POST_VIEW")
        _undo.callback(viewport.draw_handler_remove, handle, "WINDOW")
    except BaseException:
        _undo.close()
        raise
    _undo.callback(_stop_features)
    if bpy.app.module:  # Nothing else disables it there, and Blender would report leaks at exit.
        atexit.register(unregister)


def unregister() -> None:
    _undo.close()


def upgrade(scene: bpy.types.Scene) -> None:
    """Run the steps that the level's data version calls for, the oldest first."""
    steps = [step for feature in features for step in feature.upgrades]
    for version, step in sorted(steps, key=lambda it: it[0]):
        if 0 < scene.fieldwalk.data_version < version:
            step(scene)


def _upgrade_levels(*_: Any) -> None:
    for scene in bpy.data.scenes:
        upgrade(scene)


def _upgrade_open_file() -> None:
    if hasattr(bpy.data, "scenes"):
        _upgrade_levels()
        return
    timers = bpy.app.timers  # Blender hides the file from an add-on while it enables it.
    timers.register(_upgrade_levels)
    _undo.callback(
        lambda: timers.is_registered(_upgrade_levels) and timers.unregister(_upgrade_levels)
    )


def _register_feature(feature: Feature) -> None:
    for kind in feature.classes:
        bpy.utils.register_class(kind)
        _undo.callback(bpy.utils.unregister_class, kind)
    for owner, name, definition in feature.properties:
        setattr(owner, name, definition)
        _undo.callback(delattr, owner, name)
    for event, handler in feature.handlers:
        _add_handler(event, handler)
    for menu, draw in feature.menus:
        getattr(bpy.types, menu).append(draw)
        _undo.callback(getattr(bpy.types, menu).remove, draw)
    if keys := bpy.context.window_manager.keyconfigs.addon:
        for name, space, operator, key in feature.shortcuts:
            items = keys.keymaps.new(name=name, space_type=space).keymap_items
            _undo.callback(items.remove, items.new(operator, key, "PRESS"))


def _add_handler(event: str, handler: Callable[..., None]) -> None:
    handlers = getattr(bpy.app.handlers, event)
    handlers.append(bpy.app.handlers.persistent(handler))
    _undo.callback(lambda: handler in handlers and handlers.remove(handler))


def _stop_features(*_: Any) -> None:
    for feature in reversed(features):
        if feature.stop:
            feature.stop()


def _draw_overlays() -> None:
    context = bpy.context
    if context.space_data.overlay.show_overlays and is_level(context.scene):
        for feature in features:
            for draw in feature.overlays:
                draw(context)
