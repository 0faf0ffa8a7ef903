"""Where each lod should take over."""

import math
from collections.abc import Sequence

# Pixels that one metre covers at one metre, on 1080 rows with a vertical view of 60 degrees.
_FOCAL_LENGTH = 1080 / (2 * math.tan(math.radians(30)))


def switch_distances(errors: Sequence[float], pixel_error: float, hysteresis: float) -> list[float]:
    """Where each error shrinks to `pixel_error`: rising, and the first beyond the hysteresis."""
    distances: list[float] = []
    floor = hysteresis + 1
    for error in errors:
        distances.append(math.ceil(10 * max(floor, error * _FOCAL_LENGTH / pixel_error)) / 10)
        floor = distances[-1] * 1.25
    return distances
