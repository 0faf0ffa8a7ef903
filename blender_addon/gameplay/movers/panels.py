"""The panel of an object that has keyframes."""

import bpy

from blender_addon.audio.library import draw_sound
from blender_addon.core.scene import holder_of
from blender_addon.core.ui.base import SelectionPanel
from blender_addon.core.ui.widgets import draw_optional
from blender_addon.models.mover_settings import STILL, mover_of
from blender_addon.models.scene.keyframes import frame_range


class FIELDWALK_PT_mover(SelectionPanel):
    bl_label = "Mover"
    bl_order = SelectionPanel.bl_order - 1  # Before the long panel of its model.

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = context.object
        is_plain = obj and obj.type != "CAMERA" and not holder_of(obj)
        return bool(is_plain and super().poll(context) and _keyed(context))

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), mover_of(keyed := _keyed(context))
        if keyed != context.object:
            layout.label(text=f'It moves with "{keyed.name}"', icon="LINKED", translate=False)
        layout.prop(settings, "start")
        if settings.start == STILL:
            return
        if name := {"INTERACT": "label", "VOLUME": "volume"}.get(settings.start):
            layout.prop(settings, name)
        layout.prop(settings, "leader")
        if not (settings.leader and settings.start == "LOOP"):
            layout.prop(settings, "bounce" if settings.start == "LOOP" else "once")
            draw_optional(layout, settings, "wait")
        layout.label(text="Sound")
        draw_sound(layout, settings, "sound")


def _keyed(context: bpy.types.Context) -> bpy.types.Object:
    """The active object or its nearest ancestor that has keyframes, as a door's hinge has."""
    obj = context.object
    while obj and not frame_range(obj, context.scene):
        obj = obj.parent
    return obj
