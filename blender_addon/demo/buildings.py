"""The demo's cottages, and what stands by its roads. Their fronts face -Y."""

import math
from itertools import pairwise, product

import bpy
import numpy as np

from blender_addon.core.display.modelling import paint
from blender_addon.objects.scatter.ready.modelling import Modeller
from engine_runtime.colour import hex_to_linear

TIMBER, STONE = "#4b3323", "#85807a"
IRON = "#23282b", "#30373b"
_DEPTH, PITCH = 5.0, math.radians(42)


def cottage(name: str, width: float, height: float, plaster: str, tiles: str) -> bpy.types.Mesh:
    model = Modeller(round(width * 10))
    ridge = height + _DEPTH / 2 * math.tan(PITCH)
    half = _DEPTH / 2
    gable = [(-half, 0), (half, 0), (half, height), (0, ridge), (-half, height)]
    walls = np.array([[(x, y, z) for y, z in gable] for x in (-width / 2, width / 2)])
    model.loft(hex_to_linear(plaster), walls)
    model.block((0, 0, -0.2), (width + 0.24, _DEPTH + 0.24, 1.4), STONE)
    model.block((width * 0.27, 0.6, ridge), (0.75, 0.75, 2.2), STONE)
    model.block((width * 0.27, 0.6, ridge + 1.1), (0.95, 0.95, 0.16), "#5f5b57")
    _frame(model, width, height, ridge)
    roof(model, width, _DEPTH, ridge, tiles)

    model.block((0, -half, 1.4), (1.35, 0.3, 2.3), TIMBER)
    for plank in (-0.35, 0, 0.35):
        model.block((plank, -half, 1.35), (0.33, 0.36, 2.1), "#8a5a30", variety=0.2)
    model.block((0, -half - 0.45, 0), (1.7, 0.9, 0.5), STONE)
    for sill in (1.75, 4.0)[: 1 + (height > 4.5)]:
        for side in (-1, 1):
            window(model, (side * width * 0.31, -half, sill), 0, is_lit=sill < 2 or side < 0)
            window(model, (side * width * 0.31, half, sill), 0, is_lit=side > 0)
            window(model, (side * width / 2, 0, sill), math.pi / 2, is_lit=sill < 2)
    return model.mesh(name)


def _frame(model: Modeller, width: float, height: float, ridge: float) -> None:
    for side in (-1, 1):
        for along in (-0.5, -0.14, 0.14, 0.5):
            model.block((along * width, side * _DEPTH / 2, height / 2), (0.2, 0.2, height), TIMBER)
        for beam in {2.8, height - 0.1}:
            model.block((0, side * _DEPTH / 2, beam), (width, 0.16, 0.2), TIMBER)
            model.block((side * width / 2, 0, beam), (0.16, _DEPTH, 0.2), TIMBER)
        post = (0.14, 0.18, ridge - height)
        model.block((side * width / 2, 0, (height + ridge) / 2 - 0.1), post, TIMBER)


def roof(model: Modeller, width: float, depth: float, ridge: float, tiles: str) -> None:
    slope = (depth / 2 + 0.55) / math.cos(PITCH)
    rows, columns = round(1.7 * slope), round(1.3 * width)
    span = width + 0.9

    def on_slope(x: float, down: float, side: int, lift: float) -> tuple[float, float, float]:
        return x, side * down * math.cos(PITCH), ridge - down * math.sin(PITCH) + lift

    for side in (-1, 1):
        turn = (-side * PITCH, 0, 0)
        model.block(on_slope(0, slope / 2, side, 0.08), (span - 0.05, slope, 0.16), tiles, turn)
        for row in range(rows):
            for column in range(columns):
                x, down = ((column + 0.5) / columns - 0.5) * span, (row + 0.55) / rows * slope
                size = (span / columns - 0.03, slope / rows * 1.1, 0.05)
                tilt = (-side * (PITCH - 0.1), 0, 0)
                model.block(on_slope(x, down, side, 0.24), size, tiles, tilt, variety=0.25)
    model.block((0, 0, ridge + 0.2), (span, 0.28, 0.28), TIMBER, (math.pi / 4, 0, 0))


