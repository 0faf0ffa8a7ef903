"""Draws the edges of what is solid near the player."""

import math

import gpu

from engine_runtime.collision.solids import Solids
from engine_runtime.records import Point3

from ..core.drawing import draw_lines, line_batch
from .view import Stage

_COLOUR = (0.1, 1.0, 0.45, 0.9)
_REACHES = (40.0, 20.0, 10.0, 5.0, 2.5)
_MOST_EDGES = 200_000


class SolidOutlines:
    def __init__(self, solids: Solids) -> None:
        self._solids = solids
        self._batch: gpu.types.GPUBatch | None = None
        self._middle: Point3 = (math.inf, 0.0, 0.0)
        self._reach = _REACHES[0]

    def draw(self, eye: Point3) -> None:
        if math.dist(eye, self._middle) > self._reach / 5:
            self._gather(eye)
        if self._batch:
            # Lines that lie on a drawn surface would flicker, so they are drawn nearer.
            with gpu.matrix.push_pop():
                location = Stage.space.location(eye)
                gpu.matrix.translate(location)
                gpu.matrix.scale_uniform(0.99)
                gpu.matrix.translate([-part for part in location])
                draw_lines(self._batch, _COLOUR, width=1.0, hidden=0.0)

    def _gather(self, eye: Point3) -> None:
        """As far out as a dense level allows."""
        self._middle, (x, y, z) = eye, eye
        for reach in reversed(_REACHES):
            edges = self._solids.edges(
                (x - reach, y - reach, z - reach), (x + reach, y + reach, z + reach)
            )
            self._reach = reach
            if len(edges) > _MOST_EDGES / 4:
                break
        self._batch = (
            line_batch(Stage.space.locations(edges.reshape(-1, 3))) if len(edges) else None
        )
