"""The inn: a common room with a hearth and a bar, and stairs to a gallery. Its door faces -Y."""

import math
from itertools import pairwise

import bpy
import numpy as np

from blender_addon.core.display.modelling import paint
from blender_addon.objects.scatter.ready.modelling import Modeller
from engine_runtime.colour import hex_to_linear
from engine_runtime.records import Point3

from .buildings import IRON, PITCH, STONE, TIMBER, lantern, roof, window

WIDTH, DEPTH, EAVES = 12.0, 8.0, 5.8
FLOOR, GALLERY = 0.15, 2.95
DOOR_WIDTH, DOOR_HEIGHT = 1.4, 2.4
STAIRS_X, STAIRS_FOOT, GALLERY_EDGE = -5.05, -2.3, 1.6
HEARTH = (5.2, -1.4, 0.55)
CHANDELIER = (1.0, -1.4, 3.7)
BAR_LANTERN, PORCH_LANTERN = (1.5, 2.6, 2.05), (-1.3, -DEPTH / 2 - 0.45, 2.2)

_WALL, _STEPS = 0.3, 14
_PLASTER, _PLANKS = "#ead9b5", "#8a5f38"
_RIGHT, _BACK = WIDTH / 2 - _WALL, DEPTH / 2 - _WALL  # Of the room.


def inn() -> bpy.types.Mesh:
    model = Modeller(11)
    for part in (_walls, _timbers, _front, _floors, _stairs, _hearth, _bar, _tables, _chandelier):
        part(model)
    return model.mesh("Inn")


def door() -> bpy.types.Mesh:
    """Its hinge is at the origin."""
    model, height = Modeller(12), DOOR_HEIGHT - FLOOR
    for left, right in pairwise(np.linspace(0, DOOR_WIDTH, 6)):
        _between(model, (left, -0.03, 0), (right - 0.008, 0.03, height), "#7a4526", 0.25)
    for z in (0.45, height - 0.45):
        model.block((0.55, 0, z), (1.1, 0.09, 0.09), IRON[0])
    model.block((DOOR_WIDTH - 0.18, 0, 1.05), (0.06, 0.18, 0.2), "#c9a04a")
    return model.mesh("Door")


def _between(model: Modeller, low: Point3, high: Point3, colour: str, variety: float = 0) -> None:
    centre, size = np.add(low, high) / 2, np.abs(np.subtract(high, low))
    model.block(centre.tolist(), size.tolist(), colour, variety=variety)


def _walls(model: Modeller) -> None:
    x, y, gap = WIDTH / 2, DEPTH / 2, DOOR_WIDTH / 2
    ridge = EAVES + y * math.tan(PITCH)
    gable = [(-y, -0.6), (y, -0.6), (y, EAVES), (0, ridge), (-y, EAVES)]
    for ends in ((-x, -_RIGHT), (_RIGHT, x)):
        model.loft(hex_to_linear(_PLASTER), np.array([[(e, *it) for it in gable] for e in ends]))
    _between(model, (-_RIGHT, _BACK, -0.6), (_RIGHT, y, EAVES), _PLASTER)
    _between(model, (-gap, -y, DOOR_HEIGHT), (gap, -_BACK, EAVES), _PLASTER)
    for side in (-1, 1):
        _between(model, (side * gap, -y, -0.6), (side * _RIGHT, -_BACK, EAVES), _PLASTER)
        for left, right in pairwise(np.linspace(gap + 0.15, x + 0.1, 8)):
            for z in (-0.1, 0.4):
                low, high = (side * left, -y - 0.1, z), (side * (right - 0.02), -y + 0.1, z + 0.48)
                _between(model, low, high, STONE, 0.3)
        _between(model, (side * (x - 0.1), -y + 0.1, -0.6), (side * (x + 0.1), y, 0.88), STONE)
    _between(model, (-_RIGHT, -_BACK, EAVES - 0.1), (_RIGHT, _BACK, EAVES), "#6b4a2e")
    roof(model, WIDTH, DEPTH, ridge, "#8f3f2c")
    _between(model, (x - 1.1, -2, EAVES), (x - 0.1, -0.8, ridge + 0.5), STONE)


