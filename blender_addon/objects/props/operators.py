"""Drop to Ground, and Repeat along Curve."""

import math

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from mathutils import Matrix, Vector

from blender_addon.core.curves import curve_from_splines
from blender_addon.core.scene import GENERATED, new_object, select_only, world_matrix
from blender_addon.core.space import Space, blender_directions
from blender_addon.core.ui.base import LevelOperator
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.ground.current import current_ground
from blender_addon.ground.placing import CurveArguments, given, has_ground
from blender_addon.ground.properties.roads import road_of
from blender_addon.models.choice import selected_models, source_named
from blender_addon.models.level_collision import scene_traversal
from blender_addon.models.scene.poses import pose_of
from blender_addon.models.scene.shapes import IDENTITY
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError
from engine_runtime.records import Floats, Point3

from .conversion.repeats import COLLECTION
from .floors import Floors
from .grounding import ground_level
from .properties import REPEAT, REPEAT_MODES


class FIELDWALK_OT_drop_to_ground(LevelOperator):
    """Move the selected objects up or down onto the floor or the ground under them"""

    bl_idname = "fieldwalk.drop_to_ground"
    bl_label = "Drop to Ground"
    makes_level = False

    contact: EnumProperty(
        name="Contact",
        items=(
            ("BASE", "Lowest Point", "Put the object's lowest point at the ground's height"),
            ("ORIGIN", "Origin", "Put the object's origin on the ground, as for a tree with roots"),
        ),
    )
    onto: EnumProperty(
        name="Onto",
        items=(
            ("SOLIDS", "Anything Solid", "A floor, a table or the terrain, whichever is first"),
            ("TERRAIN", "Terrain", "The terrain, whatever stands on it"),
        ),
    )
    offset: FloatProperty(name="Offset", description="Below zero sinks it in", subtype="DISTANCE")
    align: BoolProperty(name="Align to Slope", description="Tilt it to the ground's normal")
    stay: BoolProperty(
        name="Stay on Ground",
        description="Keep it on the ground when it is moved or the terrain changes",
    )

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return super().unavailable(context) or ("" if _movable(context) else "Select an object")

    def run(self, context: bpy.types.Context) -> None:
        scene, objects = context.scene, _movable(context)
        ground, space = current_ground(scene), Space.of(scene)
        with scene_traversal(scene, evaluated_depsgraph(scene)) as traversal:
            depths = [
                _depth(traversal, obj, self.align) if self.contact == "BASE" else 0
                for obj in objects
            ]
        floors = Floors(scene, objects) if self.onto == "SOLIDS" else None
        for obj, depth in zip(objects, depths, strict=True):
            matrix = world_matrix(obj).copy()
            terrain = ground_level(ground, space, np.array(matrix.translation))
            level, normal = terrain, ground.normal(*space.ground_point(matrix.translation))
            base = matrix.translation - Vector((0, 0, depth))
            if floors and (hit := floors.under(space.point(base))):
                level, normal = space.units(hit.point[1]), hit.normal
            elif floors and not floors.has_ground:
                self.report({"WARNING"}, f"{obj.name} has nothing solid under it, and was left")
                continue
            if self.align:
                matrix = _aligned(matrix, normal)
                depth /= matrix.col[2].xyz.normalized().z or 1
            matrix[2][3] = level + depth + self.offset
            if self.align or obj.parent:
                obj.matrix_world = matrix
            else:
                obj.location.z = matrix[2][3] - obj.delta_location.z
            settings = obj.fieldwalk_prop
            if (self.stay and has_ground(scene)) or settings.on_ground:
                settings.ground_offset, settings.on_ground = matrix[2][3] - terrain, True


def _movable(context: bpy.types.Context) -> list[bpy.types.Object]:
    """A child goes with its parent."""
    selected = set(context.view_layer.objects.selected)
    return [
        obj
        for obj in selected
        if obj.is_editable and obj.fieldwalk.role != GENERATED and obj.parent not in selected
    ]


