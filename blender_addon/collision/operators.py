"""Operators that say what a model or a level collides by."""

import bpy
import bmesh
import numpy as np
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty

from blender_addon.core.conversion import read_scene, whole_reading
from blender_addon.core.scene import DATA_VERSION, is_version_1, world_matrix
from blender_addon.core.ui.base import LevelOperator
from blender_addon.models.level_collision import collides_by_meshes, level_collision_of
from blender_addon.models.operators import ModelOperator
from blender_addon.models.properties import COLLISION_MODES, editable_settings
from blender_addon.models.selection import chosen_models
from engine_runtime.errors import InputError
from engine_runtime.records import Floats

from .boxes import bounds_of, model_to_world, rough_bounds


class FIELDWALK_OT_set_collision(ModelOperator):
    """Set how the selected objects' models collide"""

    bl_idname = "fieldwalk.set_collision"
    bl_label = "Set Collision"
    makes_level = False

    mode: EnumProperty(name="Collision", items=COLLISION_MODES)

    def run(self, context: bpy.types.Context) -> None:
        with whole_reading(context.scene) as reading:
            models = chosen_models(context, reading, self.model)
        for block in {shape.block for shapes in models.values() for shape in shapes}:
            editable_settings(context.scene, block).collision = self.mode


class FIELDWALK_OT_add_collision_box(ModelOperator):
    """Add a collision box to the model. In Edit Mode, it fits the selected vertices"""

    bl_idname = "fieldwalk.add_collision_box"
    bl_label = "Add Collision Box"
    makes_level = False

    center: FloatVectorProperty(name="Center", subtype="TRANSLATION", options={"SKIP_SAVE"})
    size: FloatVectorProperty(name="Size", min=0, subtype="XYZ_LENGTH", options={"SKIP_SAVE"})
    rotation: FloatProperty(name="Rotation", subtype="ANGLE", options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        if not self.properties.is_property_set("size"):
            low, high = self._fitted(context)
            self.center, self.size = (low + high) / 2, high - low
        settings = self.settings(context)
        box = settings.boxes.add()
        box.center, box.size, box.rotation = self.center, self.size, self.rotation
        settings.collision, settings.active_box = "BOXES", len(settings.boxes) - 1

    def _fitted(self, context: bpy.types.Context) -> Floats:
        obj, block = context.object, self.block(context)
        if context.mode != "EDIT_MESH" or self.model:
            return rough_bounds(block, obj)
        to_model = model_to_world(obj, block).inverted_safe() @ world_matrix(obj)
        vertices = bmesh.from_edit_mesh(obj.data).verts
        if not (chosen := [to_model @ vertex.co for vertex in vertices if vertex.select]):
            raise InputError(obj.name, "No vertex is selected", "Select those that the box holds")
        return bounds_of(np.array(chosen))


class FIELDWALK_OT_remove_collision_box(ModelOperator):
    """Remove the active collision box"""

    bl_idname = "fieldwalk.remove_collision_box"
    bl_label = "Remove Collision Box"
    makes_level = False

    index: IntProperty(default=-1, options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        settings = self.settings(context)
        settings.boxes.remove(settings.active_box if self.index < 0 else self.index)
        settings.active_box = max(0, min(settings.active_box, len(settings.boxes) - 1))


class FIELDWALK_OT_use_mesh_collision(LevelOperator):
    """Collide with the models' own surfaces in place of boxes. Boxes that you chose are kept"""

    bl_idname = "fieldwalk.use_mesh_collision"
    bl_label = "Collide with Meshes"
    makes_level = False

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "The level collides with meshes already" * collides_by_meshes(context.scene)

    def run(self, context: bpy.types.Context) -> None:
        level_collision_of(context.scene).kind = "MESHES"
        if is_version_1(context.scene):
            context.scene.fieldwalk.data_version = DATA_VERSION


class FIELDWALK_OT_find_collision(ModelOperator):
    """Work out what is solid now. Play, Check and Export do that too"""

    bl_idname = "fieldwalk.find_collision"
    bl_label = "Find What Is Solid"
    bl_options = {"INTERNAL"}
    makes_level = False

    def run(self, context: bpy.types.Context) -> None:
        read_scene(context.scene)
