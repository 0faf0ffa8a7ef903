"""Guards stacks of narrow ledges, such as planks, shelves and courses of blocks.

The engine's walker stands on any top that it touches, even by its very edge, so it would walk up.
"""

from collections.abc import Iterator

import numpy as np

from engine_runtime.geometry.ranges import ranges
from engine_runtime.records import Floats

from .spans import COLUMN, MM, Ints, Spans, components

_PROUD = 0.001  # How far a guard stands out. Faces that are nearer than this are flush.
# A round body finds no footing on a ledge within both: in metres, and as a share of the next rise.
_NARROW, _NARROW_SHARE = 0.12, 0.36
_LEAST_RISE = 0.03
_STRIP = 2.0  # Metres of face, in which pairs are looked for.
_MOST_STRIPS = 200_000
_PAIRS_AT_ONCE = 1_000_000


def guards(
    corners: Floats, step: float, jump: float, owners: Ints | None = None
) -> tuple[Floats, Ints]:
    """Boxes to add, and a row of `corners` that each lies on.

    With `owners`, for ledges between boxes of different owners. Without, for those of one fit.
    """
    found, rows = [np.empty((0, 6))], [np.empty(0, np.int64)]
    for order in ((0, 1, 2, 3, 4, 5), (2, 1, 0, 5, 4, 3)):
        for is_mirrored in (False, True):
            # Each side in turn is brought to face -X, and its guards are brought back.
            boxes = _mirrored(corners[:, order]) if is_mirrored else corners[:, order]
            links = np.hstack([np.empty((2, 0), np.int64), *_links(boxes, max(step, jump), owners)])
            if links.size:
                own, lowest = _guards(boxes, links, step)
                found.append((_mirrored(own) if is_mirrored else own)[:, order])
                rows.append(lowest)
    return np.concatenate(found), np.concatenate(rows)


def _mirrored(boxes: Floats) -> Floats:
    return boxes[:, (3, 1, 2, 0, 4, 5)] * (-1, 1, 1, -1, 1, 1)


def _links(boxes: Floats, reach: float, owners: Ints | None) -> Iterator[Ints]:
    """(2, n): a ledge, and a box just behind its edge whose top is within reach of it."""
    face, _, back, _, top, front = boxes.T
    strip = max(_STRIP, float((front - back).sum()) / _MOST_STRIPS)
    first, last = (np.floor(side / strip).astype(np.int64) for side in (back, front))
    rows, strips = ranges(first, last - first + 1)
    keys = strips + 1j * face[rows]  # Complex numbers sort by one part, and then by the other.
    order = np.argsort(keys)
    rows, strips, keys = rows[order], strips[order], keys[order]
    starts = np.searchsorted(keys, keys + 1j * _PROUD * (1 if owners is None else -1))
    counts = np.searchsorted(keys, keys + 1j * _NARROW) - starts
    for part in np.array_split(np.arange(len(rows)), 1 + counts.sum() // _PAIRS_AT_ONCE):
        own, other = ranges(starts[part], counts[part])
        low, high = rows[part[own]], rows[other]
        rise, begin = top[high] - top[low], np.maximum(back[low], back[high])
        is_link = (rise > _LEAST_RISE) & (rise <= reach) & (begin // strip == strips[other])
        is_link &= np.minimum(front[low], front[high]) - begin > 2 * _PROUD
        is_link &= face[high] - face[low] < _NARROW_SHARE * rise
        if owners is not None:
            is_link &= owners[low] != owners[high]
        yield np.stack([low[is_link], high[is_link]])


def _guards(boxes: Floats, links: Ints, step: float) -> tuple[Floats, Ints]:
    """Each stack is cut into upright bands where a link ends, so that openings in it stay open."""
    face, bottom, back, _, top, front = boxes.T
    stacks = components(len(boxes), links)[links[0]]
    ledge, above = np.array([back, front])[:, links].transpose(1, 0, 2)
    # A ledge that goes on round a corner is guarded to its end.
    is_corner = (np.abs(ledge - above) < _NARROW) & (np.diff(face[links], axis=0) >= _PROUD)
    ends = stacks + 1j * np.where(is_corner, ledge, above.clip(*ledge)).round(3)
    cuts = np.unique(ends)
    first, last = np.searchsorted(cuts, ends)
    own, bands = ranges(first, last - first)
    low, high = links[:, own]
    heights = ((top - top.min()) * MM).round().astype(np.int64)
    starts, stops = (bands * COLUMN + heights[rows] for rows in (low, high))
    order = np.argsort(starts, kind="stable")
    low, high, starts, stops = low[order], high[order], starts[order], stops[order]
    runs = Spans.joining(starts, stops, within=round(_LEAST_RISE * MM))
    firsts = np.searchsorted(starts, runs.starts)
    outer = np.minimum.reduceat(np.minimum(face[low], face[high]), firsts)
    inner, highest = (np.maximum.reduceat(values[high], firsts) for values in (face, top))
    # A lone ledge is more often the seam of a floor, before something that stands on it.
    is_lone = np.maximum.reduceat(starts, firsts) - runs.starts <= _LEAST_RISE * MM
    is_kept = ~is_lone | (inner - outer < _PROUD)
    is_kept &= highest - np.minimum.reduceat(bottom[low], firsts) > step
    lowest, bands = low[firsts][is_kept], runs.cells[is_kept]
    shapes = np.column_stack([outer - _PROUD, top[low[firsts]], inner + 10 * _PROUD, highest])
    # Like bands that are side by side become one.
    order = np.lexsort([bands, *shapes[is_kept].round(3).T])
    shapes, bands, lowest = shapes[is_kept][order], bands[order], lowest[order]
    is_first = np.ones(len(bands), bool)
    is_first[1:] = (np.diff(bands) != 1) | np.diff(shapes.round(3), axis=0).any(axis=1)
    begin, end = cuts.imag[bands[is_first]], cuts.imag[bands[np.roll(is_first, -1)] + 1]
    shapes = shapes[is_first]
    return np.column_stack([shapes[:, :2], begin, shapes[:, 2:], end]), lowest[is_first]
