"""The valley's traffic, villagers and errand: gather what lies along the way, and bank it."""

import bpy

from engine_runtime.colour import hex_to_linear

from .layout import RING_ROAD, SQUARE, WALK, on_ground

_PICKUPS = ((-27, -43.6), (-3, -46.4), (19.6, -34), (21.6, -19))


def add_traffic() -> None:
    for name, start, colour, reverse in (
        ("Red Car", RING_ROAD[7], "#c8402f", False),
        ("Blue Car", RING_ROAD[4], "#3a6ea5", False),
        ("Yellow Car", RING_ROAD[2], "#e8b83a", True),
    ):
        paint, place = hex_to_linear(colour), on_ground(start)
        bpy.ops.fieldwalk.add_car(
            name=name, route="Ring Road", location=place, color=paint, reverse=reverse, speed=9
        )


def add_errand() -> None:
    operators = bpy.ops.fieldwalk
    for index, place in enumerate(_PICKUPS, 1):
        operators.add_pickup(name=f"Gem {index}", location=on_ground(place))
    operators.add_bank(name="Market Stall", location=on_ground(WALK[-1], 1), half_size=(2, 2, 2))
    operators.add_hazard(name="Deep Water", location=(-34, -102, -4), half_size=(8, 6, 2))
    for index, place in enumerate(((2, -60), (8, -62), (5, -67)), 1):
        operators.add_target(name=f"Scarecrow {index}", location=on_ground(place))
    for preset in ("RIFLE", "GRENADE", "DASH"):
        operators.add_ability(preset=preset)
    for preset in ("LOW_GRAVITY", "FLEET_FOOT", "HIGH_STAKES"):
        operators.add_change(preset=preset)
