"""Placements as the engine can hold them: a turn about Y, and a variant of the model.

A marker has no tilt or scale. An even scale becomes another config of the same files; any other
shape becomes a copy of the files. Each variant is a separate draw, so their number is limited.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

MAX_SCALES = 32  # For one model. Beyond it, scales are rounded to SCALE_STEP.
MAX_COPIES = 16
SCALE_STEP = 1.04
_DECIMALS = 4
_SAME = 3e-4

# What is left of a basis once its turn about Y is taken out: one even scale, or nine numbers.
type ModelVariant = float | tuple[float, ...]


@dataclass
class FittedPlacements:
    yaws: list[float]
    shapes: list[ModelVariant]
    straightened: list[int] = field(default_factory=list)  # Rows that lost a tilt or a stretch.
    rounded: list[int] = field(default_factory=list)  # Rows whose scale was rounded.


def fit_placements(placements: Placements) -> FittedPlacements:
    yaws = nearest_yaws(placements.bases)
    left = upright_bases(-yaws) @ placements.bases
    sizes = np.sqrt((left**2).sum(axis=(1, 2)) / 3)
    is_even = np.abs(left - sizes[:, None, None] * np.eye(3)).max(axis=(1, 2)) <= _SAME * sizes
    scales = [float(f"{size:.5g}") for size in sizes.tolist()]
    fit = FittedPlacements((yaws.round(6) + 0.0).tolist(), list(scales))
    for rows in placements.rows_by_model().values():
        uneven = {row: _numbers(left[row]) for row in rows if not is_even[row]}
        # Mirrors first, since nothing else looks less like its unmirrored self.
        ranked = sorted(Counter(uneven.values()).items(), key=lambda item: _rank(*item))
        copied = {shape for shape, _ in ranked[:MAX_COPIES]}
        for row, shape in uneven.items():
            if shape in copied:
                fit.shapes[row] = shape
            else:
                fit.straightened.append(row)
        scaled = [row for row in rows if uneven.get(row) not in copied and scales[row] > 0]
        if len({scales[row] for row in scaled}) > MAX_SCALES:
            steps = np.round(np.log(sizes[scaled]) / np.log(SCALE_STEP))
            for row, step in zip(scaled, steps.tolist(), strict=True):
                fit.shapes[row] = float(f"{SCALE_STEP**step:.5g}")
            fit.rounded += [row for row in scaled if fit.shapes[row] != scales[row]]
    return fit


def nearest_yaws(bases: Floats) -> Floats:
    """The turn that leaves a basis closest to no turn at all, or to a mirror in X."""
    sign = np.where(np.linalg.det(bases) < 0, -1, 1)
    sine, cosine = bases[:, 0, 2] - sign * bases[:, 2, 0], sign * bases[:, 0, 0] + bases[:, 2, 2]
    return np.arctan2(sine, cosine)


def _numbers(basis: Floats) -> tuple[float, ...]:
    decimals = _DECIMALS - int(np.floor(np.log10(np.abs(basis).max()) + 0.5))
    return tuple((basis.round(decimals) + 0.0).ravel().tolist())


def _rank(shape: tuple[float, ...], count: int) -> tuple[bool, int]:
    return bool(np.linalg.det(np.reshape(shape, (3, 3))) >= 0), -count
