"""What is drawn on the ground as a band: the roads, and a scene document's ordinary paths."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine_runtime.geometry.polyline import subdivided
from engine_runtime.level import Level
from engine_runtime.level.document import DocumentPath
from engine_runtime.level.environment import Line, Road
from engine_runtime.level.paving import Corner, Layout
from engine_runtime.records import Floats, Point2

from .ribbons import rounded_corners

_PATH_COLOUR = "#7a6444"


@dataclass(frozen=True)
class Strip:
    path: tuple[Point2, ...]
    half: float
    colour: str
    elevation: float
    lift: float = 0.0
    kerb: float = 0.0
    sidewalk: float = 0.0
    sidewalk_colour: str = ""
    marking_colour: str = ""  # Empty without markings.
    halves: tuple[float, ...] = ()  # At each point. Its distances are then less the extra width.
    looks: tuple[str, str, str] = ("", "", "")  # Of the surface, the kerbs and the sidewalks.
    layout: Layout = Layout()  # noqa: RUF009  It is frozen.
    sidewalk_size: float = 2.0
    corners: tuple[Corner, ...] = ()
    rank: int = 0

    @property
    def reach(self) -> float:
        return self.half + self.sidewalk

    @cached_property
    def widest(self) -> float:
        """How far it reaches from its line at any point, but for its corners."""
        return max((self.half, *self.halves)) + self.sidewalk

    @cached_property
    def furthest(self) -> float:
        radii = (math.dist(it.center, it.first) for it in self.corners)
        return self.widest + 2 * max(radii, default=0)

    @property
    def loop(self) -> float:
        """Its length if it ends at its start, or else zero."""
        return float(self.line.along[-1]) * (self.path[0] == self.path[-1])

    @cached_property
    def line(self) -> Line:
        return Line.of(self.path)

    @cached_property
    def open_ends(self) -> list[tuple[Floats, Floats]]:
        """The ends that are cut square, each with its outward direction."""
        ends, points = [], subdivided(self.line.points, max(self.reach, 1.0))
        for line in () if self.path[0] == self.path[-1] else (points, points[::-1]):
            steps = line - line[0]
            distances = np.hypot(*steps.T)
            is_near = distances <= 3 * self.reach
            if not np.any(
                is_near[1:] > is_near[:-1]
            ):  # A cut would go through a line that returns.
                inward = np.argmax(distances > 0)
                ends.append((line[0], -steps[inward] / distances[inward]))
        return ends


def strips_of(level: Level) -> list[Strip]:
    """A junction has the look of the first: the road that was joined, or else the widest.

    Paths lie under roads.
    """
    drawn = (road for road in level.environment.roads if not road.is_step)
    roads = sorted(map(_road_strip, drawn), key=lambda strip: (strip.rank, -strip.half))
    paths = list(map(path_strip, drawn_paths(level)))
    return [
        strip
        for strip in roads + paths
        if strip.half > 0 and any(point != strip.path[0] for point in strip.path)
    ]


def drawn_paths(level: Level) -> list[DocumentPath]:
    return [path for path in level.document.paths if path.kind != "scatter"]


def _road_strip(road: Road) -> Strip:
    """It is kept with the road, as its `line` is."""
    return vars(road).get("strip") or vars(road).setdefault("strip", _new_strip(road))


def _new_strip(road: Road) -> Strip:
    if paving := road.paving:
        return replace(
            _new_strip(replace(road, path=paving.path, width=paving.width, paving=None)),
            halves=tuple(width / 2 for width in paving.widths),
            looks=(paving.surface or "", paving.kerb or "", paving.sidewalk or ""),
            layout=paving.layout,
            sidewalk_size=paving.sidewalk_size,
            corners=paving.corners,
            rank=paving.rank,
        )
    return Strip(
        path=road.path,
        half=road.width / 2,
        colour=road.color,
        elevation=road.elevation,
        lift=max(0.0, road.elevation),
        kerb=min(max(0.4, 0.09 * road.width), road.width / 4),
        sidewalk=max(0.0, road.sidewalk.width) if road.sidewalk else 0.0,
        sidewalk_colour=road.sidewalk.color if road.sidewalk else "",
        marking_colour=road.marking_color if road.markings else "",
    )


def path_strip(path: DocumentPath) -> Strip:
    width = 4.0 if path.width is None else path.width
    corners = [(point.x, point.z) for point in path.points]
    given = (path.meta.get("color"), path.color, _PATH_COLOUR)
    colour = next(c for c in given if isinstance(c, str) and re.fullmatch("#[0-9a-fA-F]{6}", c))
    return Strip(tuple(rounded_corners(corners, max(1.5, 0.9 * width), 6)), width / 2, colour, 0.06)
