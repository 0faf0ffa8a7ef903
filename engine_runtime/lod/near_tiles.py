"""Which tiles of instances are near enough to be held, each in one of a fixed number of slots."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine_runtime.instances.tiled import TileOfSet
from engine_runtime.level import Level
from engine_runtime.level.instance_sets import InstanceSet
from engine_runtime.level.models import Model
from engine_runtime.records import Floats, Point3

from .quality_tiers import TIERS

_AHEAD = 8.0  # A tile is wanted this long before any of it is drawn, in metres.
_STEP = 2.0
_FURTHEST = max(tier.draw_distance for tier in TIERS.values())
_PROBES = 200


class NearTiles:
    def __init__(
        self, tiles: Sequence[TileOfSet], level: Level, radius_of: Callable[[Model], float]
    ) -> None:
        def limits(owner: InstanceSet) -> tuple[float, float]:
            known = [it for it in owner.species if it.model in level.models]
            radii = (radius_of(level.models[it.model]) * (it.max_scale or 1) for it in known)
            return max(it.draw_distance or math.inf for it in owner.species), max(radii, default=0)

        self._tiles, by_set = tiles, {it.id: limits(it) for it in level.instance_sets}
        self._boxes = np.reshape([it.record.box for it in tiles], (-1, 4)).T
        self._distances, self._radii = np.reshape([by_set[it.owner.id] for it in tiles], (-1, 2)).T
        self.slots = self.most_at_once(_FURTHEST)
        self._held = np.full(self.slots, -1)
        self._waiting: list[int] = []  # The nearest last.
        self._free: list[int] = []
        self._asked: tuple[float, float, float] = (math.inf,) * 3

    def arrivals(
        self, eye: Point3, draw_distance: float, most: float
    ) -> Iterator[tuple[int, TileOfSet]]:
        """The nearest first, each with the lowest free slot."""
        asked = eye[0], eye[2], draw_distance
        if self.slots and not math.dist(asked, self._asked) < _STEP:
            self._asked, gaps = asked, self._gaps(*asked)
            nearest = np.argsort(gaps, kind="stable")[: self.slots]
            wanted = nearest[gaps[nearest] <= _AHEAD]
            self._waiting = wanted[~np.isin(wanted, self._held)][::-1].tolist()
            self._free = np.flatnonzero(~np.isin(self._held, wanted))[::-1].tolist()
        for _ in range(int(min(most, len(self._waiting)))):
            slot = self._free.pop()
            self._held[slot] = self._waiting.pop()
            yield slot, self._tiles[self._held[slot]]

    def _gaps(self, x: float, z: float, draw_distance: float) -> Floats:
        """How far the eye is from seeing each tile."""
        left, back, right, front = self._boxes
        away = np.hypot(x - np.clip(x, left, right), z - np.clip(z, back, front))
        return away - np.minimum(self._distances, draw_distance + self._radii)

    def most_at_once(self, draw_distance: float) -> int:
        """Seen from some of the tiles, and a few more. With no slot left, the furthest give way."""
        middles = (self._boxes[:2] + self._boxes[2:]).T / 2
        probes = middles[:: 1 + len(middles) // _PROBES]
        counts = (np.count_nonzero(self._gaps(x, z, draw_distance) <= _AHEAD) for x, z in probes)
        return min(len(middles), round(1.2 * max(counts, default=0)) + 8)
