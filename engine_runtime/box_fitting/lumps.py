"""Tells rocks and trees, which need no fine boxes, from what is walked through or up."""

import numpy as np

from engine_runtime.collision.patch import face_normals
from engine_runtime.records import Floats

from .spans import Flags

_WAIST = 1.0


def is_lump(corners: Floats, least_up: float) -> bool:
    """Whether it is mostly steep or overhanging, and one closed outline at a person's waist."""
    normals = face_normals(corners)
    areas, ups = np.linalg.norm(normals, axis=1), np.abs(normals[:, 1])
    is_built = (ups < 0.02 * areas) | (ups > 0.999 * areas)
    if (
        areas @ is_built >= 0.5 * areas.sum()
        or areas @ (ups >= least_up * areas) > 0.75 * areas.sum()
    ):
        return False
    low, high = corners[..., 1].min(), corners[..., 1].max()
    heights = corners[..., 1] - low - min(_WAIST, (high - low) / 2)
    is_above, is_next_above = heights > 0, np.roll(heights, -1, axis=1) > 0

    def crossings(is_crossed: Flags) -> Floats:
        rows, edges = is_crossed.nonzero()
        start, end = (heights[rows, (edges + n) % 3, None] for n in (0, 1))
        one, other = (corners[rows, (edges + n) % 3, ::2] for n in (0, 1))
        return one + (other - one) * start / (start - end)

    starts, ends = crossings(is_above & ~is_next_above), crossings(~is_above & is_next_above)
    if not len(starts):
        return False
    middle = (starts + ends).mean(axis=0) / 2
    one, other = ((points - middle) @ np.array([1, 1j]) for points in (starts, ends))
    # The cut through a spiral ramp is one small outline too, but not a trunk's: it lies in a floor.
    is_thin = abs((other * one.conj()).imag.sum()) / 2 < 0.15 * np.ptp(corners, (0, 1))[::2].prod()
    near = areas * ((heights.min(axis=1) < _WAIST / 2) & (heights.max(axis=1) > -_WAIST / 2))
    if is_thin and near @ (ups >= least_up * areas) > 0.4 * near.sum():
        return False
    turns = np.angle(other * one.conj())
    # Seen from its middle, it goes once round and never turns back.
    return bool(abs(abs(turns.sum()) - 2 * np.pi) < 0.01 and np.abs(turns).sum() < 2 * np.pi + 0.3)
