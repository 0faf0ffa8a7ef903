"""The level's settings for baking materials."""

import bpy

from blender_addon.core.ui.base import OPTIMISE, SidebarPanel
from blender_addon.core.ui.widgets import draw_properties

from .properties import PANEL, level_materials_of


class FIELDWALK_PT_materials(SidebarPanel):
    bl_label = PANEL
    bl_parent_id = OPTIMISE
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), level_materials_of(context.scene)
        layout.prop(settings, "bake")
        if settings.bake:
            draw_properties(layout, settings, "density", "largest")
