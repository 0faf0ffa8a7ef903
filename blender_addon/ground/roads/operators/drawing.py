"""Draw Road: a click on the ground for each point."""

import math

import bpy
from bpy import props

from blender_addon.core.curves import add_spline, smooth_spline
from blender_addon.core.scene import select_only
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.core.ui.pointing import is_navigation, region_under
from blender_addon.ground.current import remember_joins
from blender_addon.ground.placing import ground_under_pointer
from blender_addon.ground.properties.roads import PRESET_ITEMS
from engine_runtime.records import Point3

from .adding import as_shore, new_road, paint_with_layer

_HINT = "Click: add a point    Backspace: remove it    Enter or right click: finish    Esc: cancel"
_CLOSEST = 0.5


class FIELDWALK_OT_draw_road(LevelOperator):
    """Click on the ground for each point of a new road"""

    bl_idname = "fieldwalk.draw_road"
    bl_label = "Draw Road"
    bl_options = {"UNDO"}

    preset: props.EnumProperty(name="Preset", items=PRESET_ITEMS)

    def run(self, _context: bpy.types.Context) -> None:
        self.report({"WARNING"}, "Drawing needs a viewport. Scripts use fieldwalk.add_road")

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        self.adopt(context.scene)
        self._points: list[Point3] = []
        self._name = ""
        context.workspace.status_text_set(_HINT)
        context.window.cursor_modal_set("CROSSHAIR")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        key = event.type if event.value == "PRESS" else ""
        if key in ("RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE") and len(self._points) > 1:
            self._show(context, self._points)
            self._leave(context)
            paint_with_layer(context.scene, context.scene.objects[self._name], self.preset)
            remember_joins(context.scene)
            return {"FINISHED"}
        if key in ("ESC", "RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE") or not context.area:
            self.cancel(context)
            return {"CANCELLED"}
        if is_navigation(event):
            return {"PASS_THROUGH"}
        if key == "BACK_SPACE":
            del self._points[-1:]
        if key in ("LEFTMOUSE", "BACK_SPACE") or event.type == "MOUSEMOVE":
            pointed = self._pointed(context, event)
            if key == "LEFTMOUSE":
                self._points += pointed
            self._show(context, self._points if key == "LEFTMOUSE" else self._points + pointed)
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._show(context, [])
        self._leave(context)

    def _pointed(self, context: bpy.types.Context, event: bpy.types.Event) -> list[Point3]:
        """The ground under the pointer, unless that is where the last point is."""
        under = region_under(context.area, event, through_panels=True)
        point = under and ground_under_pointer(context.scene, *under)
        if point and all(math.dist(point, last) > _CLOSEST for last in self._points[-1:]):
            return [point]
        return []

    def _show(self, context: bpy.types.Context, points: list[Point3]) -> None:
        obj = context.scene.objects.get(self._name)
        if len(points) < 2:
            if obj:
                bpy.data.batch_remove([obj, obj.data])
            self._name = ""
        elif obj:
            obj.data.splines.clear()
            spline = smooth_spline(points)
            spline = as_shore(spline) if self.preset == "LAKE" else spline
            add_spline(obj.data, spline, Space.of(context.scene))
        else:
            obj = new_road(context.scene, self.preset, "", smooth_spline(points))
            select_only(context, obj)
            self._name = obj.name

    def _leave(self, context: bpy.types.Context) -> None:
        if context.window:
            context.workspace.status_text_set(None)
            context.window.cursor_modal_restore()