def window(
    model: Modeller, centre: tuple[float, float, float], turn: float, *, is_lit: bool = True
) -> None:
    across = np.array([math.cos(turn), math.sin(turn), 0])
    pane = paint("#e8902c", glow=0.9) if is_lit else hex_to_linear("#2c3f58")
    model.box(pane, centre, (0.8, 0.16, 0.9), (0, 0, turn))
    for offset, size, colour in (
        (0, (1.0, 0.12, 1.1), TIMBER),
        (0, (0.06, 0.2, 0.9), TIMBER),
        (0, (0.8, 0.19, 0.06), TIMBER),
        (-0.68, (0.34, 0.14, 1.1), "#3f6b5c"),
        (0.68, (0.34, 0.14, 1.1), "#3f6b5c"),
    ):
        model.block((centre + across * offset).tolist(), size, colour, (0, 0, turn))


def lantern(model: Modeller, x: float, y: float, z: float) -> None:
    """Its glass starts at `z`, and is 0.35 m high."""
    model.rod(paint("#ffc070", glow=2), (x, y, z + 0.175), 0.09, 0.35, end_radius=0.15, sides=6)
    model.limb([(x, y, z + 0.35), (x, y, z + 0.55)], [0.23, 0.02], *IRON, 6)


def fence() -> bpy.types.Mesh:
    """Two and a half metres of it, along X."""
    model = Modeller(7)
    model.block((0, 0, 0.45), (0.15, 0.15, 1.5), "#6f5237")
    for height, sag in ((0.5, 0.02), (0.95, -0.015)):
        model.block((0, 0.09, height), (2.6, 0.05, 0.13), "#96734d", (0, sag, 0))
    return model.mesh("Fence")


def lamp() -> bpy.types.Mesh:
    model = Modeller(8)
    post = [(0, 0, height) for height in (-0.4, 0.5, 0.7, 3.0, 3.1)]
    model.limb(post, [0.13, 0.11, 0.06, 0.045, 0.12], *IRON)
    lantern(model, 0, 0, 3.1)
    return model.mesh("Lamp")


def well() -> bpy.types.Mesh:
    model = Modeller(9)
    for course in range(3):
        for stone in range(12):
            turn = (stone + course / 2) * math.tau / 12
            centre = (math.cos(turn) * 0.9, math.sin(turn) * 0.9, 0.12 + 0.3 * course)
            model.block(centre, (0.3, 0.5, 0.29), STONE, (0, 0, turn), variety=0.3)
    around = np.linspace(0, math.tau, 12, endpoint=False)
    water = [[(0.8 * math.cos(a), 0.8 * math.sin(a), z) for a in around] for z in (0, 0.5)]
    model.loft(hex_to_linear("#1d4c6e"), np.array(water))
    for side in (-1, 1):
        model.block((side * 0.9, 0, 1.6), (0.14, 0.14, 1.9), TIMBER)
        model.block((0, side * 0.45, 2.45), (2.4, 1.2, 0.08), "#a8482f", (-side * 0.65, 0, 0))
    model.block((0, 0, 1.7), (1.8, 0.12, 0.12), "#8a5a30")
    return model.mesh("Well")


def portal(half: float, height: float) -> bpy.types.Mesh:
    """A wall of rough stones round a tunnel's mouth, with a lantern under its arch."""
    model, rise = Modeller(10), min(half, 0.45 * height)
    spring, course = height - rise, 0.5
    for turn in np.linspace(0, math.pi, 13):
        centre = ((half + 0.22) * math.cos(turn), -0.12, spring + (rise + 0.22) * math.sin(turn))
        model.block(centre, (0.62, 0.7, 0.53), "#9a9388", (0, -turn, 0), variety=0.25)
    for row in range(-2, round((height + 1.3) / course)):
        z = (row + 0.5) * course
        over = np.clip((z - spring) / (rise + 0.25), 0, 1)
        inner = (half + 0.25 * (over > 0) - 0.05) * math.sqrt(1 - over**2)
        outer = half + 2.6 - 0.24 * max(row - 3, 0)
        joints = np.linspace(inner, outer, round((outer - inner) / 0.9) + 1 + row % 2)
        for side, (left, right) in product((-1, 1), pairwise(joints)):
            centre = (side * (left + right) / 2, model.random.uniform(-0.04, 0.04), z)
            model.block(centre, (right - left - 0.03, 0.7, course - 0.03), STONE, variety=0.35)
    model.limb([(0, 1, height - 0.35), (0, 1, height)], [0.015, 0.015], *IRON, 4)
    lantern(model, 0, 1, height - 0.85)
    return model.mesh("Portal")
