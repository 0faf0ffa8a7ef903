"""Priorities: an interior takes its share first, and lets a muffled part of the rest through."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine_runtime.level.audio import Zone
from engine_runtime.records import Floats

from .ambience import shared_out


class Shares(NamedTuple):
    """Each is (points, zones)."""

    weights: Floats
    clear: Floats  # The part of each weight that is not muffled.
    inside: Floats  # The weight among the zones of the same priority alone.


def shares_of(zones: Sequence[Zone], raw: Floats) -> Shares:
    if not any(zone.indoor_mix for zone in zones):
        return Shares(weights := shared_out(raw), weights, weights)
    priorities = np.array([zone.priority for zone in zones])
    outside = np.array([zone.indoor_mix.outside if zone.indoor_mix else 0 for zone in zones])
    shares = Shares(*np.zeros((3, *raw.shape)))
    left, clear = np.ones((2, len(raw), 1))
    for priority in np.unique(priorities)[::-1]:
        own = priorities == priority
        shares.inside[:, own] = inside = shared_out(raw[:, own])
        shares.weights[:, own], shares.clear[:, own] = inside * left, inside * clear
        uncovered = (1 - inside.sum(axis=1, keepdims=True)).clip(0)
        left, clear = left * (uncovered + inside @ outside[own, None]), clear * uncovered
    return shares
