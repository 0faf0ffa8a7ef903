"""A tool that works under the pointer until the designer leaves it."""

from collections.abc import Sequence
from typing import Any

import bpy

from engine_runtime.errors import InputError

_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD", "TIMER")
_ENDS = ("ESC", "RET", "NUMPAD_ENTER", "RIGHTMOUSE")


class PointerTool:
    """A mix-in for an operator. Each click or stroke that changes something is one undo step."""

    hint = ""
    is_held = False  # The left button.
    _turns = 0  # How many tools have been started. Each takes the place of the one before.

    def point(
        self,
        context: bpy.types.Context,
        event: bpy.types.Event,
        region: bpy.types.Region,
        pointer: Sequence[float],
    ) -> bool:
        """True if it has changed something."""
        raise NotImplementedError

    def leave(self) -> None:
        pass

    def invoke(self: Any, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        PointerTool._turns += 1
        self._has_changed, self._turn = False, PointerTool._turns
        context.workspace.status_text_set(self.hint)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self._turn != PointerTool._turns:
            return {"CANCELLED", "PASS_THROUGH"}
        is_ended = event.type in _ENDS and event.value == "PRESS"
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self.is_held = False
        if self._has_changed and (is_ended or not self.is_held):
            self._has_changed = False
            bpy.ops.ed.undo_push(message=self.bl_label)
        if is_ended or not context.area or not self.poll(context):
            return self._end(context)
        under = region_under(context.area, event)
        if not under or is_navigation(event) or (event.type == "Z" and (event.ctrl or event.oskey)):
            return {"PASS_THROUGH"}
        self.is_held |= event.type == "LEFTMOUSE" and event.value in ("PRESS", "DOUBLE_CLICK")
        try:
            self._has_changed |= self.point(context, event, *under)
        except InputError as error:
            self.report({"ERROR"}, str(error))
            return self._end(context)
        context.area.tag_redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self.leave()
        if context.workspace:
            context.workspace.status_text_set(None)
        if context.area:
            context.area.tag_redraw()

    def _end(self, context: bpy.types.Context) -> set[str]:
        self.cancel(context)
        return {"CANCELLED"}  # Its strokes have their own undo steps, and none can be redone.


def is_navigation(event: bpy.types.Event) -> bool:
    return bool(event.type.startswith(_NAVIGATION) or event.alt)


def region_under(
    area: bpy.types.Area, event: bpy.types.Event, *, through_panels: bool = False
) -> tuple[bpy.types.Region, tuple[int, int]] | None:
    """The view that the pointer is in, and where. None where a sidebar or a header takes it."""
    for region in sorted(area.regions, key=lambda it: (it.type == "WINDOW") != through_panels):
        x, y = event.mouse_x - region.x, event.mouse_y - region.y
        if 0 <= x < region.width and 0 <= y < region.height:
            return (region, (x, y)) if region.type == "WINDOW" else None
    return None
