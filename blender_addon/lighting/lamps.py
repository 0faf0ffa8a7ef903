"""Blender's lights as the level's lamps, and back."""

import math

import bpy
import numpy as np
from mathutils import Matrix, Vector

from blender_addon.core.space import Space, blender_directions, directions, tidy
from engine_runtime.colour import hex_to_linear, linear_to_hex
from engine_runtime.level.lighting import Lamp, Sun
from engine_runtime.records import Floats, Point3

_DOWN, _ABOVE = (0.0, -1.0, 0.0), (0.0, 40.0, 0.0)
_USUAL_SUN_ANGLE = tidy(bpy.types.SunLight.bl_rna.properties["angle"].default)


def lamp_of(identifier: str, light: bpy.types.Light, matrix: Floats, space: Space) -> Lamp:
    kind, placing = light.type.lower(), Matrix(matrix.tolist())
    colour = np.array(light.color) * (light.temperature_color if light.use_temperature else 1)
    peak = max(1, *colour)
    strength = light.energy * 2**light.exposure * peak
    strength *= 1 if light.normalize else light.area(matrix_world=placing)
    fields: dict[str, object] = {}
    if kind != "point":
        fields["direction"] = _unit(-placing.col[2].xyz)
    if kind == "sun":
        fields["angle"] = None if (angle := tidy(light.angle)) == _USUAL_SUN_ANGLE else angle
    else:
        strength *= space.metres_per_unit**2  # Blender's light fades over units, not metres.
        fields["range"] = space.metres(light.cutoff_distance) if light.use_custom_distance else None
    if kind in ("point", "spot"):
        fields["radius"] = space.metres(light.shadow_soft_size) or None
    if kind == "spot":
        width = (placing.col[0].length + placing.col[1].length) / 2 / (placing.col[2].length or 1)
        cone = 2 * math.atan(math.tan(min(light.spot_size, math.pi - 1e-6) / 2) * width)
        fields |= {"angle": round(cone, 5), "blend": tidy(light.spot_blend)}
    if kind == "area":
        sides = light.size, light.size if light.shape in ("SQUARE", "DISK") else light.size_y
        size = tuple(space.metres(it * placing.col[n].length) for n, it in enumerate(sides))
        fields |= {"size": size, "across": _unit(placing.col[0].xyz), "angle": tidy(light.spread)}
        fields["round"] = light.shape in ("DISK", "ELLIPSE") or None
    return Lamp(
        id=identifier,
        type=kind,
        position=space.point(placing.translation),
        color=linear_to_hex(colour / peak),
        strength=float(f"{strength:.6g}"),
        shadows=light.use_shadow,
        **fields,  # type: ignore[arg-type]
    )


def as_sun(lamp: Lamp) -> Sun:
    return Sun(
        direction=lamp.direction or _DOWN,
        color=lamp.color,
        strength=lamp.strength,
        shadows=lamp.shadows,
        angle=lamp.angle,
    )


def as_lamp(sun: Sun) -> Lamp:
    fields = {name: getattr(sun, name) for name in ("direction", "color", "strength", "shadows")}
    return Lamp(id="", type="sun", position=_ABOVE, angle=sun.angle, **fields)


def light_of(lamp: Lamp, name: str, space: Space) -> bpy.types.Light:
    light = bpy.data.lights.new(name, lamp.type.upper())
    light.color, light.use_shadow = hex_to_linear(lamp.color), lamp.shadows
    light.energy = lamp.strength / (1 if lamp.type == "sun" else space.metres_per_unit**2)
    if lamp.range is not None:
        light.use_custom_distance, light.cutoff_distance = True, space.units(lamp.range)
    if lamp.type in ("point", "spot"):
        light.shadow_soft_size = space.units(lamp.radius or 0)
    if lamp.type == "spot" and lamp.blend is not None:
        light.spot_blend = lamp.blend
    if lamp.type == "area":
        light.shape = "ELLIPSE" if lamp.round else "RECTANGLE"
        light.size, light.size_y = map(space.units, lamp.size or (1, 1))
    if lamp.angle is not None and lamp.type != "point":
        name = {"sun": "angle", "spot": "spot_size", "area": "spread"}[lamp.type]
        setattr(light, name, lamp.angle)
    return light


def place(obj: bpy.types.Object, lamp: Lamp, space: Space) -> None:
    aim = Vector(blender_directions(lamp.direction or _DOWN))
    turn = aim.to_track_quat("-Z", "Y")
    if lamp.across:
        x, y, _ = turn.inverted() @ Vector(blender_directions(lamp.across))
        turn @= Matrix.Rotation(math.atan2(y, x), 3, "Z").to_quaternion()
    obj.location, obj.rotation_euler = space.location(lamp.position), turn.to_euler()


def _unit(vector: Vector) -> Point3:
    x, y, z = (round(it, 5) + 0.0 for it in directions(vector.normalized()).tolist())
    return x, y, z
