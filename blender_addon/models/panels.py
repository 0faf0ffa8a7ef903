"""The active object's model in the sidebar, and what its panels and operators share."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator, SidebarPanel
from engine_runtime.errors import InputError

from .choice import source_named
from .properties import (
    ModelSettings,
    active_block,
    editable_settings,
    is_locked,
    model_block,
    settings_of,
)


class ModelOperator(LevelOperator):
    """Acts on the model that `model` names, or else on the active object's."""

    model: StringProperty(
        name="Model",
        description="An object or a collection. Leave empty for the active object",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return ""

    def block(self, context: bpy.types.Context) -> bpy.types.ID:
        block = model_block(source_named(self.model)) if self.model else active_block(context)
        if block is None:
            raise InputError("", "No model is active", "Select a mesh or a collection instance")
        return block

    def settings(self, context: bpy.types.Context) -> ModelSettings:
        return editable_settings(context.scene, self.block(context))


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


class FIELDWALK_OT_edit_linked_model(ModelOperator):
    """Give this linked model settings of its own in this level. The library is not changed"""

    bl_idname = "fieldwalk.edit_linked_model"
    bl_label = "Edit in This Level"
    needs_level = False

    def run(self, context: bpy.types.Context) -> None:
        self.settings(context)


class FIELDWALK_OT_group_model(LevelOperator):
    """Make a collection one model, with one set of levels and collision boxes"""

    bl_idname = "fieldwalk.group_model"
    bl_label = "Make One Model"

    collection: StringProperty(name="Collection", options={"SKIP_SAVE"})
    whole: BoolProperty(name="One Model", default=True, options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        name = self.collection or context.collection.name
        found = [item for item in bpy.data.collections if name in (item.name, item.name_full)]
        if not found:
            raise InputError(name, "There is no such collection", "Choose one in the Outliner")
        make_whole(context.scene, found[0], whole=self.whole)


def make_whole(scene: bpy.types.Scene, collection: bpy.types.Collection, *, whole: bool) -> None:
    """A collection that stands far from its pivot, and has no instance yet, gets a near one."""
    editable_settings(scene, collection).is_whole = whole
    is_free = not (collection.users_dupli_group or is_locked(collection))
    origins = [world_matrix(obj).translation for obj in collection.all_objects if obj.data]
    if whole and is_free and origins and not any(collection.instance_offset):
        lowest = min(origins, key=lambda origin: origin.z)
        if min(origin.length for origin in origins) > Space.of(scene).units(5):
            collection.instance_offset = lowest


class FIELDWALK_PT_model(SidebarPanel):
    bl_label = "Model"
    bl_order = 6
    needs_level = False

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
