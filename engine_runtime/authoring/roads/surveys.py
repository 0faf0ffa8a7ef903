"""The heights along a road's centre line."""

from collections.abc import Callable

import numpy as np

from engine_runtime.authoring.plan import RoadSettings
from engine_runtime.geometry.blending import ease
from engine_runtime.geometry.polyline import arc_lengths, subdivided
from engine_runtime.geometry.ranges import runs
from engine_runtime.ground.profiles import HeightField
from engine_runtime.records import Floats

# From stations, the height that another road or a lake sets for each. NaN where none does.
type Pins = Callable[[Floats], Floats]

STATION = 2.0  # The ground under a road is looked at this often.
_SHORTEST_EASING, _EASING_PER_RISE = 20.0, 12.0


def centre_line(
    settings: RoadSettings, line: Floats, ground: HeightField, pins: Pins | None = None
) -> Floats:
    """Stations along a line, at the heights that its settings ask for."""
    stations, mode = subdivided(line, STATION), settings.height_mode
    along, is_loop = arc_lengths(stations), np.array_equal(line[0], line[-1])
    pinned = pins(stations) if pins else np.full(len(along), np.nan)
    is_free, flow = np.isnan(pinned), 0
    if mode == "FIXED":
        stations[:, 1] = settings.level
    elif mode == "GRADE":
        ends = np.array([settings.start_height, settings.end_height])
        if settings.use_ground_ends:
            ends = ground(*stations[[0, -1], ::2].T).round(3)
            ends = np.where(is_free[[0, -1]], ends, pinned[[0, -1]])
        stations[:, 1] = np.interp(along, along[[0, -1]], ends)
    elif mode != "CURVE":
        heights = ground(stations[:, 0], stations[:, 2])
        if mode == "DOWNHILL" and is_loop:
            heights[:] = heights.min()
        elif mode == "DOWNHILL":
            heights = np.where(is_free, heights, pinned)
            own = heights[own_stretch(pinned)]
            flow = 1 if own[0] >= own[-1] else -1
            heights = _downhill(heights, pinned, flow)
        stations[:, 1] = _smoothed(heights, along, settings.smoothing, is_loop=is_loop)
    if not is_free.all():
        heights = _eased(stations[:, 1], pinned, along)
        stations[:, 1] = (_downhill(heights, pinned, flow) if flow else heights).round(4)
    return stations


def own_stretch(pinned: Floats) -> slice:
    """A river's stations from where it leaves other water to where it enters it. Never empty."""
    free = np.flatnonzero(np.isnan(pinned))
    return slice(max(free[0] - 1, 0), free[-1] + 2) if len(free) else slice(1)


def within_limits(settings: RoadSettings, stations: Floats, ground: HeightField) -> Floats:
    """The stations' heights, as far as the limits on cut and fill allow them."""
    x, heights, z = stations.T
    if settings.use_max_cut:
        heights = np.maximum(heights, ground(x, z) - settings.max_cut)
    return (
        np.minimum(heights, ground(x, z) + settings.max_fill) if settings.use_max_fill else heights
    )


def _downhill(heights: Floats, pinned: Floats, flow: int) -> Floats:
    """It cuts through each rise, and is banked up where it would sink below what it runs into."""
    entered, left = pinned[::flow].copy(), heights[::flow].copy()
    for start, stop in runs(~np.isnan(entered)):  # Between these, the other water has its own fall.
        entered[start:stop], left[start:stop] = entered[start], entered[stop - 1]
    falling = np.fmax(np.minimum.accumulate(left), np.fmax.accumulate(entered[::-1])[::-1])
    return np.where(np.isnan(pinned), falling[::flow], pinned)


def _eased(heights: Floats, pinned: Floats, along: Floats) -> Floats:
    """It leaves a stretch that is pinned level, and a single pin at its own grade."""
    given, free = np.flatnonzero(~np.isnan(pinned)), np.flatnonzero(np.isnan(pinned))
    eased, after = np.where(np.isnan(pinned), heights, pinned), np.searchsorted(given, free)
    is_run = np.isin(given - 1, given) | np.isin(given + 1, given)
    marks = np.concatenate([[-np.inf], along[given], [np.inf]])
    levels, lifts, runs = np.pad(
        [pinned[given], (pinned - heights)[given], is_run], ((0, 0), (1, 1))
    )
    for side in (after, after + 1):
        length = np.maximum(_SHORTEST_EASING, _EASING_PER_RISE * np.abs(lifts[side]))
        length = np.minimum(length, marks[after + 1] - marks[after]).clip(1e-6)
        lift = np.where(runs[side], levels[side] - heights[free], lifts[side])
        eased[free] += lift * ease(1 - np.abs(along[free] - marks[side]) / length)
    return eased


def _smoothed(heights: Floats, along: Floats, window: float, *, is_loop: bool) -> Floats:
    """The mean over a window, which narrows towards an end so that the end stays put."""
    if window <= 0:
        return heights
    total = along[-1]
    area = np.append(0, np.cumsum(np.diff(along) * (heights[1:] + heights[:-1]) / 2))
    to_end = total if is_loop else np.minimum(along, total - along)
    half = np.minimum(window / 2, to_end) + np.zeros_like(along)

    def area_to(distance: Floats) -> Floats:
        laps, rest = np.divmod(distance, total)
        at = np.clip(np.searchsorted(along, rest, side="right") - 1, 0, len(along) - 1)
        last = (rest - along[at]) * (heights[at] + np.interp(rest, along, heights)) / 2
        return laps * area[-1] + area[at] + last

    mean = (area_to(along + half) - area_to(along - half)) / np.maximum(2 * half, 1e-6)
    return np.where(half > 1e-3, mean, heights).round(4)
