"""A tunnel: an arched tube, which is solid, and the room that it takes from the ground."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine_runtime.authoring.plan import Course
from engine_runtime.geometry.polyline import arc_lengths, points_at, stretch
from engine_runtime.geometry.splines import as_tuples
from engine_runtime.ground.ground import Ground
from engine_runtime.level.paving import Bore

from .structures import STONE, THICKNESS, Faces, Structure, deck_rise, span_materials, span_settings
from .works import Spanned

_WALL = 0.7  # The ground is cut in the middle of it, where nobody sees the edge.
_VERGE = 0.4
_SEGMENT = 3.0
_ARCH_PARTS = 10
_FLOOR = "#6b6358"


@dataclass(frozen=True)
class Tunnel(Structure):
    @property
    def bore(self) -> Bore:
        """It starts a little way in, so that the ground reaches under the floor."""
        line = np.array(self.deck)
        inset = min(0.3, (length := arc_lengths(line)[-1]) / 4)
        return Bore(
            points=as_tuples(stretch(line, inset, length - inset).round(3)),
            width=round(2 * self._half + _WALL, 3),
            height=self.settings.tunnel_height + _WALL / 2,
        )

    @property
    def _half(self) -> float:
        return self.settings.paved_width / 2 + _VERGE

    def _faces(self) -> Faces:
        half, height = self._half, self.settings.tunnel_height
        roof, arch = height + _WALL, min(half, 0.45 * height)
        yield from self._roadway(_FLOOR)
        for side in (-1, 1):
            yield from self._sidewalk(side)
            verge = sorted((side * (half - _VERGE), side * half))
            yield from self._beam(verge[0], verge[1], -THICKNESS, 0.04, STONE)
            wall = sorted((side * half, side * (half + _WALL)))
            yield from self._beam(wall[0], wall[1], -THICKNESS - 1, roof, STONE)
        turns = np.linspace(math.pi, 0, _ARCH_PARTS + 1)
        vault = zip(half * np.cos(turns), height - arch + arch * np.sin(turns), strict=True)
        for left, right in pairwise(vault):
            yield from self._prism([(left[0], roof), (right[0], roof), right, left], STONE)
        yield from self._markings()


def span_tunnel(identifier: str, course: Course, span: Spanned, ground: Ground) -> Tunnel:
    """Its ends are on the ground as the road has left it."""
    settings, length = span_settings(course, span), span.track.length
    along = np.linspace(0, length, math.ceil(length / _SEGMENT) + 1)
    deck = points_at(span.track.points, along)
    misses = ground.heights_under_roads(*deck[[0, -1], ::2].T) - deck[[0, -1], 1]
    # A tunnel at the very end of its road may end deep in the hill.
    deck[:, 1] += np.interp(along, (0, length), misses * (np.abs(misses) < 1)) + deck_rise(settings)
    return Tunnel(
        identifier, settings, as_tuples(deck.round(3)), span_materials(course), span.layout
    )
