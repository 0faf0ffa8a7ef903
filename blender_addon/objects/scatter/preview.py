"""Keeps the picture of the own-rule scatters up to date with the edits and with the view."""

import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import bpy

from blender_addon.core.scene import GENERATED, is_readable_level, objects_with_role
from blender_addon.core.ui.base import eye_in, redraw_viewports
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.core.watching import Edit, PerScene, Timer, shown_levels
from blender_addon.ground.current import current_ground, current_layers
from engine_runtime.records import Point3

from .planting import Planting
from .properties import ROLE

_SLICE, _LOOK_EVERY = 0.04, 0.25  # In seconds.
_SHOWN_SLICES = {4**power for power in range(8)}  # Ever rarer, since a redraw may be slow.
_PATIENCE = 3  # A site that is slow to read waits for a pause of this many times as long.
_TILES_TO_SAVE = 150
_IN_A_RENDER = 30  # Times as many as in a viewport.
_DRAGS = ("TRANSFORM_OT", "PAINT_OT", "SCULPT_OT", "FIELDWALK_OT_draw_road")
_PLAY = "FIELDWALK_OT_play"


@dataclass
class _Followed:
    planting: Planting = field(default_factory=Planting)
    eye: Point3 = (math.inf,) * 3
    is_unfinished: bool = True
    edited_at: float = 0
    slices: int = 0  # Since the last change.
    roster: tuple[Any, ...] = ()
    layers: object = ()


_followed = PerScene(_Followed)


def planting_of(scene: bpy.types.Scene) -> Planting:
    return _followed.of(scene).planting


def up_to_date(scene: bpy.types.Scene) -> Planting:
    evaluated_depsgraph(scene)
    planting = planting_of(scene)
    planting.has_stale_site |= bpy.app.background  # Without a window no edit is noted.
    planting.read(scene)
    if not (planting.is_shown or bpy.app.background):
        timer.start()
    return planting


def refresh(
    scene: bpy.types.Scene,
    eye: Point3 | None = None,
    *,
    most: int | None = None,
    generosity: float = 1,
) -> None:
    """At once, placing at `most` so many tiles. A script without a window may call this."""
    eye, planting = eye or eye_in(scene), up_to_date(scene)
    deque(islice(planting.steps(eye, generosity), most), 0)
    planting.show(scene, eye)


def note_edits(scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    if not is_readable_level(scene) or bpy.app.background:
        return
    followed = _followed.of(scene)
    for block, kind, *_ in edits:
        role = block.fieldwalk.role if kind == "OBJECT" else None
        if role == ROLE or (kind in ("SCENE", "COLLECTION") and _roster(scene) != followed.roster):
            followed.planting.has_stale_rules = True
            timer.start()
        is_surrounding = role not in (None, ROLE, GENERATED) or kind in ("COLLECTION", "IMAGE")
        if is_surrounding and not block.is_runtime_data:
            note_surroundings(scene)


def note_surroundings(scene: bpy.types.Scene) -> None:
    followed = _followed.of(scene)
    followed.planting.has_stale_site, followed.edited_at = True, time.monotonic()
    if followed.planting.owners:
        timer.start()


def after_reloading() -> None:
    for followed in _followed.values():
        followed.planting.has_stale_site = followed.planting.has_stale_rules = True
    timer.start()


def before_saving(*_: Any) -> None:
    """So that a file saved by a script opens, and renders, with its scatter."""
    for scene in filter(is_readable_level, bpy.data.scenes):
        refresh(scene, most=_TILES_TO_SAVE)


def before_rendering(scene: bpy.types.Scene, *_: Any) -> None:
    if bpy.app.background and is_readable_level(scene):
        refresh(scene, generosity=_IN_A_RENDER)


def _work() -> float | None:
    windows = bpy.context.window_manager.windows
    running = [operator.bl_idname for window in windows for operator in window.modal_operators]
    if bpy.app.is_job_running("RENDER") or any(it.startswith(_PLAY) for it in running):
        return 0.5
    scenes, is_dragging = shown_levels(), any(it.startswith(_DRAGS) for it in running)
    for scene in scenes:
        _advance(scene, _followed.of(scene), is_dragging=is_dragging)
    shown = [_followed.of(scene) for scene in scenes]
    if any(it.is_unfinished for it in shown):
        return 0.01
    return _LOOK_EVERY if any(it.planting.owners for it in shown) else None


def _advance(scene: bpy.types.Scene, followed: _Followed, *, is_dragging: bool) -> None:
    planting, eye, now = followed.planting, eye_in(scene), time.monotonic()
    if followed.layers != current_layers(scene):
        followed.layers, planting.has_stale_site = current_layers(scene), True
    is_calm = not is_dragging and now - followed.edited_at > _PATIENCE * planting.reading_seconds
    is_stale = planting.has_stale_rules or (planting.has_stale_site and is_calm)
    step = (
        3 + 0.1 * abs(eye[1] - current_ground(scene).height(eye[0], eye[2]))
        if planting.owners
        else math.inf
    )
    has_moved = math.dist(eye, followed.eye) > step
    is_behind = followed.is_unfinished or not planting.is_shown or planting.has_new_levels
    if not (is_stale or has_moved or is_behind):
        return
    planting.read(scene, may_read_site=is_calm)
    followed.eye, followed.roster, deadline = eye, _roster(scene), time.monotonic() + _SLICE
    followed.is_unfinished = any(time.monotonic() > deadline for _ in planting.steps(eye))
    followed.slices = 1 if is_stale or has_moved else followed.slices + 1
    if not followed.is_unfinished or followed.slices in _SHOWN_SLICES:
        planting.show(scene, eye)
        redraw_viewports()
    was_stale = planting.has_stale_site, planting.has_stale_rules
    evaluated_depsgraph(scene)  # Its own changes are reported now, and are no news.
    planting.has_stale_site, planting.has_stale_rules = was_stale


timer = Timer(_work)


def _roster(scene: bpy.types.Scene) -> tuple[Any, ...]:
    """Changes when a scatter is deleted or hidden, which Blender does not name."""
    states = (
        (it.session_uid, it.visible_get(), it.hide_render) for it in objects_with_role(scene, ROLE)
    )
    return scene.unit_settings.scale_length, *states
