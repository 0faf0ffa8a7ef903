"""What bridges and tunnels share: a deck, and beams along it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine_runtime.authoring.plan import Course, RoadSettings
from engine_runtime.colour import hex_to_linear
from engine_runtime.geometry.polyline import points_at, sideways
from engine_runtime.geometry.splines import as_tuples
from engine_runtime.geometry.surface import Surface
from engine_runtime.level.paving import Deck, Layout
from engine_runtime.records import Floats, Point3
from engine_runtime.surfaces.ribbons import dashes

from .works import Spanned

type Faces = Iterator[tuple[Floats, str]]  # Quads that face outward, and their colour.

THICKNESS = 0.45
STONE = "#9a968c"
_UNDER_PAVING = 0.04


@dataclass(frozen=True)
class Structure:
    id: str
    settings: RoadSettings
    deck: tuple[Point3, ...]  # The top of its centre line.
    materials: tuple[str, str]  # Of the road's surface and its sidewalks, where it has them.
    layout: Layout

    @cached_property
    def origin(self) -> Point3:
        return self.deck[len(self.deck) // 2]

    @cached_property
    def surface(self) -> Surface:
        """About `origin`."""
        quads, colours = zip(*self._faces(), strict=True)
        corners = np.concatenate(quads).reshape(-1, 4, 3)
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        first = np.arange(0, 4 * len(corners), 4)[:, None]
        return Surface(
            type(self).__name__,
            corners.reshape(-1, 3),
            (first + np.array([0, 1, 2, 0, 2, 3])).reshape(-1, 3).astype(np.int32),
            colors=np.repeat(
                list(map(hex_to_linear, colours)), [4 * len(q) for q in quads], axis=0
            ),
            normals=np.repeat(normals, 4, axis=0),
            roughness=0.85,
        )

    def paved_decks(self) -> Iterator[Deck]:
        settings, (surface, sidewalk) = self.settings, self.materials
        if surface:
            yield Deck(points=self.deck, width=settings.width, surface=surface, layout=self.layout)
        layout = replace(self.layout, size=max(0.01, settings.sidewalk_texture_size))
        for side in (-1, 1) if sidewalk and settings.paved_width > settings.width else ():
            across = side * (settings.width + settings.sidewalk_width) / 2
            points = as_tuples((self._offset(across, 0.04 + _UNDER_PAVING) + self.origin).round(3))
            yield Deck(
                points=points, width=settings.sidewalk_width, surface=sidewalk, layout=layout
            )

    @cached_property
    def _line(self) -> Floats:
        return np.subtract(self.deck, self.origin)

    def _offset(self, across: float, up: float, line: Floats | None = None) -> Floats:
        moved = (self._line if line is None else line).copy()
        moved[:, ::2] += sideways(moved) * across
        moved[:, 1] += up
        return moved

    def _faces(self) -> Faces:
        raise NotImplementedError

    def _roadway(self, bare: str) -> Faces:
        settings = self.settings
        half = settings.width / 2
        top, colour = -_UNDER_PAVING * bool(self.materials[0]), settings.color
        yield from self._beam(
            -half, half, -THICKNESS, top, colour if settings.use_surface else bare
        )

    def _sidewalk(self, side: int) -> Faces:
        half, edge = self.settings.width / 2, self.settings.paved_width / 2
        if edge > half:
            inner, outer = sorted((side * half, side * edge))
            yield from self._beam(inner, outer, -THICKNESS, 0.04, self.settings.sidewalk_color)

    def _markings(self) -> Faces:
        settings, half = self.settings, self.settings.width / 2
        if settings.use_surface and settings.use_markings:
            wide = max(0.125, 0.035 * half)
            for start in np.arange(len(dashes(self._line[:, ::2], 3.2, 4.0))) * 7.2:
                dash = points_at(self._line, np.linspace(start, start + 3.2, 4) + 2)
                yield from self._beam(-wide, wide, 0, 0.03, settings.marking_color, dash)

    def _beam(
        self,
        left: float,
        right: float,
        bottom: float,
        top: float,
        colour: str,
        line: Floats | None = None,
    ) -> Faces:
        return self._prism(
            [(left, top), (right, top), (right, bottom), (left, bottom)], colour, line
        )

    def _prism(
        self, outline: Sequence[tuple[float, float]], colour: str, line: Floats | None = None
    ) -> Faces:
        """Four corners of (across, up), from the top left to the right, drawn along the deck."""
        edges = np.array([self._offset(across, up, line) for across, up in outline])
        following = np.roll(edges, -1, axis=0)
        sides = [edges[:, :-1], following[:, :-1], following[:, 1:], edges[:, 1:]]
        yield np.stack(sides, axis=2).reshape(-1, 4, 3), colour
        yield np.array([edges[::-1, 0], edges[:, -1]]), colour


def is_structure(identifier: str) -> bool:
    """Whether a placement is a road's own bridge or tunnel."""
    return bool(re.fullmatch(r"[^/]*/(bridge|tunnel)-\d+", identifier))


def span_settings(course: Course, span: Spanned) -> RoadSettings:
    """A span has one width: the greatest that the road has there."""
    width = course.settings.width * float(span.track.radii.max())
    return replace(course.settings, width=width)


def span_materials(course: Course) -> tuple[str, str]:
    names = (*(course.materials if course.settings.use_surface else ()), "", "", "")
    return names[0], names[2]


def deck_rise(settings: RoadSettings) -> float:
    """Level with the drawn road, which lies two elevations above the bare ground."""
    return 2 * max(settings.elevation, 0.02) if settings.use_surface else 0.06
