"""The panel for light and haze."""

import bpy

from blender_addon.core.ui.base import BUILD, SidebarPanel
from blender_addon.core.ui.widgets import draw_note, draw_optional

from .properties import PANEL, lighting_of
from .skies import is_unchosen
from .worlds import sky_gradient


class FIELDWALK_PT_sky(SidebarPanel):
    bl_label = PANEL
    bl_parent_id = BUILD
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 35

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), lighting_of(context.scene)
        layout.prop(settings, "source")
        if gradient := sky_gradient(context.scene.world):
            layout.prop(gradient.elements[-1], "color", text="Zenith")
            layout.prop(gradient.elements[0], "color", text="Horizon")
        elif is_unchosen(context.scene.world) and not any(it.users for it in bpy.data.lights):
            draw_note(layout, "Fieldwalk's sun and sky, until you add a lamp or a World", "WORLD")
        else:
            layout.label(text="The sky is the scene's World", icon="WORLD")
        layout.prop(settings, "enabled")
        if settings.enabled:
            layout.prop(settings, "distance")
            draw_optional(layout, settings, "color", heading="Colour")
