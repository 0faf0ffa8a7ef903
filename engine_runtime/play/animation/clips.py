"""What the graph needs to know of a clip: its length, its events and how its root travels."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from engine_runtime.level.gameplay.characters import ClipData
from engine_runtime.records import Point3


def wrap(time: float, duration: float, loop: bool) -> float:
    if not duration > 0:
        return 0.0
    return math.fmod(time, duration) if loop else min(time, duration)


class Clip:
    __slots__ = ("_keys", "_times", "duration", "events", "name")

    def __init__(
        self, name: str, data: ClipData | float, events: Sequence[tuple[float, str]] = ()
    ) -> None:
        self.name, self.events = name, events
        self.duration = data.duration if isinstance(data, ClipData) else data
        self._times: list[float] = []
        self._keys: list[list[float]] = []
        if isinstance(data, ClipData) and (track := data.root_track):
            self._times = track.times.astype(np.float32).tolist()
            self._keys = track.values.astype(np.float32).reshape(-1, 3).tolist()

    @property
    def travels(self) -> bool:
        return any(key != self._keys[0] for key in self._keys)

    def events_between(self, start: float, end: float, loop: bool) -> list[tuple[str, str]]:
        """Each as (its name, this clip's), and once however many laps passed."""
        length = self.duration
        if not length > 0:
            return []
        if not loop:
            return [(name, self.name) for at, name in self.events if start < at <= end]
        return [
            (name, self.name)
            for at, name in self.events
            if math.floor((end - at) / length) > math.floor((start - at) / length)
            and 0 <= at <= length
        ]

    def root(self, time: float, loop: bool) -> Point3:
        """Where the root has got to. Laps add up."""
        times, keys, length = self._times, self._keys, self.duration
        if not times:
            return 0.0, 0.0, 0.0
        laps = 0
        if loop and length > 0:
            laps = math.floor(time / length)
            time = math.fmod(math.fmod(time, length) + length, length)
        else:
            time = min(max(time, times[0]), times[-1])
        before = max(bisect_right(times, time) - 1, 0)
        after = min(before + 1, len(times) - 1)
        span = times[after] - times[before]
        share = (time - times[before]) / span if span > 0 else 0.0
        low, high, first, last = keys[before], keys[after], keys[0], keys[-1]
        return (
            low[0] + (high[0] - low[0]) * share + laps * (last[0] - first[0]),
            low[1] + (high[1] - low[1]) * share + laps * (last[1] - first[1]),
            low[2] + (high[2] - low[2]) * share + laps * (last[2] - first[2]),
        )
