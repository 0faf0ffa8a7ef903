"""Lines to keep off, as the discs of `meta.avoid`. The engine would draw a document path."""

import math

import numpy as np

from engine_runtime.geometry.polyline import arc_lengths, points_at
from engine_runtime.geometry.spatial_index import Extent
from engine_runtime.level.environment import Clearing
from engine_runtime.records import Floats

_FEATHER = 0.75
_BULGE = 0.12  # How far, as a share of the half width, a disc reaches past a straight corridor.


def corridor_discs(line: Floats, half_width: float) -> list[Clearing]:
    """Their full influence covers all that is within `half_width` of the [x, z] line."""
    along, reach = arc_lengths(line), half_width + max(_BULGE * half_width, 0.25)
    step = 2 * math.sqrt(reach**2 - half_width**2)
    places = np.linspace(0, along[-1], max(math.ceil(along[-1] / step), 1) + 1)
    centres = points_at(line, places)

    # Where the line bends away from the chord between two centres, both discs grow by as much.
    gaps = np.clip(np.searchsorted(places, along) - 1, 0, len(places) - 2)
    on_chords = np.stack([np.interp(along, places, column) for column in centres.T], axis=1)
    strays = np.zeros(len(places))
    for end in (gaps, gaps + 1):
        np.maximum.at(strays, end, np.linalg.norm(line - on_chords, axis=1))
    radii = np.ceil(100 * (reach + strays + _FEATHER) + 1) / 100
    return [
        Clearing(x=x, z=z, radius=radius, feather=_FEATHER)
        for (x, z), radius in zip((centres.round(2) + 0.0).tolist(), radii.tolist(), strict=True)
    ]


def touches(disc: Clearing, box: Extent) -> bool:
    left, back, right, front = box
    outside = max(left - disc.x, 0, disc.x - right), max(back - disc.z, 0, disc.z - front)
    return math.hypot(*outside) < disc.radius