def _timbers(model: Modeller) -> None:
    """They and the windows go through the walls, and so show on both sides."""
    thick, x, y = _WALL + 0.1, (WIDTH - _WALL) / 2, (DEPTH - _WALL) / 2
    for side in (-1, 1):
        for along in (-x, -3.3, -0.82, 0.82, 3.3, x):
            model.block((along, side * y, EAVES / 2), (0.24, thick + 0.02, EAVES), TIMBER)
        for z in (GALLERY - 0.1, EAVES - 0.2):
            model.block((0, side * y, z), (WIDTH, thick, 0.24), TIMBER)
            model.block((side * x, 0, z), (thick, DEPTH + 0.12, 0.25), TIMBER)
        model.block((side * x, 0.6, 4.6), (thick + 0.02, 0.24, 9), TIMBER)
    for along in (-3.3, 0, 3.3):
        model.block((along, 0, EAVES - 0.25), (0.26, DEPTH - _WALL, 0.3), TIMBER)
    for along in (-4.6, -2.05, 2.05, 4.6):
        for sill in (1.75, 4.2):
            window(model, (along, -DEPTH / 2, sill), 0)
            window(model, (along, -_BACK, sill), 0, is_lit=False)
        window(model, (along, DEPTH / 2, 4.2), 0)
        window(model, (along, _BACK, 4.2), 0, is_lit=False)


def _front(model: Modeller) -> None:
    front = -DEPTH / 2
    _between(model, (-1.1, front - 0.8, -0.4), (1.1, front + 0.05, FLOOR - 0.01), STONE)
    model.block((0, front - 0.5, 2.95), (3.2, 1.3, 0.1), "#8f3f2c", (0.4, 0, 0))
    lantern(model, *PORCH_LANTERN)
    model.block((1.9, front - 0.7, 3.45), (0.07, 1.4, 0.07), IRON[0])
    model.block((0, front - 0.06, 4.2), (1.3, 0.08, 1.0), "#2f5546")
    model.block((1.9, front - 0.85, 3.0), (0.06, 0.9, 0.75), "#2f5546")
    for centre, axis in (((0, front - 0.08, 4.2), "Y"), ((1.9, front - 0.85, 3.0), "X")):
        model.rod(hex_to_linear("#e3b54a"), centre, 0.28, 0.1, axis=axis)
    for x, y in ((3.6, -0.6), (4.45, -0.55)):
        _barrel(model, x, front + y, 0)


def _floors(model: Modeller) -> None:
    for near, far in pairwise(np.linspace(-_BACK, _BACK, 27)):
        _between(model, (-_RIGHT, near, -0.4), (_RIGHT, far - 0.008, FLOOR), _PLANKS, 0.22)
    _between(model, (-0.7, -DEPTH / 2 + 0.05, -0.4), (0.7, -_BACK, FLOOR), TIMBER)
    for near, far in pairwise(np.linspace(GALLERY_EDGE, _BACK, 8)):
        _between(model, (-_RIGHT, near, GALLERY - 0.1), (_RIGHT, far, GALLERY), _PLANKS, 0.22)
    start, y = STAIRS_X + 0.7, GALLERY_EDGE + 0.06
    _between(model, (-_RIGHT, y - 0.05, GALLERY - 0.35), (_RIGHT, y + 0.2, GALLERY - 0.1), TIMBER)
    _between(model, (start, y - 0.05, GALLERY + 0.85), (_RIGHT, y + 0.05, GALLERY + 0.93), TIMBER)
    for x in np.linspace(start + 0.03, _RIGHT, 26).tolist():
        model.block((x, y, GALLERY + 0.43), (0.05, 0.05, 0.86), TIMBER)
    for x in (-1.5, 4.4):
        _between(model, (x - 0.1, y - 0.04, FLOOR), (x + 0.1, y + 0.16, GALLERY - 0.3), TIMBER)
    model.block((0.3, -1.6, FLOOR + 0.005), (2.4, 3.0, 0.02), "#7c2a24")


def _stairs(model: Modeller) -> None:
    edges, tops = (
        np.linspace(STAIRS_FOOT, GALLERY_EDGE, _STEPS),
        np.linspace(FLOOR, GALLERY, _STEPS + 1),
    )
    rail = STAIRS_X + 0.65
    for (near, far), top in zip(pairwise(edges), tops[1:], strict=False):
        _between(model, (-_RIGHT, near, FLOOR), (rail + 0.05, far, top - 0.04), "#5d4029", 0.1)
        _between(model, (-_RIGHT, near - 0.03, top - 0.04), (rail + 0.07, far, top), _PLANKS, 0.2)
        model.block((rail, (near + far) / 2, top + 0.45), (0.05, 0.05, 0.9), TIMBER)
    run, rise = GALLERY_EDGE - STAIRS_FOOT, tops[-2] - FLOOR
    middle = (rail, (STAIRS_FOOT + GALLERY_EDGE) / 2, FLOOR + rise / 2 + 1.0)
    model.block(middle, (0.09, math.hypot(run, rise), 0.08), TIMBER, (math.atan2(rise, run), 0, 0))


