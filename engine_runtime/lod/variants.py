"""Which level of detail each instance of a model shows."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine_runtime.errors import InputError
from engine_runtime.instances.tiled import scales_of
from engine_runtime.level import Level
from engine_runtime.level.models import Model, Variants
from engine_runtime.records import Floats

from .bands import band_indices

UNSEEN = -1

type Lods = NDArray[np.int32]


def switch_distances(variants: Variants) -> list[float]:
    """Where each lod but the last ends. Refuses variants that the engine would."""

    def refusal(cause: str, cure: str) -> InputError:
        return InputError("variants", cause, cure, "variants")

    if len(variants.levels) < 2:
        raise refusal("There are fewer than two levels", "Add one, or remove the variants")
    if not all(lod.url for lod in variants.levels):
        raise refusal("A level has no url", "Name its file")
    *ends, last = (
        math.inf if lod.max_distance is None else lod.max_distance for lod in variants.levels
    )
    if last != math.inf:
        raise refusal("The last level has a maxDistance", "Remove it")
    if not all(near < far for near, far in pairwise([0.0, *ends, last])):
        raise refusal("The distances do not rise from above 0", "Put them in order, near to far")
    return ends


def distance_scales(level: Level, bases: Floats, scales: Floats | None = None) -> Floats:
    """What multiplies each instance's distances and hysteresis. Give `scales` if they are known."""
    if not level.scaled_distances:
        return np.ones(len(bases))
    return np.maximum(scales_of(bases) if scales is None else scales, 1e-6)


def scaled(model: Model, scale: float) -> Model:
    """With the distances of an instance of that scale, for an engine that has one set a model."""
    if not model.variants or scale == 1:
        return model

    def grown(metres: float) -> float:
        return float(f"{metres * scale:.6g}")

    lods = (
        replace(it, max_distance=it.max_distance and grown(it.max_distance))
        for it in model.variants.levels
    )
    variants = Variants(levels=tuple(lods), hysteresis=grown(model.variants.hysteresis))
    return replace(model, variants=variants)


class VariantRule:
    def __init__(self, variants: Variants | None) -> None:
        self._ends = switch_distances(variants) if variants else []
        hysteresis = max(0.0, variants.hysteresis) if variants else 0.0
        # A lod is kept while the distance is above its `inner` and no more than its `outer`.
        self.outer: Floats = np.array([*self._ends, math.inf]) + hysteresis
        self.inner: Floats = np.array([-math.inf, *self._ends]) - hysteresis

    def lods(self, previous: Lods, distances: ArrayLike) -> Lods:
        """The next lod of each instance. One that is UNSEEN gets no hysteresis."""
        distances, last = np.asarray(distances, dtype=np.float64), len(self._ends)
        first = band_indices(self._ends, distances)
        first[first < 0] = last
        lods = previous.copy()
        for lod in range(last):
            lods[(lods == lod) & (distances > self.outer[lod])] += 1
        for lod in range(last, 0, -1):
            lods[(lods == lod) & (distances <= self.inner[lod])] -= 1
        return np.where(previous == UNSEEN, first, lods)
