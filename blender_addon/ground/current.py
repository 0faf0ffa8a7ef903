"""The ground as it is now, kept up to date while the designer works."""

import time
from collections.abc import Callable
from typing import Any

import bpy

from blender_addon.core.scene import is_readable_level
from blender_addon.core.ui.base import redraw_viewports
from blender_addon.core.visibility import evaluated_depsgraph
from engine_runtime.authoring.compiler import Landscape
from engine_runtime.ground.ground import Ground

from .objects import GROUND
from .preview import Preview, remove_previews
from .relief import show_while_edited
from .tracker import ROLES, Tracker

# Each is called with the scene after its ground has changed and been drawn again. When they
# are slow, as in a scene with very many objects, they wait for the end of a drag.
on_ground_change: list[Callable[[bpy.types.Scene], None]] = []

_trackers: dict[int, Tracker] = {}
_previews: dict[int, Preview] = {}
_untold: set[int] = set()
_telling_seconds: dict[int, float] = {}
_QUICK = 0.005


def current_ground(scene: bpy.types.Scene) -> Ground:
    """Cheap, and the same object for as long as nothing has changed."""
    return current_landscape(scene).ground


def current_landscape(scene: bpy.types.Scene) -> Landscape:
    evaluated_depsgraph(scene)  # Has Blender report what a script has just changed.
    return tracker_of(scene).update(scene)


def tracker_of(scene: bpy.types.Scene) -> Tracker:
    return _trackers.get(scene.session_uid) or _trackers.setdefault(scene.session_uid, Tracker())


def preview_of(scene: bpy.types.Scene) -> Preview:
    return _previews.get(scene.session_uid) or _previews.setdefault(scene.session_uid, Preview())


def refresh(scene: bpy.types.Scene, *, is_dragging: bool = False) -> None:
    """Bring the preview meshes up to date. A timer calls this; a script without a window may."""
    uid = scene.session_uid
    if preview_of(scene).show(scene, current_landscape(scene)):
        _untold.add(uid)
        redraw_viewports()
    if uid in _untold and not (is_dragging and _telling_seconds.get(uid, 0) > _QUICK):
        _untold.discard(uid)
        start = time.perf_counter()
        for listener in on_ground_change:
            listener(scene)
        _telling_seconds[uid] = time.perf_counter() - start


def settings_changed(group: bpy.types.PropertyGroup, _context: Any = None) -> None:
    owner = group.id_data
    if isinstance(owner, bpy.types.Scene):
        tracker_of(owner).note_settings()
    else:
        owner.update_tag(refresh={"OBJECT"})
        for tracker in _trackers.values():
            tracker.note_object(owner)
    schedule()


def note_updates(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if not is_readable_level(scene):
        return
    tracker, preview = tracker_of(scene), preview_of(scene)
    for update in depsgraph.updates:
        block = update.id.original
        preview.paths.note(block)
        if isinstance(block, bpy.types.Object):
            has_moved = update.is_updated_transform or update.is_updated_geometry
            if has_moved or block.mode == "SCULPT" or _is_new(tracker, block):
                tracker.note_object(block)
        elif isinstance(block, bpy.types.Collection):
            tracker.note_collection(block)
        elif isinstance(block, bpy.types.Scene):
            tracker.note_collection(block.collection)
        elif block == scene.fieldwalk_terrain.heightmap:
            tracker.note_relief()
    if tracker.is_stale or not preview.is_showing(scene, tracker.landscape):
        schedule()


def after_undo(*_: Any) -> None:
    for tracker in _trackers.values():
        tracker.forget_objects()
    for preview in _previews.values():
        preview.forget_objects()
    schedule()


def after_loading(*_: Any) -> None:
    stop()
    schedule()


def before_rendering(scene: bpy.types.Scene, *_: Any) -> None:
    """Without a window no timer runs, and the preview is not in the file."""
    if bpy.app.background and is_readable_level(scene):
        refresh(scene)


def schedule() -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(_refresh_shown):
        bpy.app.timers.register(_refresh_shown)


def stop() -> None:
    if bpy.app.timers.is_registered(_refresh_shown):
        bpy.app.timers.unregister(_refresh_shown)
    if _previews:
        remove_previews()
    _trackers.clear()
    _previews.clear()
    _untold.clear()


def _refresh_shown() -> float | None:
    windows = bpy.context.window_manager.windows
    running = [operator.bl_idname for window in windows for operator in window.modal_operators]
    if bpy.app.is_job_running("RENDER") or any(name.startswith("SCULPT_OT") for name in running):
        return 0.1
    scenes = set(filter(is_readable_level, (window.scene for window in windows)))
    for scene in scenes:
        refresh(scene, is_dragging=any(name.startswith("TRANSFORM_OT") for name in running))
        for obj in tracker_of(scene).objects(GROUND):
            show_while_edited(obj)
    return 0.02 if any(scene.session_uid in _untold for scene in scenes) else None


def _is_new(tracker: Tracker, obj: bpy.types.Object) -> bool:
    """Whether it has joined, left, or been given its id."""
    item = tracker.items.get(obj.session_uid)
    has_other_id = getattr(item, "id", obj.fieldwalk.id) != obj.fieldwalk.id
    return has_other_id or (obj.fieldwalk.role in ROLES) != (obj.session_uid in tracker.members)
