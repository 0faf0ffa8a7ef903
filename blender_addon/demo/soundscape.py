"""The valley's three zones, its chimes, its bell and the player's steps."""

import tempfile
from pathlib import Path

import bpy

from blender_addon.audio.properties.sounds import sound_settings_of

from .layout import SQUARE, on_ground
from .sounds import write_sounds


def add_sounds() -> None:
    operators = bpy.ops.fieldwalk
    with tempfile.TemporaryDirectory() as folder:
        for name, path in write_sounds(Path(folder)).items():
            bus = "effects" if name in ("step", "bell", "chimes") else "ambience"
            operators.add_sound(filepath=str(path), bus=bus, pack=True)
            bpy.data.sounds[name].filepath = f"//sounds/{path.name}"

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
