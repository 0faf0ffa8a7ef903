"""The panel for light and haze."""

import bpy

from blender_addon.core.ui.base import SidebarPanel

from .properties import PANEL, lighting_of
from .skies import is_unchosen
from .worlds import sky_gradient


class FIELDWALK_PT_sky(SidebarPanel):
    bl_label = PANEL
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 35
    needs_level = False

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), lighting_of(context.scene)
        layout.prop(settings, "source")
        if gradient := sky_gradient(context.scene.world):
            layout.prop(gradient.elements[-1], "color", text="Zenith")
            layout.prop(gradient.elements[0], "color", text="Horizon")
        elif is_unchosen(context.scene.world) and not any(it.users for it in bpy.data.lights):
            layout.label(text="Fieldwalk's sun and sky, until you", icon="WORLD")
            layout.label(text="add a lamp or change the World", icon="BLANK1")
        else:
            layout.label(text="The sky is the scene's World", icon="WORLD")
        layout.prop(settings, "enabled")
        column = layout.column()
        column.active = settings.enabled
        column.prop(settings, "distance")
        row = column.row(heading="Colour")
        row.prop(settings, "use_color", text="")
        swatch = row.row()
        swatch.active = settings.use_color
        swatch.prop(settings, "color", text="")
