"""What a zone stores. A sphere's or a box's size is its empty's, so that scaling it works."""

from typing import Any

import bpy
from bpy.props import (
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
)
from mathutils import Vector

from blender_addon.audio.library import sound_property
from blender_addon.core.properties.makers import (
    any_number,
    choice,
    count,
    define,
    fraction,
    hidden_text,
    length_in_metres,
    on_change,
    switch,
)
from blender_addon.core.scene import world_matrix
from blender_addon.core.ui.base import setting_changed
from engine_runtime.audio.reverb import PRESETS
from engine_runtime.level.audio import Interior, Reverb

from .sounds import gain

SHAPES = (
    ("SPHERE", "Sphere", "Round a point", "SPHERE", 0),
    ("BOX", "Box", "Inside a box, which may be turned", "CUBE", 1),
    ("CURVE", "Curve", "Along a curve, such as a river or a road", "CURVE_PATH", 2),
    ("MESH", "Mesh", "Inside a closed mesh", "MESH_ICOSPHERE", 3),
)
DEFAULT_WIDTH, DEFAULT_FADE = 12.0, 4.0
_DISPLAYS = {"SPHERE": "SPHERE", "BOX": "CUBE", "CURVE": "PLAIN_AXES", "MESH": "PLAIN_AXES"}
NO_REVERB = "NONE"
REVERBS = (
    (NO_REVERB, "None", ""),
    *((key.upper(), it.label, f"Dies away in {it.seconds:g} s") for key, it in PRESETS.items()),
)
_SMALLEST = 1e-4


def shape_of(obj: bpy.types.Object) -> str:
    return obj.type if obj.type in ("CURVE", "MESH") else obj.fieldwalk_zone.shape


def half_size(obj: bpy.types.Object) -> Vector:
    """In the world, along the object's own axes."""
    matrix = world_matrix(obj)
    return Vector([abs(scale) * obj.empty_display_size for scale in matrix.to_scale()])


def set_half_size(obj: bpy.types.Object, wanted: Vector) -> None:
    for axis, now in enumerate(half_size(obj)):
        per_scale = now / abs(obj.scale[axis]) if now else obj.empty_display_size
        obj.scale[axis] = max(wanted[axis], _SMALLEST) / per_scale


def _shape_changed(settings: Any, _context: bpy.types.Context) -> None:
    obj = settings.id_data
    obj.empty_display_type = _DISPLAYS[settings.shape]
    if settings.shape == "SPHERE":
        settings.radius = settings.radius  # Evens the scale.
    elif settings.shape in ("CURVE", "MESH"):
        obj.scale = (1, 1, 1)
    setting_changed()


@on_change(setting_changed)
class ZoneProperties(bpy.types.PropertyGroup):
    sound: sound_property(description="The bed that loops inside the zone")
    shape: EnumProperty(name="Shape", items=SHAPES, update=_shape_changed, options=set())
    radius: any_number(
        "Radius",
        "Where the sound is at half its level",
        min=0,
        subtype="DISTANCE",
        get=lambda settings: max(half_size(settings.id_data)),
        set=lambda settings, value: set_half_size(settings.id_data, Vector.Fill(3, value)),
    )
    size: define(
        FloatVectorProperty,
        "Size",
        "The box's whole length along each of its axes",
        min=0,
        subtype="XYZ_LENGTH",
        precision=3,
        get=lambda settings: half_size(settings.id_data) * 2,
        set=lambda settings, value: set_half_size(settings.id_data, Vector(value) / 2),
    )
    curve: define(
        PointerProperty,
        "Along",
        "The curve, road or river that the zone follows",
        type=bpy.types.Object,
        poll=lambda _settings, obj: obj.type == "CURVE",
    )
    mesh: define(
        PointerProperty,
        "Inside",
        "The closed mesh whose shape the zone has. It stays a prop, unless disabled in renders",
        type=bpy.types.Object,
        poll=lambda _settings, obj: obj.type == "MESH",
    )
    width: length_in_metres("Width", "From one side of the zone to the other", DEFAULT_WIDTH)
    on_ground: switch(
        "At Ear Height",
        "Follow the ground or the water, whatever the curve's own height",
        default=True,
    )
    fade: length_in_metres(
        "Fade", "How far the fade reaches to each side of the boundary", DEFAULT_FADE
    )
    gain: gain("Gain", "How loud the bed is. At zero the zone still quietens its neighbours")
    priority: count(
        "Priority",
        "Above zero it is an interior: it replaces zones of a lower priority, and shuts out sounds",
        0,
        min=0,
        soft_max=5,
    )
    outside: fraction(
        "Outside", "How loud all that is outside is heard in here, muffled", Interior.outside
    )
    reverb: choice("Reverb", "The echo of footsteps and one-shots in here", REVERBS)
    reverb_amount: fraction("Amount", "How loud the echo is", Reverb.amount)
    order: IntProperty(options={"HIDDEN"})  # An imported zone's place, since the first wins a tie.
    extra: hidden_text()
