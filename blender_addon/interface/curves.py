"""Fieldwalk's curves and their points, light with a dark rim, so that they show on any ground."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from blender_addon.core.curves import (
    control_points,
    curve_polylines,
    curve_splines,
    selected_points,
)
from blender_addon.core.finite import check_object
from blender_addon.core.space import Space
from blender_addon.core.ui.overlay_shapes import (
    draw_lines,
    draw_points,
    draw_polylines,
    line_batch,
    nearer,
    segments,
)
from blender_addon.core.watching import Edit, PerFile, edit_count, edited_objects
from engine_runtime.authoring.limits import check_splines
from engine_runtime.errors import InputError
from engine_runtime.records import Floats

_RIM, _PLAIN, _SELECTED = (0.02, 0.02, 0.02, 0.8), (1.0, 1.0, 1.0, 1.0), (1.0, 0.55, 0.1, 1.0)

_ends = PerFile[int, Floats]()  # By session_uid.
_batches = PerFile[tuple[int, int], dict[bool, Any]]()  # Of a scene and an edit, by selection.


def draw_curves(context: bpy.types.Context) -> None:
    key = context.scene.session_uid, edit_count()
    if key not in _batches:
        _batches.clear()
        _batches[key] = _new_batches(context.scene)
    with nearer(1.02):
        for is_selected, batch in _batches[key].items():
            if is_selected:
                draw_lines(batch, _RIM, width=3.5, hidden=1)
                draw_lines(batch, _SELECTED, width=2, hidden=1)
            else:  # Blender's own black line is its rim.
                draw_lines(batch, (*_PLAIN[:3], 0.35), width=1, hidden=0)
    for obj in context.objects_in_mode if context.mode == "EDIT_CURVE" else ():
        if obj.fieldwalk.role:
            _draw_control_points(obj)


def note_edits(_scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    for obj in edited_objects(edits) if _ends else ():
        _ends.pop(obj.session_uid, None)


def forget() -> None:
    _ends.clear()


def _new_batches(scene: bpy.types.Scene) -> dict[bool, Any]:
    groups: dict[bool, list[Floats]] = {False: [], True: []}
    for obj in bpy.context.view_layer.objects if bpy.data.curves else ():
        if obj.type == "CURVE" and obj.fieldwalk.role and obj.visible_get():
            groups[obj.select_get() or obj.mode == "EDIT"].append(_ends_of(obj, Space.of(scene)))
    return {key: line_batch(np.concatenate(it)) for key, it in groups.items() if any(map(len, it))}


def _ends_of(obj: bpy.types.Object, space: Space) -> Floats:
    if obj.session_uid not in _ends:
        try:
            check_object(obj)
            check_splines(curve_splines(obj, space))
            lines = curve_polylines(obj, space)
        except InputError:  # Problems names it.
            lines = []
        _ends[obj.session_uid] = segments(map(space.locations, lines))
    return _ends[obj.session_uid]


def _draw_control_points(obj: bpy.types.Object) -> None:
    def placed(points: list[Any], *names: str) -> Floats:
        found = [obj.matrix_world @ getattr(it, name).xyz for it in points for name in names]
        return np.reshape(found, (-1, len(names), 3))

    for spline in obj.data.splines:
        chosen = selected_points(spline)
        if spline.type == "BEZIER":
            handles = placed(chosen, "handle_left", "co", "handle_right")
            draw_polylines(handles, _RIM, width=2.5, hidden=1)
            draw_polylines(handles, _PLAIN, width=1, hidden=1)
            for colour, size in ((_RIM, 8), (_PLAIN, 5)):
                draw_points(handles[:, ::2], colour, size)
        every = placed(list(control_points(spline)), "co")
        draw_points(every, _RIM, 12)
        draw_points(every, _PLAIN, 8)
        draw_points(placed(chosen, "co"), _SELECTED, 8)
