"""Authoring collision: its operators, its list of boxes, and the boxes drawn in the viewport."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import bpy
import bmesh
import numpy as np
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty, IntProperty
from mathutils import Matrix, Vector

from blender_addon.core.conversion import whole_reading
from blender_addon.core.scene import world_matrix
from blender_addon.core.ui.overlay_shapes import draw_polylines
from blender_addon.models.level_collision import collides_by_meshes
from blender_addon.models.panels import ModelOperator
from blender_addon.models.properties import (
    COLLISION_MODES,
    MESH_MODES,
    CollisionBox,
    ModelSettings,
    active_block,
    editable_settings,
    instanced_collection,
    model_block,
    settings_of,
)
from blender_addon.models.selection import chosen_models
from engine_runtime.errors import InputError
from engine_runtime.records import Floats

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_EDGE_WALK = [0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4]
_BOX, _ACTIVE, _BOUND = (0.2, 0.9, 0.45, 0.9), (0.85, 1.0, 0.6, 1.0), (0.2, 0.9, 0.45, 0.35)


def model_to_world(obj: bpy.types.Object, block: bpy.types.ID) -> Matrix:
    if block.id_type == "COLLECTION" and not instanced_collection(obj):
        return Matrix.Translation(block.instance_offset)
    return world_matrix(obj)


def box_matrix(box: CollisionBox) -> Matrix:
    """From a unit cube to the model's space."""
    return Matrix.LocRotScale(box.center, Matrix.Rotation(box.rotation, 3, "Z"), box.size)


def rough_bounds(block: bpy.types.ID, obj: bpy.types.Object | None) -> Floats:
    """The least and the greatest corner, from the objects' own bounding boxes."""
    if block.id_type == "COLLECTION":
        members, to_model = block.all_objects, Matrix.Translation(-block.instance_offset)
    else:
        users = (user for user in (obj, *bpy.data.objects) if user and model_block(user) == block)
        obj = next(users)
        members = [obj, *(obj.children_recursive if obj == block else ())]
        to_model = world_matrix(obj).inverted_safe()
    corners = [
        to_model @ world_matrix(member) @ Vector(corner)
        for member in members
        if member.data
        for corner in member.bound_box
    ]
    return _extent(np.array(corners or _CORNERS))


def _extent(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)])


class FIELDWALK_OT_set_collision(ModelOperator):
    """Set how the selected objects' models collide"""

    bl_idname = "fieldwalk.set_collision"
    bl_label = "Set Collision"
    needs_level = False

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
    needs_level = False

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
        return _extent(np.array(chosen))


class FIELDWALK_OT_remove_collision_box(ModelOperator):
    """Remove the active collision box"""

    bl_idname = "fieldwalk.remove_collision_box"
    bl_label = "Remove Collision Box"
    needs_level = False

    index: IntProperty(default=-1, options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        settings = self.settings(context)
        settings.boxes.remove(settings.active_box if self.index < 0 else self.index)
        settings.active_box = max(0, min(settings.active_box, len(settings.boxes) - 1))


class FIELDWALK_UL_boxes(bpy.types.UIList):
    def draw_item(
        self,
        _context: Any,
        layout: Any,
        _data: Any,
        item: Any,
        _icon: int,
        _active: Any,
        _name: str,
    ) -> None:
        layout.label(text="{:.3g} × {:.3g} × {:.3g}".format(*item.size), icon="CUBE")


def draw_box_list(layout: bpy.types.UILayout, settings: ModelSettings) -> None:
    row = layout.row()
    row.template_list("FIELDWALK_UL_boxes", "", settings, "boxes", settings, "active_box", rows=2)
    buttons = row.column(align=True)
    buttons.operator(FIELDWALK_OT_add_collision_box.bl_idname, text="", icon="ADD")
    buttons.operator(FIELDWALK_OT_remove_collision_box.bl_idname, text="", icon="REMOVE")
    if settings.active_box < len(settings.boxes):
        for name in ("center", "size", "rotation"):
            layout.prop(settings.boxes[settings.active_box], name)


def draw_boxes(context: bpy.types.Context) -> None:
    """The active model's boxes and, in a level that collides by boxes, their upright bounds."""
    obj, block = context.object, active_block(context)
    if block is None or not obj.select_get():
        return
    settings = settings_of(context.scene, block)
    if block.id_type == "COLLECTION" and not settings.is_whole:
        return
    by_meshes = collides_by_meshes(context.scene)
    if by_meshes and settings.collision in MESH_MODES:
        return
    for number, matrix in enumerate(_cubes(settings, block, obj)):
        placed = np.array(model_to_world(obj, block) @ matrix)
        corners = _CORNERS @ placed[:3, :3].T + placed[:3, 3]
        low, high = _extent(corners)
        if not by_meshes:
            upright = _CORNERS * (high - low) + (low + high) / 2
            draw_polylines([upright[_EDGE_WALK]], _BOUND, width=1)
        if by_meshes or settings.collision == "BOXES":
            draw_polylines(
                [corners[_EDGE_WALK]], _ACTIVE if number == settings.active_box else _BOX
            )


def _cubes(settings: Any, block: bpy.types.ID, obj: bpy.types.Object) -> Iterator[Matrix]:
    if settings.collision == "BOXES":
        yield from map(box_matrix, settings.boxes)
    elif settings.collision != "NONE" and not obj.fieldwalk.role and obj != block:
        low, high = rough_bounds(block, obj)
        yield Matrix.LocRotScale((low + high) / 2, None, high - low)
