"""The valley's traffic and villagers."""

import bpy

from engine_runtime.colour import hex_to_linear

from .layout import RING_ROAD, SQUARE, on_ground


def add_traffic() -> None:
    for name, start, colour, reverse in (
        ("Red Car", RING_ROAD[7], "#c8402f", False),
        ("Yellow Car", RING_ROAD[2], "#e8b83a", True),
    ):
        paint, place = hex_to_linear(colour), on_ground(start)
        bpy.ops.fieldwalk.add_car(
            name=name, route="Ring Road", location=place, color=paint, reverse=reverse, speed=9
        )


def add_villagers() -> None:
    operators, (x, y) = bpy.ops.fieldwalk, SQUARE
    for name, place, activity, need in (
        ("At the Well", (x - 2.5, y + 4.5), "drink", "thirst"),
        ("In the Shade", (x + 1, y - 7), "rest", "energy"),
        ("Gossip Corner", (x + 4, y + 7), "chat", "company"),
    ):
        spot = on_ground(place)
        operators.add_place(name=name, location=spot, activity=activity, need=need, capacity=5)
    for name, place, clothes, habits in (
        ("Neighbours", (x + 2, y + 6), "#b5482f", {"behaviour": "NEEDS", "count": 4}),
        ("Traders", (x - 1, y - 5), "#3a6ea5", {"behaviour": "NEEDS", "count": 3}),
        ("Strollers", (25, -24), "#e0b040", {"route": "Village Street", "count": 4}),
    ):
        colour = hex_to_linear(clothes)
        operators.add_figure(name=name, location=on_ground(place), color=colour, **habits)
