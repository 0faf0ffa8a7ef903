"""Lays the charts of some shapes side by side in one texture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.rasteriser import Fragments, Sieve, rasterise
from bake.geometry.views import Views

from .charts import Charts, grown_charts, split_off
from .shape import Shape

# Each chart has a cell of whole blocks, so that the first two mipmaps never mix two charts.
BLOCK, PADDING = 4, 2
_SMALLEST, _LARGEST = 32, 2048
_LAYERS = 5
_LEAST_DENSITY, _MOST_DENSITY = 0.8, 1.3  # Of what is asked for, to fill a power of two.


@dataclass(frozen=True)
class Sheet:
    """One shape's place in an atlas. Texels are counted along rows, from the top left."""

    shape: Shape
    charts: Charts
    corners: Array  # (charts, 2) The top left of each cell.
    cells: Array  # (charts, 2) Its width and height.
    density: float  # Texels to the metre.
    width: int
    height: int

    @cached_property
    def uvs(self) -> Array:
        """(triangles, 3, 2), in texels."""
        mesh = self.shape.mesh
        return self.projected(mesh.positions[mesh.triangles], self.charts.chart_of)[..., :2]

    def projected(self, corners: Array, charts: Array) -> Array:
        """Triangles' corners on those charts: texels to the right and down, and the depth."""
        flat = np.einsum("tij,tcj->tci", self.charts.axes[charts], corners)
        middles = self.charts.lows + self.charts.sizes / 2
        flat[..., :2] = (flat[..., :2] - middles[charts, None]) * (self.density, -self.density)
        flat[..., :2] += (self.corners + self.cells / 2)[charts, None]
        flat[..., 2] -= flat[..., 2].mean()
        return flat.astype(np.float32)

    def texels(self, seen: Fragments) -> Array:
        uvs = np.einsum("nc,nck->nk", seen.weights, self.uvs.take(seen.triangles, axis=0))
        texels = uvs[:, 1].astype(np.intp) * self.width + uvs[:, 0].astype(np.intp)
        return texels.clip(0, self.width * self.height - 1)

    def drawn(self, projected: Array, sieve: Sieve | None = None) -> Fragments:
        """Those triangles in the texture, whose texels are then the fragments' pixels."""
        side = self.width
        view = Views(np.eye(3)[None], np.array([[side / 2, -side / 2, 0]]), side, side)
        points = projected.reshape(-1, 3) * np.array([1, -1, self.density], np.float32)
        return rasterise(view, points, np.arange(len(points)).reshape(-1, 3), True, sieve)

    @cached_property
    def chart_at(self) -> Array:
        """For each texel the chart whose cell it is in, or -1."""
        found = np.full((self.height, self.width), -1, np.int32)
        for chart, (x, y, across, down) in enumerate(
            np.hstack([self.corners, self.cells]).tolist()
        ):
            found[y : y + down, x : x + across] = chart
        return found.ravel()


def lay_out(shapes: Sequence[Shape], density: float) -> list[Sheet]:
    """At about `density` texels to the metre."""
    charts = [Charts.of(shape, grown_charts(shape)) for shape in shapes]
    for layer in range(_LAYERS):  # Each round peels the lowest off.
        sheets = _packed(shapes, charts, density)
        overlaps = [_overlapping(sheet) for sheet in sheets]
        if not any(it.any() for it in overlaps):
            return sheets
        charts = [
            Charts.of(it.shape, split_off(it.shape, it.charts.chart_of, apart, singly=layer > 2))
            for it, apart in zip(sheets, overlaps, strict=True)
        ]
    return _packed(shapes, charts, density)


def _overlapping(sheet: Sheet) -> Array:
    """The triangles that another of their chart lies over, as in a spiral."""
    mesh = sheet.shape.mesh
    projected = sheet.projected(mesh.positions[mesh.triangles], sheet.charts.chart_of)
    upper, lower = (sheet.drawn(projected * np.array([1, 1, way], np.float32)) for way in (1, -1))
    is_under = (upper.triangles != lower.triangles) & ((upper.depths + lower.depths) > 2)
    return (np.bincount(lower.triangles, is_under, len(projected)) > 1) & (sheet.shape.card_of < 0)


def _packed(shapes: Sequence[Shape], charts: Sequence[Charts], density: float) -> list[Sheet]:
    sizes = np.concatenate([it.sizes for it in charts])
    width, height, low = _SMALLEST, _SMALLEST, _LEAST_DENSITY * density
    while not _fit(_cells(sizes, low), width, height):
        if height >= _LARGEST and low * sizes.max() > 1:
            low *= 0.8
        else:
            width, height = (2 * width, height) if width == height else (width, width)
    high = low * _MOST_DENSITY / _LEAST_DENSITY
    for _ in range(4):
        middle = np.sqrt(low * high)
        fits = _fit(_cells(sizes, middle), width, height)
        low, high = (middle, high) if fits else (low, middle)
    cells = _cells(sizes, low)
    corners, ends = _shelved(cells, width)[0], np.cumsum([len(it.sizes) for it in charts])[:-1]
    parts = zip(shapes, charts, np.split(corners, ends), np.split(cells, ends), strict=True)
    return [Sheet(*part, float(low), width, height) for part in parts]


def _cells(sizes: Array, density: float) -> Array:
    return BLOCK * np.ceil((sizes * density + 2 * PADDING) / BLOCK).astype(np.intp)


def _fit(cells: Array, width: int, height: int) -> bool:
    return cells.prod(axis=1).sum() <= width * height and _shelved(cells, width)[1] <= height


def _shelved(cells: Array, width: int) -> tuple[Array, float]:
    """The highest first, each at the lowest place along the skyline. Corners, and the height."""
    corners, skyline = np.zeros_like(cells), np.zeros(width // BLOCK, np.intp)
    if cells[:, 0].max() > width:
        return corners, np.inf
    blocks = cells // BLOCK
    for chart in np.lexsort((-cells[:, 0], -cells[:, 1])).tolist():
        across, down = blocks[chart].tolist()
        floors, reach = skyline, 1
        while reach < across:  # The highest of each window, by doubling.
            step = min(reach, across - reach)
            floors, reach = np.maximum(floors[:-step], floors[step:]), reach + step
        left = int(floors.argmin())
        corners[chart] = left, floors[left]
        skyline[left : left + across] = floors[left] + down
    return corners * BLOCK, float(skyline.max() * BLOCK)


def nearest_filled(is_filled: Array, regions: Array, width: int) -> Array:
    """For each texel a filled one near it: of its own region, if that has any."""
    nearest = np.where(is_filled, np.arange(len(is_filled), dtype=np.int32), np.int32(-1))
    steps = (1, 1, *(2**power for power in range(width.bit_length() - 1)))
    for is_bounded in (True, False):
        empty = np.flatnonzero((nearest < 0) & ((regions >= 0) | (not is_bounded)))
        for step in steps:
            for way in (step, -step, step * width, -step * width):
                found = nearest.take(empty + way, mode="clip")
                if is_bounded:
                    found[regions.take(empty + way, mode="clip") != regions[empty]] = -1
                nearest[empty], empty = found, empty[found < 0]
    return np.where(nearest < 0, is_filled.argmax(), nearest)
