"""The kit of models, and the woods and village that are made from it."""

import math

import bpy

from blender_addon.core.scene import level_collection, new_object, select_only
from blender_addon.objects.scatter.properties import scatter_of
from engine_runtime.records import Point2

from . import buildings, plants
from .layout import SQUARE, curve_points, on_ground

# The mesh, where it stands, and the way that its door faces, in degrees from south.
_HOUSES = (
    ("Cottage", (13, -30), 85),
    ("Town House", (34, -29), -95),
    ("Town House", (15, -16), 78),
    ("Cottage", (38, -16), -105),
    ("Cottage", (19, -1), 80),
    ("Town House", (20, 13), 92),
    ("Town House", (54, 3), -90),
    ("Cottage", (44, 17), -10),
    ("Cottage", (19, 28), 95),
    ("Town House", (39, 32), -85),
)
_TREES = (
    ("Maple", (-30, -29)),
    ("Oak", (4, -33)),
    ("Maple", (47, -8)),
    ("Oak", (36, 22)),
    ("Oak", (-28, -56)),
    ("Maple", (6, 6)),
)
_WEST = (
    (-36, -24),
    (-28, 10),
    (-40, 40),
    (-42, 96),
    (-100, 70),
    (-116, -10),
    (-84, -76),
    (-56, -52),
)
_NORTH_EAST = (
    (-14, 58),
    (-20, 104),
    (50, 108),
    (108, 50),
    (108, -40),
    (70, -84),
    (40, -62),
    (76, -28),
    (78, 34),
    (40, 60),
)
_MEADOW = ((-52, -52), (-52, -20), (-18, 30), (12, 30), (8, -20), (40, -36), (40, -54), (0, -52))
_FLOOR = ((-90, -100), (-100, 80), (-10, 105), (2, 40), (2, -36), (-8, -100))
_FIELD_FENCE = ((-6, -53), (15, -51), (17, -73), (-4, -75))


def build_kit() -> None:
    """One hidden object for each model, with its collision."""
    scene, operators = bpy.context.scene, bpy.ops.fieldwalk
    for mesh in (
        plants.pine(),
        plants.broadleaf("Oak", 2, "#2c5222", "#86ad45", "#70553a"),
        plants.broadleaf("Maple", 3, "#9a4a1a", "#f0b040", "#70553a"),
        plants.boulder(),
        plants.flowers("Poppies", 1, "#e8402c"),
        plants.flowers("Daisies", 2, "#fff4d0"),
        buildings.cottage("Cottage", 7.5, 3.2, "#efe2c4", "#a8482f"),
        buildings.cottage("Town House", 6.4, 5.4, "#e8c98f", "#4f6070"),
        buildings.fence(),
        buildings.lamp(),
        buildings.well(),
    ):
        new_object(scene, f"{mesh.name} Model", "", collection="Kit", data=mesh)
    for tree in ("Pine", "Oak", "Maple"):
        operators.add_collision_box(model=f"{tree} Model", center=(0, 0, 1.5), size=(0.6, 0.6, 4))
    for house, width in (("Cottage", 7.5), ("Town House", 6.4)):
        operators.add_collision_box(model=f"{house} Model", center=(0, 0, 2), size=(width, 5, 6))
    operators.add_collision_box(model="Lamp Model", center=(0, 0, 1.5), size=(0.2, 0.2, 3.5))
    for model, mode in (("Poppies", "NONE"), ("Daisies", "NONE"), ("Boulder", "BOUNDS")):
        operators.set_collision(model=f"{model} Model", mode=mode)
    for model in ("Fence", "Well"):
        operators.set_collision(model=f"{model} Model", mode="BOUNDS")
    level_collection(scene, "Kit").hide_render = True
    bpy.context.view_layer.layer_collection.children["Kit"].hide_viewport = True


def build_village() -> None:
    operators = bpy.ops.fieldwalk
    for index, (model, place, degrees) in enumerate(_HOUSES, 1):
        operators.add_clearing(name=f"Plot {index}", location=on_ground(place), radius=7, falloff=2)
        _place(model, place, degrees)
    for index, (model, place) in enumerate(_TREES):
        _place(model, place, 70 * index)
    _place("Well", SQUARE, 20)
    lamps = {"curve": "Village Street", "spacing": 20, "side_offset": 4.3, "both_sides": True}
    operators.add_repeat(name="Street Lamps", model="Lamp Model", **lamps)
    outline = {"points": curve_points(_FIELD_FENCE), "smooth": False, "cyclic": True}
    operators.add_repeat(name="Field Fence", model="Fence Model", mode="SPANS", **outline)


def plant() -> None:
    _scatter("West Wood", _WEST, {"Pine": 3, "Oak": 2, "Maple": 1}, density=0.02, spacing=5)
    _scatter("Pine Slopes", _NORTH_EAST, {"Pine": 6, "Oak": 1}, density=0.016, spacing=5)
    _scatter("Boulders", _FLOOR, {"Boulder": 1}, density=0.004, spacing=6, scales=(0.4, 1.5))
    _scatter("Flowers", _MEADOW, {"Poppies": 1, "Daisies": 1}, density=0.12, spacing=1)


def give_lods() -> None:
    for models, ratios, distances in (
        (("Pine", "Oak", "Maple", "Boulder"), "0.35, 0.1", "35, 80"),
        (("Cottage", "Town House", "Well"), "0.45, 0.2", "45, 100"),
        (("Poppies", "Daisies"), "0.5, 0.2", "15, 35"),
    ):
        for model in models:
            bpy.ops.fieldwalk.generate_lods(
                model=f"{model} Model", ratios=ratios, distances=distances
            )


def _place(model: str, place: Point2, degrees: float) -> None:
    mesh = bpy.data.meshes[model]
    prop = new_object(bpy.context.scene, model, "", collection="Village", data=mesh)
    prop.location, prop.rotation_euler.z = (*place, 0), math.radians(degrees)
    select_only(bpy.context, prop)
    bpy.ops.fieldwalk.drop_to_ground(onto="TERRAIN", contact="ORIGIN", stay=True)


def _scatter(
    name: str,
    outline: tuple[Point2, ...],
    weights: dict[str, float],
    *,
    density: float,
    spacing: float,
    scales: tuple[float, float] = (0.8, 1.35),
) -> None:
    points = curve_points(outline)
    bpy.ops.fieldwalk.add_scatter(name=name, points=points, density=density, min_spacing=spacing)
    settings = scatter_of(bpy.context.object)
    settings.min_scale, settings.max_scale = scales
    settings.max_slope, settings.margin = 0.9, spacing / 2
    settings.use_min_height, settings.min_height = True, -3
    for model, weight in weights.items():
        species = settings.species.add()
        species.model.choose(bpy.data.objects[f"{model} Model"])
        species.weight = weight
