"""A scene with traffic and a game loop, made as a designer would. Real Blender runs this too."""

import bpy


def points(*places):
    return [{"name": "", "co": (x, y, 0)} for x, y in places]


def add_traffic():
    """A ring road whose near side passes 14 m ahead of the spawn, and a parked car."""
    ops = bpy.ops.fieldwalk
    ring = points((0, 14), (40, 26), (44, 62), (0, 80), (-44, 62), (-40, 26))
    ops.add_road(name="Ring", points=ring, cyclic=True, width=8)
    ops.add_car(name="Outer", route="Ring", count=6, location=(-14, 14, 0))
    ops.add_car(name="Inner", route="Ring", count=5, reverse=True, color=(0.05, 0.2, 0.6))
    ops.add_car(name="Own", route="", location=(3, 1, 0), rotation=3.1, color=(0.8, 0.55, 0.02))


def add_game_loop():
    """Ahead of the spawn: three coins, targets to the sides, and then the bank."""
    ops = bpy.ops.fieldwalk
    for y in (3, 4.5, 6):
        ops.add_pickup(name="Coin", location=(0, y, 0))
    ops.add_target(name="Dummy", location=(-3, 8, 0), armor=25)
    ops.add_target(name="Barrel", location=(-8, 9, 0), explosive=True, health=20)
    ops.add_bank(location=(0, 9, 0), half_size=(1.2, 1.2, 1.5), multiplier=2)
    ops.add_hazard(location=(9, 7, 0), half_size=(2, 2, 0.6), shape="BOX")
    ops.add_ability(preset="RIFLE", group="Hands")
    ops.add_ability(preset="GRENADE", group="Hands")
    ops.add_ability(preset="DASH")
    for preset in ("LOW_GRAVITY", "FLEET_FOOT", "HIGH_STAKES", "RUSH_HOUR"):
        ops.add_change(preset=preset)
