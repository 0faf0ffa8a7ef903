"""What operators on a model share, and making a collection one model."""

import bpy
from bpy.props import BoolProperty, StringProperty

from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from engine_runtime.errors import InputError

from .choice import source_named
from .properties import ModelProperties, active_block, editable_settings, is_locked, model_block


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

    def settings(self, context: bpy.types.Context) -> ModelProperties:
        return editable_settings(context.scene, self.block(context))


class FIELDWALK_OT_edit_linked_model(ModelOperator):
    """Give this linked model settings of its own in this level. The library is not changed"""

    bl_idname = "fieldwalk.edit_linked_model"
    bl_label = "Edit in This Level"
    makes_level = False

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
