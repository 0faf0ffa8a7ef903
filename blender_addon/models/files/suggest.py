"""Good lods and distances for a model, from its size and its triangle count."""

import math
from collections.abc import Sequence

from bake.switch_distances import switch_distances

_RATIOS = (0.5, 0.2, 0.06)
_FEWEST_TRIANGLES = 12
TOO_SIMPLE = 48
_HEAVY = 20_000
_EDGE_PIXELS = 14.0  # A lod takes over where its average edge looks this long.


def suggested_ratios(triangles: int) -> list[float]:
    """Empty for a model too simple to gain anything."""
    if triangles < TOO_SIMPLE:
        return []
    ratios = (*_RATIOS, 0.015) if triangles > _HEAVY else _RATIOS
    return [ratio for ratio in ratios if ratio * triangles >= _FEWEST_TRIANGLES]


def suggested_distances(area: float, triangles: Sequence[float], hysteresis: float) -> list[float]:
    """In whole metres, for lods with those counts of a surface of `area` square metres."""
    edges = [math.sqrt(2 * area / max(count, 1)) for count in triangles]
    return [float(math.ceil(far)) for far in switch_distances(edges, _EDGE_PIXELS, hysteresis + 3)]
