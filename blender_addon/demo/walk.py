"""A play script: from the wood, over the bridge and up the street to the square."""

import math
from itertools import pairwise

from blender_addon.core.space import Space
from engine_runtime.records import Json

from .layout import WALK

_METRES_A_TICK = 3.5 / 60


def walk_script() -> Json:
    steps: list[Json] = []
    tick = 0
    for (x, z), (next_x, next_z) in pairwise(map(Space().ground_point, WALK)):
        ticks = round(math.hypot(next_x - x, next_z - z) / _METRES_A_TICK)
        yaw = round(math.atan2(next_x - x, next_z - z), 3)
        steps.append({"tick": tick, "action": "aim", "yaw": yaw, "pitch": 0.03})
        steps.append({"tick": tick, "action": "move", "move": "forward", "ticks": ticks})
        tick += ticks
    checks = (
        ("starts among birds", 1, "zone", "==", "birdsong"),
        ("hears the river", 480, "zone", "==", "water"),
        ("stays dry on the bridge", 480, "swimming", "==", False),
        ("ends in the breeze", None, "zone", "==", "breeze"),
        ("reaches the market", None, "in:market", "==", True),
        ("banks the coins", None, "banked", ">", 0),
    )
    expect = [
        {"id": name}
        | ({"at": at} if at else {})
        | {"read": read, "test": {"op": op, "value": value}}
        for name, at, read, op, value in checks
    ]
    return {"seed": "valley", "ticks": tick + 30, "steps": steps, "expect": expect}
