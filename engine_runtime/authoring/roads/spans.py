"""Which stretches of a road are bridges, and which are tunnels."""

from typing import NamedTuple

import numpy as np

from engine_runtime.authoring.plan import RoadSettings
from engine_runtime.authoring.tracks import Track
from engine_runtime.geometry.polygons import signed_distances
from engine_runtime.geometry.polyline import arc_lengths, subdivided
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.geometry.ranges import runs
from engine_runtime.ground.profiles import PORTAL_CLIFF
from engine_runtime.records import Floats

from .works import Site


class Stretch(NamedTuple):
    start: float
    end: float
    is_tunnel: bool = False


def spans_of(settings: RoadSettings, track: Track, site: Site) -> list[Stretch]:
    """Each is longer than asked for, by the end that a profile has there, so that all is spared."""
    total, passed, radius = track.length, track.passed, track.radii.max()
    carved = settings.core_widths(radius) / 2 + settings.shoulder + site.margin
    reach = float(carved if settings.use_carve else settings.paved_widths(radius) / 2)
    wanted = []
    for spans, is_tunnel in ((settings.bridges, False), (settings.tunnels, True)):
        asked = [sorted((span.start - passed, span.end - passed)) for span in spans]
        more = site.margin + PORTAL_CLIFF if is_tunnel else reach
        wanted += [Stretch(a - more, b + more, is_tunnel) for a, b in asked if b > 0 and a < total]
    if site.neighbours.rivers:
        wanted += _crossings(track.points, reach, site)
    merged: list[Stretch] = []
    for start, end, is_tunnel in sorted(wanted):
        if merged and start <= merged[-1].end + 1:
            last = merged.pop()
            start, end, is_tunnel = last.start, max(last.end, end), is_tunnel or last.is_tunnel
        merged.append(Stretch(max(0.0, start), min(total, end), is_tunnel))
    return merged


def _crossings(line: Floats, reach: float, site: Site) -> list[Stretch]:
    stations = subdivided(line, 1.0)
    along, found, (x, z) = arc_lengths(stations), [], stations[:, ::2].T
    for river in site.neighbours.rivers:
        streams = [track for track in river.tracks if not river.is_lake(track)]
        radius = max((track.radii.max() for track in streams), default=np.float64(1))
        half = float(river.settings.core_widths(radius)) / 2
        clear = half + max(reach, river.settings.shoulder + site.margin)
        beds = PolylineSet([bed.points[:, ::2] for bed in streams], [clear] * len(streams))
        hits, distance = beds.hits(x, z), np.full(len(along), np.inf)
        np.minimum.at(distance, hits.point, hits.distance)
        for lake in filter(river.is_lake, river.tracks):
            outside = signed_distances(lake.points[:, ::2], x, z, reach) + max(half / 2, 0.6)
            distance = np.where(outside < reach + max(half / 2, 0.6), outside, distance)
        for first, stop in runs(np.isfinite(distance)):
            if distance[first:stop].min() <= max(half / 2, 0.6):
                found.append(Stretch(along[max(0, first - 1)], along[min(stop, len(along) - 1)]))
    return found
