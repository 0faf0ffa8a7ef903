"""The zones that one moving listener hears."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from engine_runtime.level.audio import FARTHEST, Sound, Zone
from engine_runtime.level.level import source_id
from engine_runtime.records import Point3

from .ambience import ACTIVE_ABOVE, ZoneField
from .interiors import Shares, shares_of

type Weights = list[tuple[Zone, float]]

_MARGIN = 8.0  # How far the listener may go before the nearby zones are looked up again.
_WALL = 0.3  # A sound this far outside an interior, as a step or a door is, still belongs to it.
_NOWHERE = (math.nan, math.nan, math.nan)


class Ambience:
    def __init__(self, zones: Sequence[Zone]) -> None:
        self.field = self._near_field = ZoneField.of(zones)
        self._zones = zones
        self._near: list[Zone] = []
        self._looked_from = self._weighed_at = _NOWHERE
        self._weights: Weights = []
        self.muffled: list[float] = []  # The share of each of the last weights.
        self.interiors: Weights = []  # Those that the listener is in, with how far.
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
        self._take(shares_of(self._near, field.raw_weights(signed)))
        to_far_zones = self._most_leeway - math.dist(listener, self._looked_from)
        to_fades = np.minimum(np.abs(signed), FARTHEST) - np.abs(field.crossfade)
        self._weighed_at, self._leeway = listener, to_fades.min(initial=to_far_zones) - 1e-6
        return self._weights

    def shut_out(self, point: Point3) -> tuple[float, float]:
        """What the listener's interiors leave of a sound there, and how much of it is muffled."""
        clear = left = 1.0
        if self.interiors:
            depths = self._near_field.distances(point)[0].tolist()
            pairs = zip(self._near, depths, strict=True)
            holding = {source_id(zone.id) for zone, depth in pairs if depth > -_WALL}
            for zone, weight in self.interiors:
                if zone.indoor_mix and source_id(zone.id) not in holding:
                    clear, left = (
                        clear * (1 - weight),
                        left * (1 - weight * (1 - zone.indoor_mix.outside)),
                    )
        return left, 1 - clear / left if left else 1.0

    def _take(self, shares: Shares) -> None:
        weights, clear, inside = (it[0].tolist() for it in shares)
        heard = [n for n, weight in enumerate(weights) if weight > 0]
        self._weights = [(self._near[n], weights[n]) for n in heard]
        self.muffled = [1 - clear[n] / weights[n] for n in heard]
        interiors: dict[str, tuple[Zone, float]] = {}
        for zone, weight in zip(self._near, inside, strict=True):
            if zone.indoor_mix and weight:  # The pieces of one zone add up.
                known = interiors.get(source_id(zone.id), (zone, 0))[1]
                interiors[source_id(zone.id)] = zone, known + weight
        self.interiors = list(interiors.values())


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
