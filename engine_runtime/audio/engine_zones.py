"""Zones as an engine has them that knows only spheres and boxes, which share alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from engine_runtime.level.audio import BoxShape, MeshShape, Zone
from engine_runtime.level.level import source_id
from engine_runtime.records import Floats

from .ambience import ZoneField
from .enclosure import Enclosure

MOST_BOXES = 12  # For one mesh.
MOST_COPIES = 9
_CELLS = 24  # Along a mesh's longest side.
_ENOUGH = 0.97  # Of a mesh's volume.


def needs_fitting(zones: Sequence[Zone]) -> bool:
    return any(it.indoor_mix or it.reverb_send or isinstance(it.shape, MeshShape) for it in zones)


def fitted_zones(zones: Sequence[Zone]) -> tuple[Zone, ...]:
    """A mesh becomes boxes. An interior is there several times, to outweigh what is outside."""
    if not needs_fitting(zones):
        return tuple(zones)
    fitted: list[Zone] = []
    for _, alike in groupby(sorted(zones, key=lambda it: it.priority), lambda it: it.priority):
        lower = ZoneField.of(fitted)
        for key, own in groupby(alike, lambda zone: source_id(zone.id)):
            authored = list(own)
            pieces = [piece for zone in authored for piece in plain_pieces(zone)]
            if interior := authored[0].indoor_mix:
                pieces = _outweighing(pieces, interior.outside, lower)
            if len(pieces) > len(authored):
                pieces = [replace(it, id=f"{key}/{n}") for n, it in enumerate(pieces)]
            fitted += pieces
    return tuple(fitted)


def plain_pieces(zone: Zone) -> list[Zone]:
    plain = replace(zone, indoor_mix=None, reverb_send=None)
    if not isinstance(zone.shape, MeshShape):
        return [plain]
    return [replace(plain, shape=box) for box in _boxes_in(Enclosure(zone.shape.corners))]


def _outweighing(pieces: list[Zone], outside: float, lower: ZoneField) -> list[Zone]:
    """The engine divides by the sum of the weights, so copies leave less for the rest."""
    own = ZoneField.of(pieces)
    rivals = float(lower.raw_weights(lower.distances((own.low + own.high).T / 2)).sum(axis=1).max())
    if not rivals:
        return pieces
    wanted = max(rivals, 1) / max(outside, 1e-3) - rivals
    copies = min(max(round(wanted), 1), MOST_COPIES)
    louder = (copies + rivals) / copies
    return [replace(it, gain=round(min(it.gain * louder, 1000), 4)) for it in pieces] * copies


def _boxes_in(mesh: Enclosure) -> Iterator[BoxShape]:
    size = (mesh.high - mesh.low).clip(1e-3)
    counts = np.ceil(size / size.max() * _CELLS).astype(int).clip(4)
    cells = np.indices(counts).reshape(3, -1).T
    free = mesh.holds(mesh.low + (cells + 0.5) / counts * size).reshape(counts)
    free |= not free.any()
    spare = (1 - _ENOUGH) * free.sum()
    for _ in range(MOST_BOXES):
        low, high = _largest_box(free)
        free[tuple(map(slice, low, high))] = False
        a, b = ((mesh.low + it / counts * size).round(4) + 0.0 for it in (low, high))
        yield BoxShape(min=tuple(a.tolist()), max=tuple(b.tolist()))
        if free.sum() <= spare:
            return


def _largest_box(free: np.typing.NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Its first cell, and the one after its last. Every pair of spans along x and y is tried."""
    best, slabs = (0, (0, 0, 0), (1, 1, 1)), free
    for width in range(1, free.shape[0] + 1):
        slabs = bars = slabs if width == 1 else slabs[:-1] & slabs[1:]
        for height in range(1, free.shape[1] + 1):
            bars = bars if height == 1 else bars[:, :-1] & bars[:, 1:]
            total = bars.cumsum(axis=2)
            runs = total - np.maximum.accumulate(total * ~bars, axis=2)
            x, y, z = map(int, np.unravel_index(runs.argmax(), runs.shape))
            if not (depth := int(runs[x, y, z])):
                break
            low, high = (x, y, z + 1 - depth), (x + width, y + height, z + 1)
            best = max(best, (width * height * depth, low, high))
    return np.array(best[1]), np.array(best[2])
