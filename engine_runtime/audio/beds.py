"""The zones that one moving listener hears."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from engine_runtime.level.audio import FARTHEST, Sound, Zone
from engine_runtime.level.level import source_id
from engine_runtime.records import Point3

from .ambience import ACTIVE_ABOVE, ZoneField, shared_out

type Weights = list[tuple[Zone, float]]

_MARGIN = 8.0  # How far the listener may go before the nearby zones are looked up again.
_NOWHERE = (math.nan, math.nan, math.nan)


class Ambience:
    def __init__(self, zones: Sequence[Zone]) -> None:
        self.field = self._near_field = ZoneField.of(zones)
        self._zones = zones
        self._near: list[Zone] = []
        self._looked_from = self._weighed_at = _NOWHERE
        self._weights: Weights = []
        self._leeway = 0.0  # How far the listener is from the nearest fade.
        # The distance to a box whose corners are the wrong way round jumps, so it gives no leeway.
        is_sound = (self.field.low <= self.field.high).all()
        self._most_leeway = _MARGIN if is_sound else 0.0

    def weights(self, listener: Point3) -> Weights:
        """The zones with a weight above 0, in authored order."""
        if math.dist(listener, self._weighed_at) < self._leeway:
            return self._weights
        if not math.dist(listener, self._looked_from) < _MARGIN:
            chosen = self.field.within(listener, _MARGIN)
            self._near = [self._zones[index] for index in chosen.tolist()]
            self._near_field, self._looked_from = self.field.subset(chosen), listener
        field = self._near_field
        signed = field.distances(listener)
        weights = shared_out(field.raw_weights(signed))[0].tolist()
        self._weights = [pair for pair in zip(self._near, weights, strict=True) if pair[1] > 0]
        to_far_zones = self._most_leeway - math.dist(listener, self._looked_from)
        to_fades = np.minimum(np.abs(signed), FARTHEST) - np.abs(field.crossfade)
        self._weighed_at, self._leeway = listener, to_fades.min(initial=to_far_zones) - 1e-6
        return self._weights


def active_zone(weights: Weights) -> Zone | None:
    zone, weight = max(weights, key=lambda pair: pair[1], default=(None, 0.0))
    return zone if weight > ACTIVE_ABOVE else None


def bed_targets(weights: Weights, sounds: Mapping[str, Sound]) -> Weights:
    """The level that each zone's bed approaches, before its bus."""
    return [
        (zone, weight * zone.gain * sounds[zone.sound].gain)
        for zone, weight in weights
        if zone.sound in sounds
    ]


def authored_mix(weights: Weights) -> dict[str, float]:
    """The level to show for each zone as authored, whose compiled pieces count as one."""
    levels: dict[str, float] = {}
    for zone, weight in weights:
        key = source_id(zone.id)
        levels[key] = levels.get(key, 0.0) + weight * zone.gain
    return levels