def _depth(traversal: Traversal, obj: bpy.types.Object, upright: bool) -> float:
    """How far the object reaches below its origin: as it stands, or along its own Z."""
    matrix, pose = world_matrix(obj), IDENTITY.copy()
    pose[:3, :3] = (
        Matrix.Diagonal(matrix.col[2].xyz.length * Vector((1, 1, 1)))
        if upright
        else matrix.to_3x3()
    )
    shape = traversal.whole(obj, pose=pose)
    return -float(shape.bounds[0][2]) if shape else 0.0


def _aligned(matrix: Matrix, normal: Point3) -> Matrix:
    tilt = matrix.col[2].xyz.rotation_difference(Vector(blender_directions(normal)))
    turned = (tilt.to_matrix() @ matrix.to_3x3()).to_4x4()
    turned.translation = matrix.translation
    return turned


class FIELDWALK_OT_add_repeat(CurveArguments, LevelOperator):
    """Repeat the selected mesh along the selected curve or road, or along a new curve"""

    bl_idname = "fieldwalk.add_repeat"
    bl_label = "Repeat along Curve"

    name: StringProperty(name="Name", default="Repeat", options={"HIDDEN", "SKIP_SAVE"})
    model: StringProperty(description="An object or a collection", options={"HIDDEN", "SKIP_SAVE"})
    curve: StringProperty(description="A curve or a road", options={"HIDDEN", "SKIP_SAVE"})
    mode: EnumProperty(name="Mode", items=REPEAT_MODES)
    spacing: FloatProperty(
        name="Spacing",
        description="Zero suits the model: its length end to end, and 10 m or more between posts",
        min=0,
        subtype="DISTANCE",
        options={"SKIP_SAVE"},
    )
    side_offset: FloatProperty(name="Side Offset", subtype="DISTANCE", options={"SKIP_SAVE"})
    both_sides: BoolProperty(name="Both Sides", options={"SKIP_SAVE"})
    rotation: FloatProperty(name="Rotation", subtype="ANGLE", options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        scene, space = context.scene, Space.of(context.scene)
        source = (
            source_named(self.model) if self.model else next(iter(selected_models(context)), None)
        )
        low, high = _bounds(scene, source)
        is_along_y = self.mode == "SPANS" and high[1] - low[1] > high[0] - low[0]
        turn = given(self, "rotation", -math.pi / 2 if is_along_y else 0)
        reaches = [x * math.cos(turn) - y * math.sin(turn) for x, y, _ in (low, high)]
        start, end = min(reaches), max(reaches)
        curve = self._curve(context)
        if curve and curve.is_editable and not curve.fieldwalk.role:
            obj, curve.fieldwalk.role = curve, REPEAT
        else:
            data = None if curve else curve_from_splines(self.name, [self.spline(scene)], space)
            obj = new_object(scene, self.name, REPEAT, collection=COLLECTION, data=data)
            obj.fieldwalk_repeat.along = curve
        obj.show_in_front = True
        is_road = curve is not None and curve.fieldwalk.role == "road"
        beside = road_of(curve).width / 2 + space.units(0.8) if curve and is_road else 0
        settings, length = obj.fieldwalk_repeat, end - start
        suited = length if self.mode == "SPANS" and length else max(2 * length, space.units(10))
        settings.mode, settings.spacing = self.mode, self.spacing or suited
        settings.side_offset = given(self, "side_offset", beside)
        settings.both_sides, settings.rotation = self.both_sides, self.rotation
        if source:
            settings.model.choose(source)
            settings.pivot = -start / length if length else 0.5
        select_only(context, obj)

    def _curve(self, context: bpy.types.Context) -> bpy.types.Object | None:
        if not self.curve:
            selected = () if self.points else context.view_layer.objects.selected
            return next((obj for obj in selected if obj.type == "CURVE"), None)
        curve = context.scene.objects.get(self.curve)
        if not curve or curve.type != "CURVE":
            raise InputError(self.curve, "The scene has no such curve", "Check the spelling")
        return curve


def _bounds(scene: bpy.types.Scene, source: bpy.types.ID | None) -> tuple[Floats, Floats]:
    with scene_traversal(scene, evaluated_depsgraph(scene)) as traversal:
        pose = pose_of(source) if isinstance(source, bpy.types.Object) else IDENTITY
        shape = traversal.whole(source, pose=pose) if source else None
        return shape.bounds if shape else (np.zeros(3), np.zeros(3))
