"""The valley's three zones, its chimes, its bell and the player's steps."""

import bpy

from blender_addon.audio.library import ready_sound
from blender_addon.audio.properties.sounds import sound_settings_of

from .layout import SQUARE, on_ground


def add_sounds() -> None:
    operators = bpy.ops.fieldwalk
    for name in ("meadow", "forest", "river", "chimes", "step", "bell"):
        bus = "effects" if name in ("step", "bell", "chimes") else "ambience"
        sound_settings_of(ready_sound(name)).bus = bus

    wood = {"location": (-80, 0, 5), "radius": 56, "fade": 8}
    operators.add_zone(name="Birdsong", sound="forest", shape="SPHERE", **wood)
    banks = {"curve": "River", "width": 22, "fade": 6}
    operators.add_zone(name="Water", sound="river", shape="CURVE", **banks)
    fields = {"location": (52, 0, 10), "size": (108, 200, 60), "fade": 8}
    operators.add_zone(name="Breeze", sound="meadow", shape="BOX", **fields)

    porch = on_ground((50, 3), 2.5)
    operators.add_speaker(name="Wind Chimes", sound="chimes", location=porch, max_distance=30)
    operators.add_footstep(surface="ANY", sound="step")
    square = {"location": on_ground(SQUARE, 1), "size": (20, 20, 6)}
    operators.add_volume(name="Market", shape="BOX", **square)
    operators.add_volume_sound(volume="Market", sound="bell", once=True)
    sound_settings_of(bpy.data.sounds["bell"]).ducks = {"ambience"}
