"""A play script: through the tunnel, over the meadow and the bridge, and up the inn's stairs."""

import math

from blender_addon.core.space import Space
from engine_runtime.records import Json, Point2

from . import inn
from .layout import LANE, LANE_Y, SPUR_X, SQUARE, START, in_the_inn

_METRES_A_TICK = 3.5 / 60
_PAUSE, _DOOR_TICKS = 20, 70


class _Walk:
    def __init__(self) -> None:
        self.steps: list[Json] = []
        self.expect: list[Json] = []
        self.tick, self._place = 0, Space().ground_point(START)

    def face(self, place: Point2, pitch: float = 0.04) -> float:
        """Gives the distance."""
        (x, z), (next_x, next_z) = self._place, Space().ground_point(place)
        yaw = round(math.atan2(next_x - x, next_z - z), 3)
        self.steps.append({"tick": self.tick, "action": "aim", "yaw": yaw, "pitch": pitch})
        return math.hypot(next_x - x, next_z - z)

    def go(self, *places: Point2) -> None:
        for place in places:
            ticks = round(self.face(place) / _METRES_A_TICK)
            self.steps.append(
                {"tick": self.tick, "action": "move", "move": "forward", "ticks": ticks}
            )
            self.tick, self._place = self.tick + ticks, Space().ground_point(place)

    def look(self, name: str, place: Point2, pitch: float = 0.04) -> None:
        """The demo takes a still at each step that has a label."""
        self.face(place, pitch)
        self.steps.append({"tick": self.tick + _PAUSE, "action": "wait", "label": name})
        self.tick += _PAUSE + 1

    def check(self, name: str, read: str, op: str, value: Json) -> None:
        test = {"op": op, "value": value}
        self.expect.append({"id": name, "at": max(self.tick, 1), "read": read, "test": test})


def walk_script() -> Json:
    walk = _Walk()
    walk.check("starts among birds", "zone", "==", "birdsong")
    walk.look("the tunnel", (SPUR_X, LANE_Y), 0.08)
    walk.go((SPUR_X, LANE_Y))
    walk.check("echoes in the tunnel", "zone", "==", "tunnel")
    walk.go((-36, LANE_Y + 1), (-34, LANE_Y + 1.3))
    walk.look("the meadow", (30, 4))
    walk.go((-29, LANE_Y), LANE[5])
    walk.check("hears the river", "zone:water", ">", 0.4)
    walk.check("stays dry on the bridge", "swimming", "==", False)
    walk.go(*LANE[6:], (SQUARE[0] - 5, SQUARE[1] - 2))
    walk.look("the square", in_the_inn(-2, 0), 0.1)
    walk.check("reaches the market", "in:market", "==", True)
    walk.go(in_the_inn(0, -inn.DEPTH / 2 - 1))
    walk.steps.append({"tick": walk.tick, "action": "use", "actionId": "interact"})
    walk.tick += _DOOR_TICKS
    walk.check("opens the door", "mover:door:progress", "==", 1)
    foot = inn.STAIRS_FOOT - 0.6
    walk.go(in_the_inn(0, -1.7))
    walk.check("enters the inn", "zone", "==", "taproom")
    walk.look("the taproom", in_the_inn(3, 1), 0.1)
    walk.go(in_the_inn(-3.3, foot), in_the_inn(inn.STAIRS_X, foot))
    walk.go(in_the_inn(inn.STAIRS_X, 2.6), in_the_inn(-2.4, 2.05))
    walk.face(in_the_inn(2.5, -2.2), -0.42)
    walk.tick += 30
    walk.check("treads on boards", "played:step-wood", ">", 5)
    walk.expect.append({"id": "ends upstairs", "read": "y", "test": {"op": ">", "value": 2}})
    return {"seed": "valley", "ticks": walk.tick, "steps": walk.steps, "expect": walk.expect}
