"""The valley's traffic, villagers and errand: gather what lies along the way, and bank it."""

import bpy

from engine_runtime.colour import hex_to_linear

from .layout import RING_ROAD, WALK, on_ground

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


def add_villagers() -> None:
    operators = bpy.ops.fieldwalk
    for name, place, activity, need in (
        ("At the Well", (41, 0.6), "drink", "thirst"),
        ("In the Shade", (45, -6), "rest", "energy"),
        ("Gossip Corner", (39, 9), "chat", "company"),
    ):
        spot = on_ground(place)
        operators.add_place(name=name, location=spot, activity=activity, need=need, capacity=5)
    for name, place, clothes, habits in (
        ("Neighbours", (44, 5), "#b5482f", {"behaviour": "NEEDS", "count": 6}),
        ("Traders", (39, -4), "#3a6ea5", {"behaviour": "NEEDS", "count": 5}),
        ("Strollers", (24, -22), "#e0b040", {"route": "Village Street", "count": 5}),
    ):
        colour = hex_to_linear(clothes)
        operators.add_figure(name=name, location=on_ground(place), color=colour, **habits)


def add_errand() -> None:
    operators = bpy.ops.fieldwalk
    for index, place in enumerate(_PICKUPS, 1):
        operators.add_pickup(name=f"Coin {index}", location=on_ground(place))
    operators.add_bank(name="Market Stall", location=on_ground(WALK[-1], 1), half_size=(2, 2, 2))
    operators.add_hazard(name="Deep Water", location=(-34, -102, -4), half_size=(8, 6, 2))
    for index, place in enumerate(((2, -60), (8, -62), (5, -67)), 1):
        operators.add_target(name=f"Scarecrow {index}", location=on_ground(place))
    for preset in ("RIFLE", "GRENADE", "DASH"):
        operators.add_ability(preset=preset)
    for preset in ("LOW_GRAVITY", "FLEET_FOOT", "HIGH_STAKES"):
        operators.add_change(preset=preset)
