"""The stages of the ground's height, over arrays. `point_height` has them for one point."""

from collections.abc import Sequence

import numpy as np

from engine_runtime.geometry.blending import ease, mix, ratio, sat
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.level.environment import Environment, Sculpt, Terrain
from engine_runtime.records import Floats

from .batches import flat
from .noise import Fractal, noise_seed
from .profiles import HeightField, Profiles


class Stages:
    """The height after each thing that shapes the ground. Each stage builds on the one before.

    A stage takes a small grid or flat arrays and gives flat heights. `base` replaces `natural`.
    """

    def __init__(self, environment: Environment, base: HeightField | None = None) -> None:
        self.terrain = terrain = environment.terrain or Terrain()
        self.noise = Fractal(
            seed=noise_seed(terrain.seed),
            frequency=terrain.frequency,
            octaves=terrain.octaves if terrain.height else 0,
            ridged=terrain.ridged,
        )
        self.base = base or self.natural
        self.profiles = Profiles(terrain.path_profiles)
        self.sculpt = environment.sculpt

        pads = terrain.flatten
        centres = _table([pad.center for pad in pads], 2)
        under = self.base(centres[0], centres[1]) if pads else ()
        self.pad_table = _table(
            [
                (pad.radius, pad.ring, natural if pad.height is None else pad.height)
                for pad, natural in zip(pads, under, strict=True)
            ],
            3,
        )
        radius, ring, _ = self.pad_table
        self.pads = PolylineSet.of_discs(centres.T, radius + np.maximum(ring, 0))

        discs = environment.clearings
        x, z, radius, feather = _table([(c.x, c.z, c.radius, c.feather) for c in discs], 4)
        self.clearings = PolylineSet.of_discs(np.stack([x, z], axis=1), radius)
        self.clearing_table = np.stack([radius, feather, self.sculpted(x, z) if discs else x])

        roads = environment.roads
        self.roads = PolylineSet([r.line.points for r in roads], [r.width / 2 for r in roads])
        self.elevations = np.array([road.elevation for road in roads], dtype=np.float64)

    def natural(self, x: Floats, z: Floats) -> Floats:
        """From the terrain's noise alone."""
        return (self.terrain.base_height + self.terrain.height * self.noise(x, z)).ravel()

    def flattened(self, x: Floats, z: Floats) -> Floats:
        """With the pads."""
        natural = self.base(x, z)
        heights, hits = natural.copy(), self.pads.hits(*flat(x, z))
        for rows in hits.layers():
            at, distance = hits.point[rows], hits.distance[rows]
            radius, ring, level = self.pad_table[:, hits.line[rows]]
            blended = mix(level, natural[at], ease(ratio(distance - radius, ring)))
            heights[at] = np.where(distance <= radius, level, blended)
        return heights

    def carved(self, x: Floats, z: Floats) -> Floats:
        """With the profiles of roads and rivers."""
        heights = self.flattened(x, z)
        self.profiles.carve(*flat(x, z), heights, self.flattened)
        return heights

    def sculpted(self, x: Floats, z: Floats) -> Floats:
        """With the sculpt."""
        heights = self.carved(x, z)
        return heights + sculpt_offsets(self.sculpt, x, z).ravel() if self.sculpt else heights

    def cleared(self, x: Floats, z: Floats) -> Floats:
        """With the clearings."""
        heights = self.sculpted(x, z)
        hits = self.clearings.hits(*flat(x, z))
        if not len(hits.point):
            return heights
        radius, feather, level = self.clearing_table[:, hits.line]
        strength = influence(hits.distance, radius, feather)
        strongest, target = np.zeros_like(heights), heights.copy()
        for rows in hits.layers():
            stronger = rows[strength[rows] > strongest[hits.point[rows]]]
            at = hits.point[stronger]
            strongest[at], target[at] = strength[stronger], level[stronger]
        return mix(heights, target, strongest)

    def lifted(self, x: Floats, z: Floats) -> Floats:
        """With the roads' elevation: what is walked on."""
        return self.cleared(x, z) + self.lift(x, z)

    def lift(self, x: Floats, z: Floats) -> Floats:
        x, z = flat(x, z)
        lift, hits = np.zeros(len(x)), self.roads.hits(x, z)
        np.maximum.at(lift, hits.point, self.elevations[hits.line])
        return lift


def influence(distance: Floats, radius: Floats, feather: Floats) -> Floats:
    """One inside a disc, falling to nothing over the feather within its rim."""
    fading = np.where(distance <= radius - feather, 1.0, ratio(radius - distance, feather, 1.0))
    return np.where(distance >= radius, 0.0, fading)


def sculpt_offsets(sculpt: Sculpt, x: Floats, z: Floats) -> Floats:
    bounds, (width, depth) = sculpt.bounds, sculpt.spans
    u = sat((x - bounds.min_x) / width) * sculpt.cols
    v = sat((z - bounds.min_z) / depth) * sculpt.rows
    return bilinear(sculpt.grid, u, v)


def bilinear(grid: Floats, u: Floats, v: Floats) -> Floats:
    """`grid[v, u]` between its nodes. Both must lie on the grid."""
    i, j = np.nan_to_num(u).astype(np.intp), np.nan_to_num(v).astype(np.intp)
    right, below = np.minimum(i + 1, grid.shape[1] - 1), np.minimum(j + 1, len(grid) - 1)
    near = mix(grid[j, i], grid[j, right], u - i)
    return mix(near, mix(grid[below, i], grid[below, right], u - i), v - j)


def _table(rows: Sequence[Sequence[float]], columns: int) -> Floats:
    return np.array(rows, dtype=np.float64).reshape(-1, columns).T
