"""Spreads updates over time: the further away a thing is, the more rarely it is stepped."""

from collections.abc import Iterable

from engine_runtime.level.gameplay.characters import UpdateBand
from engine_runtime.rng import roll

MAX_PENDING_SECONDS = 60.0


def band_index(bands: Iterable[UpdateBand], distance: float) -> int:
    """The first band that reaches this far, or -1."""
    for index, band in enumerate(bands):
        if distance <= band.max_distance:
            return index
    return -1


class Scheduler:
    def __init__(
        self,
        bands: Iterable[UpdateBand],
        beyond_interval: float | None = None,
        *,
        stagger: bool = True,
    ) -> None:
        self._bands = sorted(bands, key=lambda band: band.max_distance)
        # Index -1, which is past the last band, finds the interval for beyond.
        self._intervals = [*(band.interval for band in self._bands), beyond_interval]
        self._stagger = stagger
        self.pending: dict[str, float] = {}  # The seconds that each id is owed.

    def band_index(self, distance: float) -> int:
        return band_index(self._bands, distance)

    def step(self, identifier: str, distance: float, dt: float) -> float:
        """The seconds to update this id by now, or 0 if its turn has not come."""
        interval = self._intervals[band_index(self._bands, distance)]
        owed = self.pending.get(identifier)
        if owed is None:
            owed = roll(identifier) * max(interval or 0.0, 0.0) if self._stagger else 0.0
        if dt > 0:
            owed += dt
            if owed > MAX_PENDING_SECONDS:
                owed = MAX_PENDING_SECONDS
        if interval is None or (interval > 0 and owed < interval):
            self.pending[identifier] = owed
            return 0.0
        self.pending[identifier] = 0.0
        return owed

    def remove(self, identifier: str) -> None:
        self.pending.pop(identifier, None)
