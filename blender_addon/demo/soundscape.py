"""What is heard in the wood, the tunnel, the meadow and the inn, and the player's steps."""

import bpy

from blender_addon.audio.library import ready_sound
from blender_addon.audio.properties.sounds import sound_settings_of

from . import inn
from .layout import INN, LANE_Y, SPUR_X, SQUARE, TUNNEL, in_the_inn, on_ground


def add_sounds() -> None:
    operators = bpy.ops.fieldwalk
    wood = {"location": (-96, 10, 5), "radius": 48, "fade": 8}
    operators.add_zone(name="Birdsong", sound="forest", shape="SPHERE", **wood)
    banks = {"curve": "River", "width": 22, "fade": 6}
    operators.add_zone(name="Water", sound="river", shape="CURVE", **banks)
    fields = {"location": (28, 0, 10), "size": (156, 200, 60), "fade": 8}
    operators.add_zone(name="Breeze", sound="meadow", shape="BOX", **fields)

    floor = on_ground((TUNNEL[0] - 6, LANE_Y))[2]
    tube = {"location": (SPUR_X, LANE_Y, floor + 2), "size": (TUNNEL[1] - TUNNEL[0] + 4, 6, 6)}
    operators.add_zone(name="Tunnel", sound="cave", shape="BOX", priority=1, reverb="CAVE", **tube)
    room = {"location": on_ground(INN, inn.EAVES / 2), "size": (inn.DEPTH, inn.WIDTH, inn.EAVES)}
    operators.add_zone(name="Taproom", sound="room", shape="BOX", priority=1, reverb="ROOM", **room)
    fire = on_ground(in_the_inn(inn.HEARTH[0] - 0.6, inn.HEARTH[1]), 0.7)
    operators.add_speaker(
        name="Hearth", sound="fire", location=fire, min_distance=3, max_distance=22
    )
    porch = on_ground(in_the_inn(2, -inn.DEPTH / 2 - 1), 2.4)
    operators.add_speaker(name="Wind Chimes", sound="chimes", location=porch, max_distance=30)

    operators.add_footstep(surface="ANY", sound="step")
    operators.add_footstep(surface="ROAD", sound="step-stone")
    operators.add_footstep(material="Inn", sound="step-wood")
    square = {"location": on_ground(SQUARE, 1), "size": (12, 18, 6)}
    operators.add_volume(name="Market", shape="BOX", **square)
    operators.add_volume_sound(volume="Market", sound="bell", once=True)
    sound_settings_of(ready_sound("bell")).ducks = {"ambience"}
