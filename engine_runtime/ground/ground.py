"""The ground that everything stands on. It is defined at every (x, z), also beyond the mesh."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from engine_runtime.geometry.blending import length
from engine_runtime.geometry.polygons import is_inside
from engine_runtime.geometry.polyline import closest
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.level import Level
from engine_runtime.level.environment import Environment, Material, River, Terrain
from engine_runtime.records import Floats, Point3

from .batches import in_batches
from .heights import Stages
from .openings import Openings
from .palette import Palette
from .point_height import Neighbourhoods, Probe

_NORMAL_STEP = 0.75
_KNEE = 0.5


class Ground:
    """The plural methods take arrays that broadcast; the singular ones are fast for one point."""

    def __init__(self, environment: Environment, rivers: Sequence[River] = ()) -> None:
        self.environment, self.rivers = environment, rivers
        self._terrain = environment.terrain or Terrain()
        self.water_level = self._terrain.water_level

    @classmethod
    def of(cls, level: Level) -> Self:
        """With the level's rivers, which only `water_height` needs."""
        return cls(level.environment, level.rivers)

    def heights(self, x: ArrayLike, z: ArrayLike) -> Floats:
        return in_batches(self.stages.lifted, x, z)

    def heights_under_roads(self, x: ArrayLike, z: ArrayLike) -> Floats:
        """Without the roads' lift."""
        return in_batches(self.stages.cleared, x, z)

    def normals(self, x: ArrayLike, z: ArrayLike) -> Floats:
        """Unit vectors on a last axis. Road edges do not tilt them."""
        x, z, step = np.asarray(x), np.asarray(z), _NORMAL_STEP
        height = self.heights_under_roads
        dx, dz = (
            height(x - step, z) - height(x + step, z),
            height(x, z - step) - height(x, z + step),
        )
        vectors = np.stack([dx, np.full_like(dx, 2 * step), dz], axis=-1)
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    def slopes(self, x: ArrayLike, z: ArrayLike) -> Floats:
        """Rise over run."""
        normals = self.normals(x, z)
        return length(normals[..., 0], normals[..., 2]) / np.maximum(normals[..., 1], 1e-9)

    def height(self, x: float, z: float) -> float:
        return self._probe.height(x, z)

    def firm_height(self, x: float, z: float) -> float:
        """Endlessly low where a hole or a tunnel's mouth has taken the ground away."""
        height = self._probe.height(x, z)
        return -math.inf if self.openings.holds(x, height, z) else height

    def height_under(self, x: float, y: float, z: float) -> float:
        """For feet that come from the height `y`: in a tunnel, its floor."""
        floor = self.openings.tunnel_floor(x, y + _KNEE, z)
        return self._probe.height(x, z) if floor is None else floor

    def normal(self, x: float, z: float) -> Point3:
        height, step = self._probe.height, _NORMAL_STEP
        dx = height(x - step, z, False) - height(x + step, z, False)
        dz = height(x, z - step, False) - height(x, z + step, False)
        size = math.hypot(dx, 2 * step, dz)
        return dx / size, 2 * step / size, dz / size

    def slope(self, x: float, z: float) -> float:
        nx, ny, nz = self.normal(x, z)
        return math.hypot(nx, nz) / max(ny, 1e-9)

    def is_on_road(self, x: float, z: float) -> bool:
        return self._probe.is_on_road(x, z)

    def material_at(self, x: float, z: float) -> Material:
        """The material whose colour prevails there."""
        return self.palette.material_at(x, z)

    def water_height(self, x: float, z: float) -> float | None:
        """The highest water surface over a point: the water level's, or a river's."""
        highest = self.water_level
        if self.rivers:
            near, levels = self._river_surfaces
            for _, segments in near.at(x, z)[0]:
                distance, index, t, _, _ = closest(segments, x, z)
                start, end, first_width, last_width = levels[index]
                if distance <= (first_width + (last_width - first_width) * t) / 2:
                    surface = start + (end - start) * t
                    highest = surface if highest is None else max(highest, surface)
            for outline, level, (left, top, right, bottom) in self._lakes:
                is_near = left <= x <= right and top <= z <= bottom
                if is_near and is_inside(outline, np.array([x]), np.array([z]))[0]:
                    highest = level if highest is None else max(highest, level)
        return highest

    @cached_property
    def palette(self) -> Palette:
        return Palette(self._terrain)

    @cached_property
    def openings(self) -> Openings:
        return Openings(self.environment.holes, self.environment.bores)

    @cached_property
    def stages(self) -> Stages:
        return Stages(self.environment)

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self.stages)

    @cached_property
    def _river_surfaces(self) -> tuple[Neighbourhoods, list[list[float]]]:
        courses = [np.reshape(river.points, (-1, 3)) for river in self.rivers]
        lines = PolylineSet([c[:, ::2] for c in courses], [r.width / 2 for r in self.rivers])
        heights, first = np.concatenate(courses)[:, 1], lines.first_point
        widths = np.concatenate([it.widths or [it.width] * len(it.points) for it in self.rivers])
        ends = [values[first + step] for values in (heights, widths) for step in (0, 1)]
        return Neighbourhoods([lines]), np.stack(ends, 1).tolist()

    @cached_property
    def _lakes(self) -> list[tuple[Floats, float, list[float]]]:
        lakes = [(it.line.points, it.points[0][1]) for it in self.rivers if it.form == "lake"]
        return [(it, level, [*it.min(axis=0), *it.max(axis=0)]) for it, level in lakes]
