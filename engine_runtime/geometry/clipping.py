"""Cuts triangles where a value, given at their corners, passes zero."""

from typing import NamedTuple

import numpy as np

from engine_runtime.records import Floats


class Split(NamedTuple):
    inside: Floats
    outside: Floats
    seam: Floats  # (n, 2, columns). Seen from the front, the inside is on each edge's left.


def split(triangles: Floats, values: Floats) -> Split:
    """Triangles are (n, 3, columns), all interpolated. The inside is where values <= 0."""
    within = values <= 0
    count = within.sum(axis=1)
    cut = np.flatnonzero((count == 1) | (count == 2))
    is_tip_inside = count[cut] == 1
    tip = np.argmax(within[cut] == is_tip_inside[:, None], axis=1)
    corners = [triangles[cut, (tip + step) % 3] for step in range(3)]
    levels = [values[cut, (tip + step) % 3][:, None] for step in range(3)]
    first, second = (
        corners[0] + (corners[side] - corners[0]) * (levels[0] / (levels[0] - levels[side]))
        for side in (1, 2)
    )
    tips = np.stack([corners[0], first, second], axis=1)
    bases = np.stack([first, corners[1], corners[2], first, corners[2], second], axis=1)

    def side(whole: int, has_tip: np.typing.NDArray[np.bool_]) -> Floats:
        parts = bases[~has_tip].reshape(-1, *triangles.shape[1:])
        return np.concatenate([triangles[count == whole], tips[has_tip], parts])

    seam = np.where(is_tip_inside[:, None, None], tips[:, 1:], tips[:, :0:-1])
    return Split(side(3, is_tip_inside), side(0, ~is_tip_inside), seam)
