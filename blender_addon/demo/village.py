"""The houses, the inn and its door, the tunnel's mouths, and all their lamps."""

import math

import bpy
from mathutils import Vector

from blender_addon.audio.library import ready_sound
from blender_addon.core.scene import new_object, select_only
from blender_addon.core.space import Space
from blender_addon.ground.current import current_landscape
from blender_addon.models.mover_settings import mover_of
from engine_runtime.colour import hex_to_linear
from engine_runtime.records import Point2, Point3

from . import buildings, inn
from .layout import INN, LANE_Y, SQUARE, curve_points

# The mesh, where it stands, and the way that its door faces, in degrees from south.
_HOUSES = (
    ("Cottage", (14, -33), 85),
    ("Town House", (34, -33), -95),
    ("Town House", (17, -16.5), 176),
    ("Cottage", (38, -20), 180),
    ("Cottage", (18, 0.5), 4),
    ("Town House", (20, 14), 92),
    ("Town House", (39, 8.5), 0),
    ("Cottage", (37.5, 21), -88),
    ("Cottage", (19, 28), 95),
    ("Town House", (38, 34), -85),
)
_LAMP_POSTS = (
    (-65, LANE_Y + 2.6),
    (-25.5, LANE_Y + 2.7),
    (-2, LANE_Y - 2),
    (12, -5.2),
    (41.5, -11.5),
)
_FENCES = (((-39, LANE_Y - 2.6), (-26, LANE_Y - 2.6)), ((-2, LANE_Y + 3.6), (10, -5.3)))
_FLAME = "#ffb866"


def build_kit() -> None:
    """One hidden object for each model that is used more than once."""
    scene, operators = bpy.context.scene, bpy.ops.fieldwalk
    for mesh in (
        buildings.cottage("Cottage", 7.5, 3.2, "#efe2c4", "#a8482f"),
        buildings.cottage("Town House", 6.4, 5.4, "#e8c98f", "#4f6070"),
        buildings.fence(),
        buildings.lamp(),
    ):
        new_object(scene, f"{mesh.name} Model", "", collection="Kit", data=mesh)
    _light(bpy.data.objects["Lamp Model"], "Lamp Flame", (0, 0, 2.85), 70, collection="Kit")
    for house, width in (("Cottage", 7.5), ("Town House", 6.4)):
        operators.add_collision_box(model=f"{house} Model", center=(0, 0, 2), size=(width, 5, 6))
        operators.generate_lods(model=f"{house} Model", ratios="0.45, 0.2", distances="60, 120")
    operators.add_collision_box(model="Lamp Model", center=(0, 0, 1.5), size=(0.2, 0.2, 3.5))
    operators.set_collision(model="Fence Model", mode="BOUNDS")
    bpy.data.collections["Kit"].hide_render = True


def level_plots() -> None:
    for index, (_, spot, _) in enumerate(_HOUSES, 1):
        bpy.ops.fieldwalk.add_pad(name=f"Plot {index}", location=(*spot, 0), radius=5.5, falloff=4)


def build_village() -> None:
    operators, meshes = bpy.ops.fieldwalk, bpy.data.meshes
    for model, spot, degrees in _HOUSES:
        place(meshes[model], spot, degrees)
    place(buildings.well(), (SQUARE[0] - 0.5, SQUARE[1] + 5.5), 70)
    operators.set_collision(mode="BOUNDS")
    for post in _LAMP_POSTS:
        _light(place(meshes["Lamp"], post, 0), "Lamp Flame", (0, 0, 2.85), 70)
    lamps = {"curve": "Village Street", "spacing": 24, "side_offset": 3.3}
    operators.add_repeat(name="Street Lamps", model="Lamp Model", **lamps)
    for ends in _FENCES:
        line = {"points": curve_points(ends), "smooth": False}
        operators.add_repeat(name="Fence", model="Fence Model", mode="SPANS", **line)


def build_inn() -> None:
    house = place(inn.inn(), INN, -90)
    hinge = (-inn.DOOR_WIDTH / 2, 0.2 - inn.DEPTH / 2, inn.FLOOR)
    door = new_object(bpy.context.scene, "Door", "", collection="Village", data=inn.door())
    door.parent, door.location = house, hinge
    for frame, degrees in ((20, 100), (1, 0)):
        door.rotation_euler.z = math.radians(degrees)
        door.keyframe_insert("rotation_euler", index=2, frame=frame)
    mover = mover_of(door)
    mover.start, mover.label, mover.sound = "INTERACT", "Use the door", ready_sound("door")
    for name, spot, shift, watts, has_shadows in (
        ("Candles", inn.CHANDELIER, (0, 0, -0.45), 150, True),
        ("Firelight", inn.HEARTH, (-0.55, 0, 0.2), 60, True),
        ("Bar Light", inn.BAR_LANTERN, (0, 0, -0.2), 25, False),
        ("Porch Light", inn.PORCH_LANTERN, (0, -0.3, -0.15), 30, False),
    ):
        lamp = _light(house, name, Vector(spot) + Vector(shift), watts)
        lamp.use_shadow = has_shadows


def build_portals() -> None:
    (tunnel,) = current_landscape(bpy.context.scene).tunnels
    height = tunnel.settings.tunnel_height
    mesh = buildings.portal(tunnel.settings.width / 2 + 0.4, height)
    for end, degrees in ((0, -90), (-1, 90)):
        portal = new_object(bpy.context.scene, "Portal", "", collection="Village", data=mesh)
        portal.location = Space().location(tunnel.deck[end])
        portal.rotation_euler.z = math.radians(degrees)
        _light(portal, "Tunnel Light", (0, 1, height - 1.1), 40)


def place(mesh: bpy.types.Mesh, spot: Point2, degrees: float) -> bpy.types.Object:
    prop = new_object(bpy.context.scene, mesh.name, "", collection="Village", data=mesh)
    prop.location, prop.rotation_euler.z = (*spot, 0), math.radians(degrees)
    select_only(bpy.context, prop)
    bpy.ops.fieldwalk.drop_to_ground(onto="TERRAIN", contact="ORIGIN", stay=True)
    return prop


def _light(
    parent: bpy.types.Object, name: str, location: Point3, watts: float, collection: str = "Lamps"
) -> bpy.types.Light:
    lamp = bpy.data.lights.new(name, "POINT")
    lamp.color, lamp.energy, lamp.shadow_soft_size = hex_to_linear(_FLAME), watts, 0.1
    lamp.use_shadow = False
    obj = new_object(bpy.context.scene, name, "", collection=collection, data=lamp)
    obj.parent, obj.location = parent, location
    return lamp
