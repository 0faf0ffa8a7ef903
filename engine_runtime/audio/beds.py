"""The zones that one moving listener hears."""

import math
from collections.abc import Mapping, Sequence

from ..level.audio import Sound, Zone
from ..level.level import source_id
from ..records import Point3
from .ambience import ACTIVE_ABOVE, ZoneField

type Weights = list[tuple[Zone, float]]

_MARGIN = 8.0  # How far the listener may go before the nearby zones are looked up again.
_NOWHERE = (math.nan, math.nan, math.nan)


class Ambience:
    def __init__(self, zones: Sequence[Zone]) -> None:
        self.field = self._near_field = ZoneField.of(zones)
        self._zones = zones
        self._near: list[Zone] = []
        self._looked_from = _NOWHERE

    def weights(self, listener: Point3) -> Weights:
        """The zones with a weight above 0, in authored order."""
        if not math.dist(listener, self._looked_from) < _MARGIN:
            chosen = self.field.within(listener, _MARGIN)
            self._near = [self._zones[index] for index in chosen.tolist()]
            self._near_field, self._looked_from = self.field.subset(chosen), listener
        if not self._near:
            return []
        weights = self._near_field.weights(listener)[0].tolist()
        return [pair for pair in zip(self._near, weights, strict=True) if pair[1] > 0]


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
