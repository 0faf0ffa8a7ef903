"""Fills the insides of closed shapes, so that a block is one box and not six."""

import numpy as np

from .grid import FittingGrid
from .raster import Pieces
from .spans import COLUMN, Spans, components

_CRACK = 50  # Millimetres: a lower slit does not open a shape.
_NARROW = 0.75  # Twice the area over the outline: a corridor this wide, or a square twice that.


def insides(solid: Spans, floors: Pieces, grid: FittingGrid, *, keeps_rooms: bool) -> Spans:
    """The sealed spaces that are narrow, and unless `keeps_rooms` those seen from behind."""
    columns = np.arange(len(grid)) * COLUMN
    bottom = int((solid.starts % COLUMN).min())
    gaps = Spans(columns + bottom, columns + COLUMN - 1) - solid
    is_open = gaps.ends % COLUMN == COLUMN - 1
    roofed = gaps.where(~is_open)
    if not len(roofed):
        return roofed
    nodes = np.where(is_open, 0, np.cumsum(~is_open))  # All that is under the sky is node 0.
    i, j = np.divmod(roofed.cells, len(grid.z))
    wide, deep = grid.x.widths[i], grid.z.widths[j]
    outline, links = 2 * (wide + deep), []
    for step, side in ((1, wide), (-1, wide), (len(grid.z), deep), (-len(grid.z), deep)):
        beside = gaps.moved(step)
        own, other = roofed.overlaps(beside)
        top = np.minimum(roofed.ends[own], beside.ends[other])
        is_joined = top - np.maximum(roofed.starts[own], beside.starts[other]) > _CRACK
        own, other = own[is_joined], nodes[other[is_joined]]
        outline[own] -= side[own]
        links.append(np.stack([own + 1, other])[:, (other == 0) | (step > 0)])
    spaces = components(len(roofed) + 1, np.hstack(links))[1:]

    area = np.bincount(spaces, wide * deep)
    is_filled = 2 * area < _NARROW * np.bincount(spaces, outline)
    if not keeps_rooms:
        up, down = (floors.where(way * floors.normals[:, 1] > 0) for way in (1, -1))
        is_behind = down.normals_at(roofed.starts)[:, 1] < 0
        is_behind &= up.normals_at(roofed.starts)[:, 1] == 0
        is_filled |= np.bincount(spaces, wide * deep * is_behind) > area / 2
    return roofed.where(is_filled[spaces] & (spaces > 0))
