"""Ground to test with."""

import bpy
import numpy as np

from blender_addon.core.conversion import read_scene
from blender_addon.core.display.materials import plain_material
from blender_addon.ground.relief import build_ground_mesh
from engine_runtime.world import World
from tests.support.levels.mesh_courses import hold, start_at


def new_plain_level():
    """With gentle hills, and no layers to bake or to shade."""
    bpy.ops.fieldwalk.new_level()
    scene = bpy.context.scene
    terrain = scene.fieldwalk_terrain
    terrain.height, terrain.frequency = 9 / scene.unit_settings.scale_length, 0.009
    scene.fieldwalk_layers.layers.clear()
    for block in (*bpy.data.materials, *bpy.data.images):
        if block.name.startswith(("Grass", "Rock")) and not block.users:
            bpy.data.batch_remove([block])


def as_points(points):
    return [{"name": "", "co": (*point, 0)[:3]} for point in points]


def add_road(points, **arguments):
    bpy.ops.fieldwalk.add_road(points=as_points(points), **arguments)
    return bpy.context.object


def valley(scene):
    """One of everything."""
    ops, terrain = bpy.ops.fieldwalk, scene.fieldwalk_terrain
    terrain.width = terrain.depth = 192
    terrain.use_water, terrain.water_level = True, -4
    add_road([(-20, -90), (-8, -30), (-22, 30), (-5, 90)], preset="RIVER")
    high_street = add_road([(-85, -10), (-30, 0), (25, 5), (85, -20)], name="High Street")
    high_street.fieldwalk_road.use_sidewalk = True
    add_road([(35, -80), (25, -30), (30, 30), (60, 75)], width=5)
    add_road([(30, 30), (0, 55), (-60, 60)], preset="TRAIL")
    add_road([(60, 10), (80, 40)], preset="RAMP")
    ops.add_region(location=(-55, -50, 0), radius=18, material="rock")
    ops.add_region(shape="RECT", location=(60, -50, 0), rotation=0.5, material="highland")
    ops.add_region(
        shape="LINE", points=as_points([(-80, 30), (-60, 20), (-40, 35)]), material="snow"
    )
    ops.add_pad(location=(55, 45, 0), radius=8)
    ops.add_clearing(location=(-60, -70, 0), radius=10)
    ops.add_biome_band(material="grass", position=0)
    ops.add_biome_band(material="highland", position=120)


def built(scene):
    """The scene's World."""
    loaded = read_scene(scene)
    return World(loaded.level, loaded.assets)


def causes(scene):
    return [f"{it.place}: {it.cause}" for it in read_scene(scene).problems]


def coloured(name, colour):
    return plain_material(name, colour, roughness=1)


def ridge(scene, height=12):
    """Level ground, with a ridge along Y that is 50 m wide."""
    scene.fieldwalk_terrain.height = 0
    scene.fieldwalk_terrain.width, scene.fieldwalk_terrain.depth = 128, 64
    x, z = np.linspace(-25, 25, 26)[None], np.array([[-40.0], [40.0]])
    build_ground_mesh(scene, "Ridge", x, z, height * np.cos(x * np.pi / 50) ** 2 + 0 * z)


def walked(scene, start, heading, seconds):
    """The player's places at each tick of a straight walk. The start is in engine space."""
    game = start_at(read_scene(scene), start, heading)
    return hold(game, round(60 * seconds), "moveForward")[:, :3]
