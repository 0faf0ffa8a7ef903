"""The woods, the meadow and the single trees."""

from collections.abc import Sequence

import bpy

from blender_addon.objects.scatter.properties import ScatterProperties, scatter_of
from blender_addon.objects.scatter.ready.mixes import MIXES, ready_species
from engine_runtime.records import Point2

from .layout import curve_points
from .village import place

_TREES = (
    ("Maple", (-31, -23)),
    ("Oak", (3, -24)),
    ("Maple", (50, -20)),
    ("Oak", (52, 8)),
    ("Maple", (5, 7)),
    ("Oak", (-36, 22)),
)
_WEST = (
    *((-62, -30), (-64, -19), (-72, -16), (-72, -4), (-62, -1), (-60, 12), (-36, 32), (-38, 96)),
    *((-104, 74), (-124, 4), (-104, -12), (-76, -24)),
)
_SPUR = ((-58, -34), (-58, 14), (-46, 14), (-46, -34))
_NORTH_EAST = (
    *((-12, 58), (-16, 104), (50, 108), (108, 50), (108, -40)),
    *((70, -84), (40, -62), (78, -28), (80, 34), (40, 60)),
)
_MEADOW = ((-42, -22), (-43, 1), (-22, 2), (-4, 5), (12, 2), (12, -20), (-14, -22))
_GLADE = ((-75, -16), (-75, -4), (-60, -3), (-60, -17))
_FLOOR = ((-90, -100), (-100, 80), (-10, 105), (2, 40), (2, -36), (-8, -100))


def prepare_species() -> None:
    operators = bpy.ops.fieldwalk
    for key, mode in (("FOREST", ""), ("ROCKS", "BOUNDS"), ("MEADOW", "NONE")):
        for name in MIXES[key].weights:
            species = ready_species(bpy.context.scene, name)
            if mode:
                operators.set_collision(model=name, mode=mode)
            if mode != "NONE":
                operators.generate_lods(model=name, ratios="0.35, 0.1", distances="45, 100")
            species.name = f"{name} Model"  # The single trees take its name.


def plant() -> None:
    _scatter("West Wood", "FOREST", _WEST)
    _scatter("Spur", "FOREST", _SPUR, density=0.02).max_scale = 0.9
    pine, oak, maple = _scatter("Pine Slopes", "FOREST", _NORTH_EAST).species
    pine.weight, oak.weight, maple.weight = 6, 1, 0.3
    _scatter("Boulders", "ROCKS", _FLOOR, density=0.004)
    for name, outline in (("Meadow", _MEADOW), ("Glade", _GLADE)):
        meadow = _scatter(name, "MEADOW", outline, density=5)
        meadow.edge_falloff, meadow.margin, meadow.clumping, meadow.clump_size = 3, 0.2, 0.4, 6
    for index, (name, spot) in enumerate(_TREES):
        place(bpy.data.meshes[name], spot, 70 * index)


def _scatter(name: str, mix: str, outline: Sequence[Point2], **more: float) -> ScatterProperties:
    bpy.ops.fieldwalk.add_scatter(name=name, mix=mix, points=curve_points(outline), **more)
    settings = scatter_of(bpy.context.object)
    settings.max_slope = 0.8
    return settings
