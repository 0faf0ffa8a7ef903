"""What is drawn for pickups, loot and targets when no model is chosen, and for shots."""

import bpy

from blender_addon.core.display.modelling import MeshBuilder, paint
from blender_addon.core.space import Space


def coin_mesh(space: Space) -> bpy.types.Mesh:
    coin = MeshBuilder()
    coin.rod(
        paint("#e8a214", roughness=0.3, glow=0.35), (0, 0, 0.32), 0.32, 0.06, axis="Y", sides=20
    )
    coin.rod(
        paint("#ffd95a", roughness=0.3, glow=0.35), (0, 0, 0.32), 0.22, 0.09, axis="Y", sides=20
    )
    return coin.stand_in("Coin", space)


def gem_mesh(space: Space) -> bpy.types.Mesh:
    gem, facet = MeshBuilder(), paint("#27c8d8", roughness=0.15, glow=0.35)
    gem.rod(facet, (0, 0, 0.3), 0, 0.3, end_radius=0.24, sides=6)
    gem.rod(facet, (0, 0, 0.51), 0.24, 0.12, end_radius=0.14, sides=6)
    return gem.stand_in("Gem", space)


def dummy_mesh(space: Space) -> bpy.types.Mesh:
    wood, straw = paint("#6b4a2b", roughness=0.9), paint("#cdb07a", roughness=0.9)
    dummy = MeshBuilder()
    dummy.rod(wood, (0, 0, 0.05), 0.36, 0.1, end_radius=0.3)
    dummy.rod(wood, (0, 0, 0.8), 0.05, 1.5)
    dummy.rod(wood, (0, 0, 1.3), 0.04, 0.9, axis="X")
    dummy.rod(straw, (0, 0, 1.02), 0.19, 0.76, end_radius=0.25)
    dummy.ball(straw, (0, 0, 1.62), 0.18)
    for ring, colour in enumerate(("#d02a22", "#f3efe6", "#d02a22")):
        dummy.rod(paint(colour), (0, 0, 1.05), 0.21 - 0.07 * ring, 0.5 + 0.02 * ring, axis="Y")
    return dummy.stand_in("Target", space)


def barrel_mesh(space: Space) -> bpy.types.Mesh:
    barrel = MeshBuilder()
    barrel.rod(paint("#d02a22"), (0, 0, 0.6), 0.43, 1.2)
    barrel.rod(paint("#f0c020"), (0, 0, 0.6), 0.435, 0.22)
    for height in (0.03, 0.36, 0.84, 1.18):
        barrel.rod(paint("#17181a", roughness=0.9), (0, 0, height), 0.45, 0.05)
    return barrel.stand_in("Barrel", space)


def glow_mesh(space: Space, shape: str, colour: str, alpha: float = 1.0) -> bpy.types.Mesh:
    """A glowing box, sphere or cylinder that reaches 1 from its middle along each axis."""
    solid, material = MeshBuilder(), paint(colour, roughness=1, glow=1, alpha=alpha)
    if shape == "box":
        solid.box(material, (0, 0, 0), (2, 2, 2))
    elif shape == "sphere":
        solid.ball(material, (0, 0, 0), 1)
    else:
        solid.rod(material, (0, 0, 0), 1, 2, sides=32)
    return solid.stand_in("Effect", space)
