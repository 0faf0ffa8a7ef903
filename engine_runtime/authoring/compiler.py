"""A plan as the engine's environment, with its rivers and bridges."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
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
from .plan import Area, Course, GroundPlan
from .roads.bridges import Bridge, span_bridge
from .roads.courses import compile_course
from .roads.crossings import with_crossings
from .roads.joins import carving_order, joined, joined_end
from .roads.tunnels import Tunnel, span_tunnel
from .roads.waters import lake_of
from .roads.works import Neighbours, Site, Tie, Works
from .sculpting import Sculptor, footprint, sculpt_grid, wanted_stages


@dataclass(frozen=True, eq=False)
class Landscape:
    plan: GroundPlan
    ground: Ground
    wanted: Terrain | None  # With every pad and profile, also those left to the sculpt.
    courses: dict[str, Course]  # With their joins, and their ends moved there.
    works: dict[str, Works]  # By course.
    areas: dict[str, list[AreaRecord]]
    bridges: tuple[Bridge, ...]
    tunnels: tuple[Tunnel, ...]

    @property
    def built(self) -> list[Bridge | Tunnel]:
        """Those whose models are ours, and not the designer's."""
        return [*(it for it in self.bridges if it.settings.bridge_style == "BUILT"), *self.tunnels]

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
        self._inputs: dict[str, tuple[Course, Neighbours] | None] = {}
        self._relief: Rect | None = None
        self._sculptor = Sculptor()
        self.is_hurried = False  # The last landscape is of a drag.

    def compile(self, plan: GroundPlan, *, is_dragging: bool = False) -> Landscape:
        """In a drag it is right only near what has moved. The next call without makes that up."""
        last = self._last
        if last and last.plan == plan and (is_dragging or not self.is_hurried):
            return last
        self.is_hurried = is_dragging
        if not last or last.plan.relief is not plan.relief:
            self._relief = footprint(plan.relief)
        self._last = None  # In case the work is interrupted.

        areas = self._compile_areas(plan.areas, last)
        cutting = {it.id for it in plan.areas if it.role == "region" and it.settings.is_hole}
        records = [record for key, found in areas.items() if key not in cutting for record in found]
        holes = [record for key, found in areas.items() if key in cutting for record in found]
        pads = tuple(record for record in records if isinstance(record, FlattenPad))
        regions = [item for item in records if not isinstance(item, FlattenPad | Clearing)]
        padded = plan.terrain and replace(plan.terrain, flatten=pads)
        courses = with_crossings(joined(plan.courses))
        works = self._compile_courses(plan, courses, padded, last)
        listed = [courses[course.id] for course in plan.courses]
        parts = [works[course.id] for course in listed]

        wanted = terrain = padded and replace(
            padded,
            path_profiles=tuple(
                profile for key in carving_order(listed) for profile in works[key].profiles
            ),
            material_regions=(*regions, *(paint for part in parts for paint in part.paint)),
        )
        sculpt = plan.sculpt
        if wanted and (plan.relief or any(map(_is_wanted, wanted.path_profiles))):
            terrain = self._expressible(plan, wanted)
            sculpt = self._sculptor.sculpt(plan, wanted, terrain, is_dragging=is_dragging)
        environment = Environment(
            terrain=terrain,
            sculpt=sculpt,
            clearings=tuple(record for record in records if isinstance(record, Clearing)),
            roads=tuple(road for part in parts for road in part.roads),
            holes=tuple(it for it in holes if not isinstance(it, FlattenPad | Clearing)),
            soft_shore=plan.soft_shore,
            extra=plan.unknown,
        )
        ground = Ground(environment, [river for part in parts for river in part.rivers])
        spans = [it for course in listed for it in _structures(course, works[course.id], ground)]
        tunnels = tuple(it for it in spans if isinstance(it, Tunnel))
        decks = tuple(deck for it in spans for deck in it.paved_decks())
        if tunnels or decks:
            bores = tuple(it.bore for it in tunnels)
            ground = Ground(replace(environment, decks=decks, bores=bores), ground.rivers)
        if last and _paint(last.environment.terrain) == _paint(terrain):
            ground.palette = last.ground.palette
        bridges = tuple(it for it in spans if isinstance(it, Bridge))
        self._last = Landscape(plan, ground, wanted, courses, works, areas, bridges, tunnels)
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
        self,
        plan: GroundPlan,
        courses: dict[str, Course],
        terrain: Terrain | None,
        last: Landscape | None,
    ) -> dict[str, Works]:
        rivers = [course for course in courses.values() if course.settings.use_water]
        lakes = [lake_of(it, track) for it in rivers for track in filter(it.is_lake, it.tracks)]
        continued = _continued_ends(courses)
        basis = terrain, plan.relief, plan.sculpt_cell_size
        before, self._inputs = self._inputs if last and basis == self._site else {}, {}
        self._site = basis

        cell = sculpt_grid(terrain, plan.sculpt_cell_size).cell if terrain else (0, 0)
        stages = cache(partial(wanted_stages, terrain, plan.relief))
        site = Site(
            ground=lambda x, z: in_batches(stages().flattened, x, z),
            water_level=terrain.water_level if terrain else None,
            margin=math.hypot(*cell),
            is_hurried=self.is_hurried,
        )
        works: dict[str, Works] = {}
        for key, course in courses.items():
            settings = course.settings
            neighbours = Neighbours(
                ties=[Tie(join, courses[join.road], works[join.road]) for join in course.joins],
                continued=frozenset(continued.get(key, ())),
                lakes=lakes if settings.use_water and settings.use_joins else (),
                rivers=rivers if settings.use_river_bridges and not settings.use_water else (),
            )
            is_unmoved = last and key in before and _is_unmoved(last.courses[key], course)
            if last and is_unmoved and (self.is_hurried or before[key] == (course, neighbours)):
                self._inputs[key], works[key] = before[key], last.works[key]
                continue
            self._inputs[key] = None if self.is_hurried else (course, neighbours)
            is_on_relief = any(
                self._touches_relief(
                    it.points[:, ::2], settings.core_widths(it.radii).max() / 2 + settings.shoulder
                )
                for it in course.tracks
            )
            own = replace(site, neighbours=neighbours, is_on_relief=is_on_relief)
            works[key] = compile_course(course, own)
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


def _is_unmoved(old: Course, new: Course) -> bool:
    return old is new or (old.splines, old.settings, old.materials) == (
        new.splines,
        new.settings,
        new.materials,
    )


def _structures(course: Course, works: Works, ground: Ground) -> Iterator[Bridge | Tunnel]:
    counts = Counter[bool]()
    for span in works.spans:
        counts[span.is_tunnel] += 1
        name, make = ("tunnel", span_tunnel) if span.is_tunnel else ("bridge", span_bridge)
        yield make(f"{course.id}/{name}-{counts[span.is_tunnel]}", course, span, ground)


def _continued_ends(courses: dict[str, Course]) -> dict[str, list[tuple[int, bool]]]:
    found: dict[str, list[tuple[int, bool]]] = {}
    for join in (join for course in courses.values() for join in course.joins):
        track = courses[join.road].track(join.road_spline)
        if track and (end := joined_end(join, track)) is not None:
            found.setdefault(join.road, []).append((join.road_spline, end))
    return found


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
