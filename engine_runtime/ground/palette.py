"""The three colours of the ground at each point: its material's, its band's and its regions'."""

import math
from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine_runtime.geometry.blending import ease, length, mix, ratio
from engine_runtime.geometry.polyline import closest
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.level.environment import (
    BiomeBand,
    CircleRegion,
    Material,
    PolylineRegion,
    RectRegion,
    Region,
    Terrain,
)
from engine_runtime.records import Floats

from .batches import flat, in_batches
from .point_height import Neighbourhoods

type Bytes = NDArray[np.uint8]
type Indices = NDArray[np.intp]

# Low, high and waterline.
MATERIALS: dict[Material, tuple[str, str, str]] = {
    "grass": ("#30402c", "#7f8b50", "#1d4c6e"),
    "sand": ("#9c8354", "#e0c98a", "#2f6f8f"),
    "snow": ("#c7d3dc", "#ffffff", "#3a6ea5"),
    "rock": ("#3a3a3d", "#8a8a8d", "#1d4c6e"),
    "ash": ("#2b2622", "#5c534a", "#3a3630"),
    "highland": ("#414f33", "#a3a86b", "#365f63"),
    "slate": ("#2f3540", "#7d8896", "#26404f"),
}


def style_colours(style: Terrain | BiomeBand | Region) -> tuple[str, str, str]:
    low, high, waterline = MATERIALS[style.material]
    if own := style.colors:
        return own.low or low, own.high or high, own.waterline or waterline
    return low, high, waterline


def falloff_of(region: Region) -> float:
    if region.falloff is not None:
        return max(0.0, region.falloff)
    if isinstance(region, RectRegion):
        return max(0.0, min(region.half_extents) / 2)
    return max(0.0, (region.radius if isinstance(region, CircleRegion) else region.width) / 2)


def reach_of(region: Region) -> float:
    """How far from its `line` a region can paint."""
    return _core_radius(region) + falloff_of(region) + 1e-6


class Palette:
    def __init__(self, terrain: Terrain) -> None:
        self._bands = sorted(terrain.biome_bands, key=lambda band: band.z)
        self._styles: list[Terrain | BiomeBand] = [*self._bands] or [terrain]
        self._band_colours = _colour_table(self._styles)
        self._regions = regions = terrain.material_regions
        self._colours = _colour_table(list(regions))
        self._lines = PolylineSet([r.line.points for r in regions], [reach_of(r) for r in regions])
        self._shapes = np.array([_shape_row(region) for region in regions]).reshape(-1, 7).T.copy()

    def __call__(self, x: ArrayLike, z: ArrayLike) -> Bytes:
        """sRGB bytes, shaped (..., 3, 3): low, high and waterline, each as red, green and blue."""
        rows = in_batches(self._paint, x, z)
        return rows.reshape((*rows.shape[:-1], 3, 3))

    def material_at(self, x: float, z: float) -> Material:
        for line, segments in reversed(self._near.at(x, z)[0]):
            region = self._regions[line]
            outside = closest(segments, x, z)[0] - _core_radius(region)
            if isinstance(region, RectRegion):
                offset = x - region.center[0], z - region.center[1]
                outside = float(_outside_rect(*offset, self._shapes[3:, line]))
            if outside <= falloff_of(region) / 2:
                return region.material
        if not self._bands:
            return self._styles[0].material
        return min(self._bands, key=lambda band: abs(band.z - z)).material

    @cached_property
    def _near(self) -> Neighbourhoods:
        return Neighbourhoods([self._lines])

    def _paint(self, x: Floats, z: Floats) -> Bytes:
        colours = self._banded(z.ravel())
        x, z = flat(x, z)
        colours = np.repeat(colours, len(x) // max(1, len(colours)), axis=0)
        for at, regions, kept in self.strokes(x, z):
            colours[at] = _blend(self._colours[regions], colours[at], kept)
        return colours

    def strokes(self, x: Floats, z: Floats) -> Iterator[tuple[Indices, Indices, Floats]]:
        """From the bottom up: some points, the region over each, and how much it lets through."""
        hits = self._lines.hits(x, z)
        radius, falloff, is_rect = self._shapes[:3, hits.line]
        outside = hits.distance - radius
        rects = hits.take(rows := np.flatnonzero(is_rect))
        centre_x, centre_z = self._lines.feet(rects)
        offsets = x[rects.point] - centre_x, z[rects.point] - centre_z
        outside[rows] = _outside_rect(*offsets, self._shapes[3:, rects.line])

        painted = np.flatnonzero(outside <= falloff)
        hits, kept = hits.take(painted), ease(ratio(outside[painted], falloff[painted]))
        for rows in hits.layers():
            yield hits.point[rows], hits.line[rows], kept[rows]

    def regions_in(self, left: float, top: float, right: float, bottom: float) -> list[Region]:
        """Those that may paint there."""
        found = self._lines.line[self._lines.overlapping(left, top, right, bottom)]
        return [self._regions[line] for line in np.unique(found).tolist()]

    def _banded(self, z: Floats) -> Bytes:
        if len(self._bands) < 2:
            return np.repeat(self._band_colours, len(z), axis=0).astype(np.uint8)
        places, fades = np.array([(band.z, band.fade) for band in self._bands]).T
        first = np.clip(np.searchsorted(places, z) - 1, 0, len(places) - 2)
        middle = (places[first] + places[first + 1]) / 2
        half = np.minimum(fades[first], fades[first + 1]) / 2
        share = np.where(z >= middle + half, 1.0, ease(ratio(z - (middle - half), 2 * half)))
        share[z <= middle - half] = 0
        beyond = z >= places[-1]
        first[beyond], share[beyond] = len(places) - 2, 1
        before = z <= places[0]
        first[before], share[before] = 0, 0
        return _blend(self._band_colours[first], self._band_colours[first + 1], share)


def _blend(start: Floats, end: Floats | Bytes, t: Floats) -> Bytes:
    return (mix(start, end.astype(np.float64), t[:, None]) + 0.5).astype(np.uint8)


def _colour_table(styles: list[Terrain | BiomeBand] | list[Region]) -> Floats:
    packed = b"".join(_channels(style_colours(style)) for style in styles)
    return np.frombuffer(packed, dtype=np.uint8).reshape(-1, 9).astype(np.float64)


@cache
def _channels(colours: tuple[str, str, str]) -> bytes:
    return bytes.fromhex("".join(colour[1:] for colour in colours))


def _core_radius(region: Region) -> float:
    if isinstance(region, RectRegion):
        return math.hypot(*region.half_extents)
    return region.width / 2 if isinstance(region, PolylineRegion) else region.radius


def _shape_row(region: Region) -> tuple[float, ...]:
    if isinstance(region, RectRegion):
        turn = math.cos(region.rotation_y), math.sin(region.rotation_y)
        return 0, falloff_of(region), True, *region.half_extents, *turn
    return _core_radius(region), falloff_of(region), False, 0, 0, 0, 0


def _outside_rect(dx: Floats | float, dz: Floats | float, rect: Floats) -> Floats:
    half_x, half_z, cos, sin = rect
    along, across = dx * cos + dz * sin, -dx * sin + dz * cos
    return length(np.maximum(0, np.abs(along) - half_x), np.maximum(0, np.abs(across) - half_z))
