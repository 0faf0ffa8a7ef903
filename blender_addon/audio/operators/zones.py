"""Adding zones and speakers, and fitting a zone to the selection."""

import math
from typing import Any

import bpy
import numpy as np
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from mathutils import Matrix, Vector, geometry

from blender_addon.audio import speakers, zones
from blender_addon.audio.library import find_sound
from blender_addon.audio.properties.zones import (
    DEFAULT_FADE,
    DEFAULT_WIDTH,
    REVERBS,
    SHAPES,
    set_half_size,
    shape_of,
)
from blender_addon.core.curves import curve_from_splines, curve_polylines, smooth_spline
from blender_addon.core.scene import new_object, role_of, select_only
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.placing import CurveArguments, above_ground, given
from engine_runtime.errors import InputError
from engine_runtime.records import Floats

from .sounds import sound_argument

INDOOR_FADE = 0.4
_FRESH = {"SKIP_SAVE"}


def _length(name: str, description: str, metres: float) -> Any:
    options = {"default": metres, "min": 0, "subtype": "DISTANCE", "options": _FRESH}
    return FloatProperty(name=name, description=description, **options)


class _AddOperator(LevelOperator):
    name: StringProperty(name="Name", options=_FRESH)
    sound: sound_argument()
    gain: FloatProperty(name="Gain", default=1, min=0, soft_max=1, subtype="FACTOR", options=_FRESH)
    location: FloatVectorProperty(
        name="Location",
        description="The 3D cursor if not given",
        subtype="TRANSLATION",
        options=_FRESH,
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        """At the 3D cursor, but not under the ground."""
        space = Space.of(context.scene)
        point = above_ground(context.scene, space.point(context.scene.cursor.location))
        given(self, "location", space.location(point))
        return self.execute(context)

    def fill_in(self, context: bpy.types.Context, *lengths: str) -> None:
        """Give what was left out its default, in the scene's units."""
        per_metre = Space.of(context.scene).units(1)
        for name in lengths:
            given(self, name, (np.array(getattr(self, name)) * per_metre).tolist())
        given(self, "location", context.scene.cursor.location)


class FIELDWALK_OT_add_zone(CurveArguments, _AddOperator):
    """Add an ambience zone, inside which a sound loops"""

    bl_idname = "fieldwalk.add_zone"
    bl_label = "Add Ambience Zone"

    shape: EnumProperty(name="Shape", items=SHAPES)
    radius: _length("Radius", "A sphere's radius", 12)
    size: FloatVectorProperty(
        name="Size", default=(24, 24, 16), min=0, subtype="XYZ_LENGTH", options=_FRESH
    )
    rotation: FloatVectorProperty(name="Rotation", subtype="EULER", options=_FRESH)
    curve: StringProperty(
        name="Along",
        description="The curve to follow. If not given, the selected one or else a new one",
        options=_FRESH,
    )
    mesh: StringProperty(
        name="Inside",
        description="The closed mesh whose shape it has. If not given, the selected one",
        options=_FRESH,
    )
    priority: IntProperty(
        name="Priority", description="Above zero it is an interior", min=0, options=_FRESH
    )
    reverb: EnumProperty(name="Reverb", items=REVERBS, options=_FRESH)
    width: _length("Width", "From one side of a curve's zone to the other", DEFAULT_WIDTH)
    fade: _length("Fade", "How far the fade reaches to each side of the boundary", DEFAULT_FADE)

    def run(self, context: bpy.types.Context) -> None:
        if self.priority or self.shape == "MESH":
            given(self, "fade", Space.of(context.scene).units(INDOOR_FADE))
        self.fill_in(context, "radius", "size", "width", "fade")
        mesh = self._mesh(context) if self.shape == "MESH" else None
        followed = self._followed(context) if self.shape == "CURVE" and not self.points else None
        sound = find_sound(self.sound)
        space, data, location = Space.of(context.scene), None, self.location
        if mesh:
            location = mesh.matrix_world.translation
        elif followed:
            location = middle_of(followed)
        elif self.shape == "CURVE":
            bend = smooth_spline([(-20, 0, 0), (0, 0, -6), (20, 0, 0)])
            spline = self.spline(context.scene) if self.points else bend
            data = curve_from_splines(self.name or "Zone", [spline], space)
            location = (0, 0, 0) if self.points else location
        obj = add_zone(context.scene, self.name or "Zone", self.shape, data, location)
        settings = obj.fieldwalk_zone
        settings.sound, settings.gain, settings.fade = sound, self.gain, self.fade
        settings.priority, settings.reverb, settings.mesh = self.priority, self.reverb, mesh
        if sound and sound.is_editable:
            sound.fieldwalk_sound.loop = True
        if self.shape == "SPHERE":
            settings.radius = self.radius
        elif self.shape == "BOX":
            settings.size, obj.rotation_euler = self.size, self.rotation
        elif self.shape == "CURVE":
            settings.curve, settings.width = followed, self.width
        select_only(context, obj)

    def _mesh(self, context: bpy.types.Context) -> bpy.types.Object:
        obj = context.scene.objects.get(self.mesh) if self.mesh else context.object
        if obj is None or obj.type != "MESH":
            raise InputError(
                self.mesh, "There is no mesh to take the shape of", "Select a closed one"
            )
        return obj

    def _followed(self, context: bpy.types.Context) -> bpy.types.Object | None:
        if self.curve:
            curve = context.scene.objects.get(self.curve)
            if curve is None or curve.type != "CURVE":
                raise InputError(self.curve, "The scene has no such curve", "Check the name")
            return curve
        active = context.object
        is_curve = active and active.type == "CURVE" and role_of(active) != zones.ROLE
        return active if is_curve and active.select_get() else None

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        own = {"SPHERE": ["radius"], "BOX": ["size", "rotation"], "CURVE": ["width"]}
        for name in (
            "shape",
            "sound",
            *own.get(self.shape, ()),
            "fade",
            "priority",
            "reverb",
            "location",
        ):
            self.layout.prop(self, name)


def add_zone(
    scene: bpy.types.Scene, name: str, shape: str, data: Any = None, location: Any = (0, 0, 0)
) -> bpy.types.Object:
    obj = new_object(
        scene, name, zones.ROLE, collection=speakers.COLLECTION, data=data, location=location
    )
    obj.empty_display_size = Space.of(scene).units(1)
    obj.fieldwalk_zone.shape = shape
    return obj


def middle_of(curve: bpy.types.Object) -> Vector:
    """A point of the curve, in Blender's world."""
    lines = [line for line in curve_polylines(curve, Space()) if len(line)]
    return Vector(Space().location(lines[0][len(lines[0]) // 2])) if lines else curve.location


class FIELDWALK_OT_fit_zone(LevelOperator):
    """Fit the active zone round the other selected objects, or add a zone round the selection"""

    bl_idname = "fieldwalk.fit_zone"
    bl_label = "Fit Zone to Selection"

    shape: EnumProperty(
        name="Shape",
        description="The active zone's own if not given",
        items=SHAPES[:2],
        default="BOX",
        options=_FRESH,
    )
    margin: FloatProperty(
        name="Margin", description="Room left on every side", min=0, subtype="DISTANCE"
    )
    turn: BoolProperty(name="Turn", description="Turn a box if that fits closer", default=True)
    sound: sound_argument()  # Of a new zone.

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        if all(role_of(obj) == zones.ROLE for obj in context.selected_objects):
            return "Select the objects that the zone should hold"
        return super().unavailable(context)

    def run(self, context: bpy.types.Context) -> None:
        points = _corners(context)
        obj = context.object
        if role_of(obj) != zones.ROLE or not obj.select_get() or shape_of(obj) in ("CURVE", "MESH"):
            sound = find_sound(self.sound)
            obj = add_zone(context.scene, "Zone", self.shape)
            obj.fieldwalk_zone.sound = sound
        elif self.properties.is_property_set("shape"):
            obj.fieldwalk_zone.shape = self.shape
        self.shape = shape_of(obj)
        is_box = self.shape == "BOX"
        turn = Matrix.Rotation(_tightest_turn(points) if is_box and self.turn else 0, 3, "Z")
        local = points @ np.array(turn)
        middle, half = (local.max(axis=0) + local.min(axis=0)) / 2, np.ptp(local, axis=0) / 2
        if not is_box:
            half[:] = np.linalg.norm(local - middle, axis=1).max()
        obj.matrix_world = Matrix.LocRotScale(turn @ Vector(middle), turn, None)
        set_half_size(obj, Vector(np.maximum(half + self.margin, Space.of(context.scene).units(1))))
        select_only(context, obj)


def _corners(context: bpy.types.Context) -> Floats:
    """Of the bounds of all that is selected, and of all that it instances."""
    chosen = {obj.session_uid for obj in context.selected_objects if role_of(obj) != zones.ROLE}
    corners = [
        np.array([obj.matrix_world.translation])
        for obj in context.selected_objects
        if obj.session_uid in chosen and obj.type == "EMPTY" and not obj.instance_collection
    ]
    for instance in context.evaluated_depsgraph_get().object_instances:
        owner = instance.parent if instance.is_instance else instance.object
        if owner.original.session_uid in chosen and instance.object.type != "EMPTY":
            matrix = np.array(instance.matrix_world)
            corners.append(np.array(instance.object.bound_box) @ matrix[:3, :3].T + matrix[:3, 3])
    if not corners:
        raise InputError("", "The selection holds nothing visible", "Select other objects")
    return np.concatenate(corners).astype(np.float64)


def _tightest_turn(points: Floats) -> float:
    """None at all, unless it saves a tenth of the area: an upright box is heard exactly."""
    plan = points[:, :2]
    angle = -geometry.box_fit_2d(plan.tolist()) % (math.pi / 2)
    turned = plan @ np.array(Matrix.Rotation(angle, 2))
    return angle if np.ptp(turned, axis=0).prod() < 0.9 * np.ptp(plan, axis=0).prod() else 0.0


class FIELDWALK_OT_add_speaker(_AddOperator):
    """Add a speaker, which loops a sound at a point"""

    bl_idname = "fieldwalk.add_speaker"
    bl_label = "Add Speaker"

    min_distance: _length("Full Within", "Nearer, the sound is at full gain", 1)
    max_distance: _length("Silent Beyond", "Where it falls silent. Zero takes the sound's range", 0)

    def run(self, context: bpy.types.Context) -> None:
        self.fill_in(context, "min_distance")
        sound = find_sound(self.sound)
        data = bpy.data.speakers.new(self.name or "Speaker")
        data.sound, data.volume = sound, self.gain
        if self.max_distance:
            data.distance_reference, data.distance_max = self.min_distance, self.max_distance
        obj = new_object(
            context.scene,
            self.name or "Speaker",
            speakers.ROLE,
            collection=speakers.COLLECTION,
            data=data,
            location=self.location,
        )
        select_only(context, obj)
