"""Hands features to Blender, and takes all of it back."""

import atexit
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from . import ids, watching
from .display import undoing
from .feature import Feature, features
from .jobs import stop_job
from .scene import is_level

_undo = ExitStack()


def register(wanted: Sequence[Feature]) -> None:
    """Does nothing the second time, so that scripts need not know whether the add-on is on."""
    if features:
        return
    features.extend(wanted)
    _undo.callback(features.clear)
    try:
        for event, handler in _HANDLERS:  # Ahead of the features'.
            _add_handler(event, handler)
        for feature in wanted:
            _register_feature(feature)
        if hasattr(bpy.data, "scenes"):
            _report_reload()
        else:  # Blender hides the file from an add-on while it enables it.
            _reload_timer.start()
        viewport = bpy.types.SpaceView3D
        for hook, when in (("overlays", "POST_VIEW"), ("labels", "POST_PIXEL")):
            handle = viewport.draw_handler_add(_draw_overlays, (hook,), "WINDOW", when)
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
        for it in feature.shortcuts:
            items = keys.keymaps.new(name=it.keymap, space_type=it.space).keymap_items
            item = items.new(it.operator, it.key, it.value, shift=it.shift)
            _undo.callback(items.remove, item)
            for name, value in it.arguments:
                setattr(item.properties, name, value)


def _add_handler(event: str, handler: Callable[..., None]) -> None:
    handlers = getattr(bpy.app.handlers, event)
    handlers.append(bpy.app.handlers.persistent(handler))
    _undo.callback(lambda: handler in handlers and handlers.remove(handler))


def _report_edits(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    watching.count_edit()
    edits = watching.edits_in(depsgraph)
    ids.settle_new_objects(scene, edits)
    for feature in features:
        if feature.on_edit:
            feature.on_edit(scene, edits)


def _report_reload(*_: Any) -> None:
    watching.count_edit()
    _upgrade_levels()
    for feature in features:
        if feature.on_reload:
            feature.on_reload()


def _forget_file(*_: Any) -> None:
    watching.forget()


def _stop_features(*_: Any) -> None:
    stop_job()
    for feature in reversed(features):
        if feature.stop:
            feature.stop()
    watching.forget()


def _draw_overlays(hook: str) -> None:
    context = bpy.context
    if context.space_data.overlay.show_overlays and is_level(context.scene):
        for feature in features:
            for draw in getattr(feature, hook):
                draw(context)


_reload_timer = watching.Timer(_report_reload)
_HANDLERS = (
    ("depsgraph_update_post", _report_edits),
    *((event, undoing.before_undo) for event in ("undo_pre", "redo_pre")),
    *((event, undoing.after_undo) for event in ("undo_post", "redo_post")),
    ("load_pre", _stop_features),
    ("load_post", _forget_file),  # Blender may have evaluated the old one again since.
    *((event, _report_reload) for event in ("undo_post", "redo_post", "load_post")),
    ("blend_import_post", _upgrade_levels),
    ("save_pre", ids.store_before_saving),
)
