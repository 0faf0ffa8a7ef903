"""Where each lod should take over."""

import math
from collections.abc import Sequence

SCREEN_ROWS = 1080
# Pixels that one metre covers at one metre, with a vertical view of 60 degrees.
FOCAL_LENGTH = SCREEN_ROWS / (2 * math.tan(math.radians(30)))
_LEAST_RISE = 1.25


def switch_distances(errors: Sequence[float], pixel_error: float, hysteresis: float) -> list[float]:
    """Where each error shrinks to `pixel_error`: rising, and the first beyond the hysteresis."""
    return spaced([error * FOCAL_LENGTH / pixel_error for error in errors], hysteresis + 1)


def spaced(wishes: Sequence[float], nearest: float) -> list[float]:
    """Each rounded up, to a tenth of a metre or to two digits, and well beyond the one before."""
    distances: list[float] = []
    for wish in wishes:
        distance = max(nearest, wish, 1e-9)
        scale = 10 ** max(1, 1 - math.floor(math.log10(distance)))
        distances.append(math.ceil(scale * distance) / scale)
        nearest = distances[-1] * _LEAST_RISE
    return distances


def spaced_by_looks(wishes: Sequence[float], hysteresis: float) -> tuple[list[float], float]:
    """The distances, and the hysteresis. Where that is 0, one that suits the first distance."""
    distances = spaced(wishes, hysteresis * _LEAST_RISE)
    return distances, hysteresis or (float(f"{distances[0] / 8:.2g}") if distances else 0.0)
