"""What becomes of the active object's material, and the level's settings for baking."""

import bpy

from blender_addon.core.ui.base import SidebarPanel
from blender_addon.models.properties import active_block, settings_of

from .properties import PANEL, level_materials_of


class FIELDWALK_PT_materials(SidebarPanel):
    bl_label = PANEL
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 36

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), level_materials_of(context.scene)
        layout.prop(settings, "bake")
        column = layout.column()
        column.active = settings.bake
        column.prop(settings, "density")
        column.prop(settings, "largest")
        if not (block := active_block(context)):
            return
        column.separator()
        column.label(text=block.name, icon="MESH_DATA", translate=False)
        column.prop(settings_of(context.scene, block), "density")
        slots = context.view_layer.objects.active.material_slots
        for material in dict.fromkeys(slot.material for slot in slots if slot.material):
            column.prop(material.fieldwalk_material, "bake", text=f"Bake {material.name}")