def _hearth(model: Modeller) -> None:
    x, y, _ = HEARTH
    for row in range(13):
        z, half = FLOOR + 0.42 * row, 1.15 if row < 4 else 0.75
        for left, right in pairwise(np.linspace(-half, half, 4 + row % 2)):
            is_mouth = row < 3 and left < 0.3 and right > -0.3
            low = (_RIGHT - 0.1 if is_mouth else x - 0.25 + 0.2 * (row > 3), y + left, z)
            colour = "#241d19" if is_mouth else STONE
            _between(model, low, (_RIGHT, y + right - 0.02, z + 0.4), colour, 0.3)
    model.block((x, y, FLOOR + 1.72), (0.9, 2.6, 0.12), TIMBER)
    for aside, height in ((-0.2, 0.45), (0, 0.75), (0.2, 0.55)):
        model.rod(hex_to_linear("#2e2018"), (x + 0.1 + aside, y, FLOOR + 0.08), 0.08, 0.7, axis="Y")
        middle = (x + 0.1, y + aside, FLOOR + 0.12 + height / 2)
        model.rod(paint("#ff7a1e", glow=2.5), middle, 0.15, height, end_radius=0.01, sides=5)


def _bar(model: Modeller) -> None:
    _between(model, (-1.2, 1.9, FLOOR), (4.2, 2.4, 1.15), "#5d4029")
    _between(model, (-1.3, 1.78, 1.15), (4.3, 2.5, 1.22), _PLANKS)
    for z in (1.35, 1.95):
        _between(model, (-1, _BACK - 0.3, z), (3, _BACK, z + 0.04), TIMBER)
        for x in np.linspace(-0.8, 2.8, 11).tolist():
            glass = str(model.random.choice(["#2f6b3a", "#8a4a1c", "#b9b08a"]))
            path = [(x, _BACK - 0.17, z + 0.04 + it) for it in (0, 0.17, 0.22, 0.3)]
            model.limb(path, [0.05, 0.05, 0.018, 0.018], glass, glass, 6)
    for x in (3.9, 4.9, -2.6):
        _barrel(model, x, _BACK - 0.5, FLOOR)
    lantern(model, *BAR_LANTERN)


def _barrel(model: Modeller, x: float, y: float, z: float) -> None:
    path = [(x, y, z + it) for it in (0, 0.25, 0.5, 0.75, 1)]
    model.limb(path, [0.31, 0.38, 0.4, 0.38, 0.31], "#5d4029", _PLANKS, 12)
    for hoop in (0.25, 0.75):
        model.rod(hex_to_linear(IRON[0]), (x, y, z + hoop), 0.395, 0.05, sides=12)


def _tables(model: Modeller) -> None:
    for x, y in ((2.9, -2.6), (2.9, 0), (-2.5, -0.3)):
        for aside, top, depth in ((0, 0.76, 0.8), (-0.68, 0.45, 0.28), (0.68, 0.45, 0.28)):
            model.block((x, y + aside, FLOOR + top), (1.9, depth, 0.06), "#a67843", variety=0.15)
            for end in (-0.7, 0.7):
                model.block((x + end, y + aside, FLOOR + top / 2), (0.08, depth * 0.7, top), TIMBER)
        _candle(model, x, y, FLOOR + 0.79)
        for mug in (-0.55, 0.4):
            place = (x + mug, y + mug / 3, FLOOR + 0.86)
            model.rod(hex_to_linear("#b9b4a8"), place, 0.05, 0.14, sides=8)


def _chandelier(model: Modeller) -> None:
    x, y, z = CHANDELIER
    model.limb([(x, y, z), (x, y, EAVES - 0.1)], [0.02, 0.02], *IRON, 4)
    for turn in (step * math.tau / 8 for step in range(8)):
        rim = (x + 0.65 * math.cos(turn), y + 0.65 * math.sin(turn), z)
        model.block(rim, (0.05, 0.56, 0.05), IRON[0], (0, 0, turn))
        _candle(model, *rim)
    for turn in (0, math.pi / 2):
        model.block((x, y, z), (1.3, 0.03, 0.03), IRON[0], (0, 0, turn))


def _candle(model: Modeller, x: float, y: float, z: float) -> None:
    model.rod(hex_to_linear("#f3e7c8"), (x, y, z + 0.09), 0.025, 0.18, sides=6)
    model.rod(paint("#ffc070", glow=2), (x, y, z + 0.22), 0.02, 0.08, end_radius=0.002, sides=5)
