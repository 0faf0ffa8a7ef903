"""A plan as the engine's environment, with its rivers and bridges."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from engine_runtime.ground.batches import in_batches
from engine_runtime.ground.ground import Ground
from engine_runtime.ground.noise import Fractal
from engine_runtime.ground.profiles import WantedProfile
from engine_runtime.level.environment import (
    Clearing,
    Environment,
    FlattenPad,
    GradedHeight,
    PathProfile,
    River,
    Terrain,
)
from engine_runtime.surfaces.changes import Rect

from .areas import AreaRecord, compile_area
from .bridges import Bridge, span_bridge
from .courses import Site, Works, compile_course
from .plan import Area, Course, GroundPlan
from .sculpting import Sculptor, footprint, sculpt_grid, wanted_stages


@dataclass(frozen=True, eq=False)
class Landscape:
    plan: GroundPlan
    ground: Ground
    wanted: Terrain | None  # With every pad and profile, also those left to the sculpt.
    works: dict[str, Works]  # By course.
    areas: dict[str, list[AreaRecord]]
    bridges: tuple[Bridge, ...]

    @property
    def environment(self) -> Environment:
        return self.ground.environment

    @property
    def rivers(self) -> tuple[River, ...]:
        return tuple(self.ground.rivers)


class Compiler:
    """Gives the same result as a new one would, but shares what an edit left unchanged."""

    def __init__(self) -> None:
        self._last: Landscape | None = None
        self._site: tuple[object, ...] = ()
        self._rivers: list[Course] = []
        self._relief: Rect | None = None
        self._sculptor = Sculptor()

    def compile(self, plan: GroundPlan) -> Landscape:
        last = self._last
        if last and last.plan == plan:
            return last
        if not last or last.plan.relief is not plan.relief:
            self._relief = footprint(plan.relief)
        self._last = None  # In case the work is interrupted.

        areas = self._compile_areas(plan.areas, last)
        records = [record for found in areas.values() for record in found]
        pads = tuple(record for record in records if isinstance(record, FlattenPad))
        regions = [item for item in records if not isinstance(item, FlattenPad | Clearing)]
        padded = plan.terrain and replace(plan.terrain, flatten=pads)
        works = self._compile_courses(plan, padded, last)
        parts = list(works.values())

        wanted = terrain = padded and replace(
            padded,
            path_profiles=tuple(profile for part in parts for profile in part.profiles),
            material_regions=(*regions, *(paint for part in parts for paint in part.paint)),
        )
        sculpt = plan.sculpt
        if wanted and (plan.relief or any(map(_is_wanted, wanted.path_profiles))):
            terrain = self._expressible(plan, wanted)
            sculpt = self._sculptor.sculpt(plan, wanted, terrain)
        environment = Environment(
            terrain=terrain,
            sculpt=sculpt,
            clearings=tuple(record for record in records if isinstance(record, Clearing)),
            roads=tuple(road for part in parts for road in part.roads),
            extra=plan.unknown,
        )
        ground = Ground(environment, [river for part in parts for river in part.rivers])
        if last and _paint(last.environment.terrain) == _paint(terrain):
            ground.palette = last.ground.palette
        bridges = tuple(
            span_bridge(f"{course.id}/bridge-{number}", course, line, ground)
            for course in plan.courses
            for number, line in enumerate(works[course.id].spans, 1)
        )
        self._last = Landscape(plan, ground, wanted, works, areas, bridges)
        return self._last

    def _compile_areas(
        self, areas: Sequence[Area], last: Landscape | None
    ) -> dict[str, list[AreaRecord]]:
        before = {area.id: area for area in last.plan.areas} if last else {}
        return {
            area.id: last.areas[area.id]
            if last and area in [before.get(area.id)]
            else compile_area(area)
            for area in areas
        }

    def _compile_courses(
        self, plan: GroundPlan, terrain: Terrain | None, last: Landscape | None
    ) -> dict[str, Works]:
        rivers = [course for course in plan.courses if course.settings.use_water]
        basis = terrain, plan.relief, plan.sculpt_cell_size
        before = {c.id: c for c in last.plan.courses} if last and basis == self._site else {}
        have_rivers_moved, self._site, self._rivers = rivers != self._rivers, basis, rivers

        cell = sculpt_grid(terrain, plan.sculpt_cell_size).cell if terrain else (0, 0)
        stages = cache(partial(wanted_stages, terrain, plan.relief))
        site = Site(
            ground=lambda x, z: in_batches(stages().flattened, x, z),
            water_level=terrain.water_level if terrain else None,
            rivers=(),
            margin=math.hypot(*cell),
            is_on_relief=False,
        )
        works = {}
        for course in plan.courses:
            settings = course.settings
            has_bridges = settings.use_river_bridges and not settings.use_water
            if (
                last
                and course in [before.get(course.id)]
                and not (has_bridges and have_rivers_moved)
            ):
                works[course.id] = last.works[course.id]
                continue
            reach = settings.core_width / 2 + settings.shoulder
            is_on_relief = any(self._touches_relief(line[:, ::2], reach) for line in course.lines)
            own = replace(site, rivers=rivers if has_bridges else (), is_on_relief=is_on_relief)
            works[course.id] = compile_course(course, own)
        return works

    def _touches_relief(self, points: np.typing.ArrayLike, reach: float) -> bool:
        return self._relief is not None and self._relief.touches(Rect.around(points, reach))

    def _expressible(self, plan: GroundPlan, wanted: Terrain) -> Terrain:
        """The terrain without what the sculpt takes over.

        The sculpt is exact only at its nodes, so what it must make up has to be smooth. An engine
        profile would put its shoulders into that, and is kept only to level noise that is rough.
        """
        is_rough = _noise_error(wanted, max(sculpt_grid(wanted, plan.sculpt_cell_size).cell)) > 0.03
        pads = (
            p for p in wanted.flatten if not self._touches_relief([p.center], p.radius + p.ring)
        )
        profiles = [
            _levelling(item, plan) if isinstance(item, WantedProfile) else item
            for item in wanted.path_profiles
            if is_rough or not _is_wanted(item)
        ]
        return replace(wanted, flatten=tuple(pads), path_profiles=tuple(profiles))


def _paint(terrain: Terrain | None) -> object:
    return terrain and (
        terrain.material,
        terrain.colors,
        terrain.biome_bands,
        terrain.material_regions,
    )


def _is_wanted(profile: PathProfile) -> bool:
    return isinstance(profile, WantedProfile)


def _levelling(profile: WantedProfile, plan: GroundPlan) -> PathProfile:
    """A plane under the whole core, in place of the noise."""
    ends = profile.line.points[[0, -1]]
    start, end = wanted_stages(plan.terrain, None).natural(*ends.T).round(2).tolist()
    return PathProfile(
        points=profile.points,
        width=profile.width + 2 * profile.margin,
        shoulder=max(profile.shoulder or 0, 8 * profile.margin),
        height=GradedHeight(start=start, end=end),
    )


def _noise_error(terrain: Terrain, cell: float) -> float:
    """About how far the noise strays from straight lines between nodes this far apart."""
    layers, norm = Fractal(seed=0, frequency=terrain.frequency, octaves=terrain.octaves).layers()
    steps = [(abs(frequency) * cell, amplitude) for _, frequency, amplitude in layers]
    strays = (weight * (step if terrain.ridged else 1.5 * step * step) for step, weight in steps)
    return abs(terrain.height) * sum(strays) / (norm or 1)
