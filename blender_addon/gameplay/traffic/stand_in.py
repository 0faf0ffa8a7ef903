"""The car that is drawn when no model is chosen."""

import colorsys

import bpy

from blender_addon.core.display.modelling import MeshBuilder, paint
from blender_addon.core.space import Space
from engine_runtime.colour import hex_to_srgb

_GOLDEN_TURN = 0.381966
_SHADES = 6  # Each is a material to compile.


def car_mesh(space: Space, colour: str) -> bpy.types.Mesh:
    body, glass = paint(colour, roughness=0.3), paint("#1d2833", roughness=0.15)
    rubber, steel = paint("#17181a", roughness=0.9), paint("#b9bec4", roughness=0.4)
    car = MeshBuilder()
    sill = [(0.8, -2.03, 0.28), (0.88, -1.7, 0.24), (0.88, 1.75, 0.24), (0.8, 2.04, 0.3)]
    waist = [(0.8, -2.08, 0.62), (0.9, -1.7, 0.66), (0.9, 1.75, 0.7), (0.82, 2.08, 0.7)]
    shoulder = [(0.72, -1.98, 0.78), (0.84, -0.95, 0.95), (0.84, 1.55, 0.98), (0.76, 2.0, 0.93)]
    car.hull(body, sill + waist + shoulder)
    car.hull(glass, [(0.8, -0.95, 0.93), (0.8, 1.62, 0.95), (0.65, -0.3, 1.44), (0.65, 1.05, 1.44)])
    car.hull(body, [(0.67, -0.36, 1.42), (0.67, 1.11, 1.42), (0.58, -0.2, 1.5), (0.58, 0.98, 1.5)])
    car.hull(body, [(0.82, 0.3, 0.93), (0.82, 0.44, 0.93), (0.665, 0.3, 1.44), (0.665, 0.44, 1.44)])
    car.box(rubber, (0, -2.07, 0.56), (0.7, 0.04, 0.14))
    for end in (-1, 1):
        car.box(rubber, (0, 2.03 * end, 0.35), (1.64, 0.14, 0.16))
        for side in (-1, 1):
            lamp = paint("#fff3d0" if end < 0 else "#e01818", glow=1.5)
            car.box(lamp, (0.59 * side, 2.05 * end, 0.7 + 0.06 * end), (0.32, 0.08, 0.13))
            car.rod(rubber, (0.8 * side, 1.3 * end, 0.34), 0.34, 0.24, axis="X")
            car.rod(steel, (0.82 * side, 1.3 * end, 0.34), 0.19, 0.22, axis="X")
    return car.stand_in("Car", space)


def shade(colour: str, index: int) -> str:
    """The colour of one of several cars. The first has the one that was chosen."""
    hue, light, saturation = colorsys.rgb_to_hls(*hex_to_srgb(colour))
    turned = colorsys.hls_to_rgb(hue + _GOLDEN_TURN * (index % _SHADES), light, saturation)
    return "#" + bytes(round(channel * 255) for channel in turned).hex()
