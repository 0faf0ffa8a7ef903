"""What lies about to be collected: the level's own pickups, and dropped loot."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from engine_runtime.collision.solids import HEIGHT
from engine_runtime.level.gameplay.game_loop import Pickup
from engine_runtime.play.snapshot_fields import load_fields, save_fields
from engine_runtime.records import Json, Point3, decode

from .geometry import Cylinder

MOST_LOOT = 256  # Lying about at once. The oldest goes first.
_CELL = 4.0
_LOOT_REACH = 1.2


@dataclass
class Loot:
    item: str
    count: int
    worth: float  # Of them all.
    model: str | None
    position: Point3


class Pickups:
    def __init__(self, pickups: Sequence[Pickup]) -> None:
        self.all = pickups
        self.present = np.zeros(len(pickups), dtype=bool)
        self.loot: list[Loot] = []
        self._spots = np.array([pickup.position for pickup in pickups]).reshape(-1, 3)
        self._radii = np.array([pickup.radius for pickup in pickups])
        self._cell = (math.nan,) * 3  # Where the pickups in `_near` were looked up from.
        self._near: list[int] = []

    def lay_out(self, change: str | None) -> None:
        self.present[:] = [pickup.only_in in (None, change) for pickup in self.all]
        self.loot = []

    def drop(self, loot: Loot) -> None:
        self.loot = [*self.loot[1 - MOST_LOOT :], loot]

    def collect(
        self, feet: Point3, girth: float, can_reach: Callable[[Point3], bool]
    ) -> Iterator[Pickup | Loot]:
        """Take what is in reach of someone whose radius is `girth`."""
        player, cell = (
            Cylinder("", feet, girth, HEIGHT),
            (feet[0] // _CELL, feet[2] // _CELL, girth),
        )
        if cell != self._cell:
            apart = np.abs(self._spots[:, ::2] - feet[::2]).max(axis=1)
            self._near = np.flatnonzero(apart <= self._radii + girth + _CELL).tolist()
            self._cell = cell
        for index in self._near:
            pickup = self.all[index]
            is_near = self.present[index] and player.distance_to(pickup.position) <= pickup.radius
            if is_near and can_reach(pickup.position):
                self.present[index] = False
                yield pickup
        for loot in [loot for loot in self.loot if player.distance_to(loot.position) < _LOOT_REACH]:
            if can_reach(loot.position):
                self.loot.remove(loot)
                yield loot

    def snapshot(self) -> Json:
        present = [pickup.id for pickup in compress(self.all, self.present)]
        return {"present": present, "loot": list(map(save_fields, self.loot))}

    def restore(self, saved: Json) -> None:
        present = set(decode(tuple[str, ...], saved["present"], "present"))
        self.present[:] = [pickup.id in present for pickup in self.all]
        self.loot = [load_fields(Loot, loot, largest=1e20) for loot in saved["loot"]]
