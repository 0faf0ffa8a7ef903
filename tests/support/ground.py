"""Ground to test with."""

import bpy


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
