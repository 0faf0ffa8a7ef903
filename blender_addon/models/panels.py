"""The active object's model in the sidebar."""

from typing import Any

import bpy

from blender_addon.core.ui.base import SelectionPanel, SidebarPanel

from .materials.properties import PANEL, level_materials_of, material_settings_of
from .operators import FIELDWALK_OT_edit_linked_model, FIELDWALK_OT_group_model
from .properties import (
    active_block,
    is_locked,
    settings_of,
)


class ModelSubpanel(SidebarPanel):
    bl_parent_id = "FIELDWALK_PT_model"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        block = active_block(context)
        return block is not None and not _is_many_models(context.scene, block)

    def model_layout(self, context: bpy.types.Context) -> tuple[bpy.types.UILayout, Any]:
        return self.settings_layout(), settings_of(context.scene, active_block(context))


def _is_many_models(scene: bpy.types.Scene, block: bpy.types.ID) -> bool:
    return block.id_type == "COLLECTION" and not settings_of(scene, block).is_whole


class FIELDWALK_PT_model(SelectionPanel):
    bl_label = "Model"
    bl_order = SelectionPanel.bl_order + 1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and active_block(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        layout, block = self.settings_layout(), active_block(context)
        assert block is not None
        settings, is_collection = settings_of(context.scene, block), block.id_type == "COLLECTION"
        icon = "OUTLINER_COLLECTION" if is_collection else "MESH_DATA"
        layout.label(text=block.name, icon=icon, translate=False)
        if is_locked(settings.id_data):
            layout.operator(FIELDWALK_OT_edit_linked_model.bl_idname, icon="LINKED")
        if is_collection:
            layout.prop(settings, "is_whole")
        elif block.id_type == "OBJECT":
            layout.label(text="As a species or a repeat", icon="INFO")
        if _is_many_models(context.scene, block):
            layout.label(text="For each mesh in it:")
            layout.operator_menu_enum("fieldwalk.set_collision", "mode", icon="CUBE")
            layout.operator("fieldwalk.generate_lods", icon="MOD_DECIM")
        else:
            layout.prop(settings, "id", placeholder="Automatic")


class FIELDWALK_PT_model_materials(ModelSubpanel):
    bl_label = PANEL
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and level_materials_of(context.scene).bake

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.model_layout(context)
        layout.prop(settings, "density")
        slots = context.view_layer.objects.active.material_slots
        for material in dict.fromkeys(slot.material for slot in slots if slot.material):
            layout.prop(material_settings_of(material), "bake", text=f"Bake {material.name}")


class FIELDWALK_PT_collection_model(bpy.types.Panel):
    bl_label = "Fieldwalk"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "collection"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return SidebarPanel.poll(context) and context.collection != context.scene.collection

    def draw(self, context: bpy.types.Context) -> None:
        is_whole = settings_of(context.scene, context.collection).is_whole
        button = self.layout.operator(
            FIELDWALK_OT_group_model.bl_idname,
            text="One Model",
            icon="CHECKBOX_HLT" if is_whole else "CHECKBOX_DEHLT",
            depress=is_whole,
        )
        button.collection, button.whole = context.collection.name_full, not is_whole
