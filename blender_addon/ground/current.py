"""The ground as it is now, kept up to date while the designer works."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy

from blender_addon.core.feature import features
from blender_addon.core.scene import is_readable_level
from blender_addon.core.space import Space
from blender_addon.core.ui.base import redraw_viewports, setting_changed
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.core.watching import Edit, PerScene, Timer, shown_levels
from engine_runtime.authoring.compiler import Landscape
from engine_runtime.ground.ground import Ground
from engine_runtime.level.layers import GroundLayer

from .joining import keep_joins
from .objects import GROUND
from .preview import Preview, remove_previews
from .relief import show_while_edited
from .shading.dressing import Dresser, remove_unworn
from .shading.reading import Shading, read_layers
from .tracker import ROLES, Tracker

_QUICK = 0.005
_DRAGS = ("TRANSFORM_OT", "PAINT_OT", "FIELDWALK_OT_draw_road")


@dataclass
class _Followed:
    tracker: Tracker = field(default_factory=Tracker)
    preview: Preview = field(default_factory=Preview)
    dresser: Dresser = field(default_factory=Dresser)
    is_undressed: bool = True  # Its materials may be out of date.
    is_untold: bool = False  # The features have not heard of the latest change.
    telling_seconds: float = 0


_followed = PerScene(_Followed)


def current_ground(scene: bpy.types.Scene) -> Ground:
    """Cheap, and the same object for as long as nothing has changed."""
    return current_landscape(scene).ground


def current_landscape(scene: bpy.types.Scene) -> Landscape:
    evaluated_depsgraph(scene)  # Has Blender report what a script has just changed.
    return tracker_of(scene).update(scene)


def current_layers(scene: bpy.types.Scene) -> tuple[GroundLayer, ...]:
    """As the preview last read them."""
    return _followed.of(scene).dresser.shading.layers


def tracker_of(scene: bpy.types.Scene) -> Tracker:
    return _followed.of(scene).tracker


def preview_of(scene: bpy.types.Scene) -> Preview:
    return _followed.of(scene).preview


def refresh(scene: bpy.types.Scene, *, is_dragging: bool = False) -> None:
    """Bring the preview meshes up to date. A timer calls this; a script without a window may."""
    followed = _followed.of(scene)
    followed.tracker.is_dragging = is_dragging
    if followed.preview.show(scene, current_landscape(scene), is_dragging=is_dragging):
        followed.is_untold = followed.is_undressed = True
        redraw_viewports()
    if not is_dragging:
        _dress(scene, followed)
    if followed.is_untold and not (is_dragging and followed.telling_seconds > _QUICK):
        followed.is_untold, start = False, time.perf_counter()
        for feature in features:
            if feature.on_ground_change:
                feature.on_ground_change(scene)
        followed.telling_seconds = time.perf_counter() - start


def remember_joins(scene: bpy.types.Scene) -> None:
    """The one thing that the ground writes to what was authored, as the end of an edit."""
    (tracker := tracker_of(scene)).is_dragging = False
    landscape = current_landscape(scene)
    for obj in keep_joins(tracker.listed(), landscape, Space.of(scene)):
        tracker.note_object(obj)


def _dress(scene: bpy.types.Scene, followed: _Followed) -> None:
    dresser, world = followed.dresser, followed.preview.world
    if followed.is_undressed:
        dresser.shading = Shading()
        read_layers(scene, world.level.environment.terrain, dresser.shading)
    followed.is_undressed |= dresser.bake()
    while bpy.app.background and dresser.is_baking:
        time.sleep(0.02)
        followed.is_undressed |= dresser.bake()
    if followed.is_undressed:
        followed.preview.dress(scene, dresser.materials(scene, world))
        followed.is_undressed = False
        remove_unworn()
        redraw_viewports()


def layers_changed(group: bpy.types.PropertyGroup, _context: Any = None) -> None:
    _followed.of(group.id_data).is_undressed = True
    setting_changed()
    timer.start()


def settings_changed(group: bpy.types.PropertyGroup, _context: Any = None) -> None:
    owner = group.id_data
    if isinstance(owner, bpy.types.Scene):
        tracker_of(owner).note_settings()
    else:
        owner.update_tag(refresh={"OBJECT"})
        for followed in _followed.values():
            followed.tracker.note_object(owner)
    timer.start()


def note_edits(scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    if not is_readable_level(scene):
        return
    followed, tracker, preview = _followed.of(scene), tracker_of(scene), preview_of(scene)
    for block, kind, is_moved, is_reshaped in edits:
        preview.paths.note(block)
        if kind == "OBJECT":
            if is_moved or is_reshaped or block.mode == "SCULPT" or _is_new(tracker, block):
                tracker.note_object(block)
        elif kind == "COLLECTION":
            tracker.note_collection(block)
        elif kind == "SCENE":
            tracker.note_collection(block.collection)
        elif block == scene.fieldwalk_terrain.heightmap:
            tracker.note_relief()
        # The shader shows a brush stroke by itself. The rest waits for the end of painting.
        is_stroke = kind == "IMAGE" and bpy.context.mode == "PAINT_TEXTURE"
        is_own = not (block.is_runtime_data or block.is_embedded_data or is_stroke)
        if kind in ("MATERIAL", "NODETREE", "IMAGE") and is_own:
            followed.is_undressed |= bool(followed.dresser.shading.layers)
        if kind == "MATERIAL" and not block.is_runtime_data:
            tracker.note_materials()
    if (
        tracker.is_stale
        or followed.is_undressed
        or not preview.is_showing(scene, tracker.landscape)
    ):
        timer.start()


def after_reloading() -> None:
    for followed in _followed.values():
        followed.tracker.forget_objects()
        followed.preview.forget_objects()
        followed.is_undressed = True
    timer.start()


def before_rendering(scene: bpy.types.Scene, *_: Any) -> None:
    """Without a window no timer runs, and the preview is not in the file."""
    if bpy.app.background and is_readable_level(scene):
        refresh(scene)


def stop() -> None:
    if _followed:
        remove_previews()
        remove_unworn()
    for followed in _followed.values():
        followed.dresser.stop()
    _followed.clear()


def _refresh_shown() -> float | None:
    windows = bpy.context.window_manager.windows
    running = [operator.bl_idname for window in windows for operator in window.modal_operators]
    if bpy.app.is_job_running("RENDER") or any(name.startswith("SCULPT_OT") for name in running):
        return 0.1
    for scene in (scenes := shown_levels()):
        if not (is_dragging := any(name.startswith(_DRAGS) for name in running)):
            remember_joins(scene)
        refresh(scene, is_dragging=is_dragging)
        for obj in tracker_of(scene).objects(GROUND):
            show_while_edited(obj)
    shown = list(map(_followed.of, scenes))
    if any(it.is_untold or it.is_undressed or it.dresser.is_baking for it in shown):
        return 0.02
    if any(it.preview.eye for it in shown):
        _view_timer.start()
    return None


def _watch_view() -> float | None:
    large = [scene for scene in shown_levels() if preview_of(scene).eye]
    if any(preview_of(scene).has_view_moved(scene) for scene in large):
        timer.start()
    return 0.3 if large else None


timer, _view_timer = Timer(_refresh_shown), Timer(_watch_view, 0.3)


def _is_new(tracker: Tracker, obj: bpy.types.Object) -> bool:
    """Whether it has joined, left, or been given its id."""
    item = tracker.items.get(obj.session_uid)
    has_other_id = getattr(item, "id", obj.fieldwalk.id) != obj.fieldwalk.id
    return has_other_id or (obj.fieldwalk.role in ROLES) != (obj.session_uid in tracker.members)
