"""The ground's height at one point, in plain Python, since NumPy costs more than it saves there.

This repeats `stages` operation for operation, and a test holds the two to the same bits.
"""

import math
from collections.abc import Sequence

import numpy as np

from engine_runtime.geometry.polyline import closest
from engine_runtime.geometry.polyline_set import Candidates, PolylineSet
from engine_runtime.level.environment import Sculpt

from .heights import Stages
from .noise import lattice
from .profiles import Section

_CELL = 4.0
_CELLS_PER_BLOCK = 8
_MAX_REMEMBERED = 50_000
_LATTICE_SIDE = 8


class Neighbourhoods:
    """For each cell that is asked about, the few segments of each set that matter there."""

    def __init__(self, sets: Sequence[PolylineSet]) -> None:
        self._sets = sets
        self._cells: dict[tuple[float, float], list[Candidates]] = {}
        self._blocks: dict[tuple[float, float], list[Candidates]] = {}

    def at(self, x: float, z: float) -> list[Candidates]:
        cell = x // _CELL, z // _CELL
        return self._cells.get(cell) or self._find(*cell)

    def _find(self, column: float, row: float) -> list[Candidates]:
        if len(self._cells) > _MAX_REMEMBERED:
            self._cells.clear()
            self._blocks.clear()
        block, size = (
            (column // _CELLS_PER_BLOCK, row // _CELLS_PER_BLOCK),
            _CELL * _CELLS_PER_BLOCK,
        )
        if block not in self._blocks:
            left, top = block[0] * size, block[1] * size
            self._blocks[block] = [lines.candidates(left, top, size) for lines in self._sets]
        found = self._cells[column, row] = [
            lines.narrowed(candidates, column * _CELL, row * _CELL, _CELL)
            for lines, candidates in zip(self._sets, self._blocks[block], strict=True)
        ]
        return found


class Probe:
    def __init__(self, stages: Stages) -> None:
        self._near = Neighbourhoods(
            [stages.pads, stages.profiles.lines, stages.clearings, stages.roads]
        ).at
        layers, self._norm = stages.noise.layers()
        self._octaves = [(_Corners(seed), scale, weight) for seed, scale, weight in layers]
        self._terrain, self._sculpt = stages.terrain, stages.sculpt
        self._pads = stages.pad_table.T.tolist()
        self._sections = stages.profiles.sections
        self._before, self._own = (part.tolist() for part in stages.profiles.distances)
        self._clearings = stages.clearing_table.T.tolist()
        self._roads = np.stack([stages.roads.reaches, stages.elevations], axis=1).tolist()

    def height(self, x: float, z: float, lifted: bool = True) -> float:
        """As `Stages.lifted`, or else as `Stages.cleared`."""
        if not math.isfinite(x + z):
            return math.nan
        pads, profiles, clearings, roads = self._near(x, z)
        height = self._carved(x, z, pads, profiles) if profiles else self._flattened(x, z, pads)
        if self._sculpt:
            height += _offset(self._sculpt, x, z)
        if clearings:
            height = self._cleared(x, z, height, clearings)
        return height + self._lift(x, z, roads) if roads and lifted else height

    def is_on_road(self, x: float, z: float) -> bool:
        roads = self._near(x, z)[3]
        return any(closest(near, x, z)[0] <= self._roads[line][0] for line, near in roads)

    def _carved(self, x: float, z: float, pads: Candidates, profiles: Candidates) -> float:
        """From the last profile back, since a core without limits hides all that is under it."""
        steps = []
        for line, segments in reversed(profiles):
            distance, index, t, foot_x, foot_z = closest(segments, x, z)
            shape = self._sections[line]
            if distance <= shape.level + shape.shoulder:
                if math.isnan(shape.start):
                    wanted = self._flattened(foot_x, foot_z, self._near(foot_x, foot_z)[0])
                else:
                    along = min(1.0, (self._before[index] + t * self._own[index]) / shape.total)
                    wanted = shape.start + (shape.end - shape.start) * along
                if distance <= shape.half and shape.max_cut == shape.max_fill == math.inf:
                    across = distance / shape.half
                    height = wanted - shape.depth * (1.0 - across * across)
                    break
                steps.append((wanted, distance, shape))
        else:
            height = self._flattened(x, z, pads)
        for wanted, distance, shape in reversed(steps):
            height = _carved(height, wanted, distance, shape)
        return height

    def _flattened(self, x: float, z: float, pads: Candidates) -> float:
        terrain, total = self._terrain, 0.0
        for corners, frequency, amplitude in self._octaves:
            u, v = x * frequency, z * frequency
            i, j = u // 1.0, v // 1.0
            p, q = u - i, v - j
            p = p * p * (3.0 - 2.0 * p)
            near, near_step, far, far_step = corners[i, j]
            near += near_step * p
            noise = (near + (far + far_step * p - near) * (q * q * (3.0 - 2.0 * q))) * 2.0 - 1.0
            total += (1.0 - 2.0 * abs(noise) if terrain.ridged else noise) * amplitude
        height = natural = terrain.base_height + terrain.height * (total / (self._norm or 1.0))
        for line, centre in pads:
            distance, (radius, ring, level) = closest(centre, x, z)[0], self._pads[line]
            if distance <= radius:
                height = level
            elif distance <= radius + ring:
                height = level + (natural - level) * _ease((distance - radius) / ring)
        return height

    def _cleared(self, x: float, z: float, height: float, clearings: Candidates) -> float:
        strongest, target = 0.0, height
        for line, centre in clearings:
            distance, (radius, feather, level) = closest(centre, x, z)[0], self._clearings[line]
            if distance < radius:
                is_full = feather <= 0 or distance <= radius - feather
                strength = 1.0 if is_full else (radius - distance) / feather
                if strength > strongest:
                    strongest, target = strength, level
        return height + (target - height) * strongest

    def _lift(self, x: float, z: float, roads: Candidates) -> float:
        lift = 0.0
        for line, segments in roads:
            half, elevation = self._roads[line]
            if elevation > lift and closest(segments, x, z)[0] <= half:
                lift = elevation
        return lift


class _Corners(dict[tuple[float, float], list[float]]):
    """By lattice cell: its two left corners, each with the step to its right."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def __missing__(self, cell: tuple[float, float]) -> list[float]:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        left, top = (int(whole) - int(whole) % _LATTICE_SIDE for whole in cell)
        steps = np.arange(_LATTICE_SIDE + 1, dtype=np.uint32)
        i, j = steps + np.uint32(left % 2**32), steps + np.uint32(top % 2**32)
        values = lattice(self._seed, i[None, :], j[:, None])
        start, step = values[:, :-1], np.diff(values, axis=1)
        rows = np.stack([start[:-1], step[:-1], start[1:], step[1:]], axis=-1).tolist()
        for down, row in enumerate(rows):
            self.update(((left + across, top + down), found) for across, found in enumerate(row))
        return self[cell]


def _ease(t: float) -> float:
    return 0.0 if t < 0.0 else 1.0 if t > 1.0 else t * t * (3.0 - 2.0 * t)


def _carved(ground: float, wanted: float, distance: float, shape: Section) -> float:
    lowest, highest = ground - shape.max_cut, ground + shape.max_fill
    target = lowest if wanted < lowest else highest if wanted > highest else wanted
    if distance <= shape.half:
        across = distance / shape.half
        return min(max(target - shape.depth * (1.0 - across * across), lowest), highest)
    outward = min(1.0, (distance - shape.level) / shape.shoulder)
    bank = target + (ground - target) * _ease(outward)
    excess = abs(target - ground) - shape.threshold
    if shape.wall == 0 or excess < 0:
        return bank
    crest = target + shape.wall
    if outward <= 0.5:
        wall = target + (crest - target) * _ease(2.0 * outward)
    else:
        wall = crest + (ground - crest) * _ease(2.0 * outward - 1.0)
    return bank + (wall - bank) * (_ease(excess / shape.taper) if shape.taper else 1.0)


def _offset(sculpt: Sculpt, x: float, z: float) -> float:
    (width, depth), at = sculpt.spans, sculpt.grid.item
    u = min(max((x - sculpt.bounds.min_x) / width, 0.0), 1.0) * sculpt.cols
    v = min(max((z - sculpt.bounds.min_z) / depth, 0.0), 1.0) * sculpt.rows
    i, j = int(u), int(v)
    right, below = i + (i < sculpt.cols), j + (j < sculpt.rows)
    near, far = at(j, i), at(below, i)
    near += (at(j, right) - near) * (u - i)
    far += (at(below, right) - far) * (u - i)
    return near + (far - near) * (v - j)
