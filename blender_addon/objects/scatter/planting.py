"""A scene's own-rule scatters as the viewport shows them. Placing goes on between redraws."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

import bpy
import numpy as np

from blender_addon.core.display.previews import Members, show_instances
from blender_addon.core.reading import Reading
from blender_addon.core.scene import by_session_uid
from blender_addon.core.space import Space
from blender_addon.ground.current import current_ground
from blender_addon.ground.layers import conversion as layers
from blender_addon.models.choice import family_of
from blender_addon.models.conversion.reading import Catalog, catalog_of, keep_up_to_date
from blender_addon.models.files.scene_assets import SceneAssets
from blender_addon.models.lod import level_settings
from blender_addon.objects.markers.conversion import reading as markers
from blender_addon.objects.props import conversion as props
from engine_runtime.authoring.scatter.overview import Overview, Seen
from engine_runtime.authoring.scatter.site import Site
from engine_runtime.errors import InputError
from engine_runtime.level import Level
from engine_runtime.lod.variants import distance_scales, switch_distances
from engine_runtime.records import Floats, Point3

from . import conversion, rules
from .growing import growers_of, site_of
from .properties import ROLE, has_own_rule, scatter_of
from .stand_ins import baked_urls, remove_unused_stand_ins, stand_ins

_KIND = "grown"
_MOST_SHOWN, _FEWEST_SHOWN, _MOST_TRIANGLES = 30_000, 1000, 20_000_000  # Of one scatter.


@dataclass
class _Surroundings:
    site: Site
    level: Level
    assets: SceneAssets
    models: dict[int, str | None]  # By the session_uid of a species' source.
    families: dict[str, list[tuple[int, Floats]]]  # By model: session_uids, and matrices.
    has_layers: bool  # They are slow to read, and so are read only for a scatter that names one.

    def serves(self, sources: list[bpy.types.ID | None], *, uses_layers: bool) -> bool:
        has_models = all(it.session_uid in self.models for it in sources if it)
        return has_models and (self.has_layers or not uses_layers)


class _KnownCatalog(Catalog):
    """Answers from an earlier reading, without looking at any mesh."""

    def __init__(self, reading: Reading, models: dict[int, str | None]) -> None:
        super().__init__(reading)
        self._models = models

    def model_of(self, source: bpy.types.ID, *, posed: bool = False) -> str | None:
        return self._models[source.session_uid]


@dataclass
class Planting:
    overviews: dict[str, Overview] = field(default_factory=dict)  # By id, as are the next two.
    owners: dict[str, int] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    has_stale_site: bool = True
    has_stale_rules: bool = True
    is_shown: bool = False  # Since the latest reading.
    reading_seconds: float = 0  # What the site last took.
    _surroundings: _Surroundings | None = None
    _baked: dict[str, list[str]] = field(default_factory=dict)  # At the latest `steps`.
    _shown_levels: dict[str, list[str]] = field(default_factory=dict)

    def read(self, scene: bpy.types.Scene, *, may_read_site: bool = True) -> None:
        """Whatever is stale. A site that is not read again now is used as it was."""
        is_due = self.has_stale_site and may_read_site
        if not (is_due or self.has_stale_rules):
            return
        reading, known, self.is_shown = Reading(scene), self._surroundings, False
        scatters = list(filter(has_own_rule, reading.objects(ROLE)))
        if not scatters:
            self.overviews, self.owners, self.faults, self._surroundings = {}, {}, {}, None
            self.has_stale_site = self.has_stale_rules = False
            return
        sources = [s.model.source for obj in scatters for s in scatter_of(obj).species]
        uses_layers = any(scatter_of(obj).layer for obj in scatters)
        if is_due or not (known and known.serves(sources, uses_layers=uses_layers)):
            start = time.perf_counter()
            wanted = list(filter(None, sources))
            known = self._surroundings = _read_surroundings(scene, wanted, uses_layers=uses_layers)
            self.has_stale_site, self.reading_seconds = False, time.perf_counter() - start
        reading.share(Catalog, _KnownCatalog(reading, known.models))
        with reading.cleanup:
            rules.read(reading)
        earlier, self.overviews = self.overviews, {}
        for grower in growers_of(reading, known.site):
            overview = self.overviews[grower.id] = earlier.get(grower.id) or Overview(grower)
            overview.follow(grower)
        self.owners = {reading.id_of(obj): obj.session_uid for obj in scatters}
        self.faults = {it.subject: it.cause for it in reading.problems}
        self.has_stale_rules = False

    def steps(self, eye: Point3, generosity: float = 1) -> Iterator[None]:
        self._baked = self._baked_now()
        for identifier, overview in self.overviews.items():
            budget = round(generosity * self._budget(overview))
            try:
                yield from overview.steps(eye, budget)
            except InputError as error:
                self.faults[identifier] = error.cause

    def show(self, scene: bpy.types.Scene, eye: Point3) -> None:
        wanted, self._shown_levels, self.is_shown = {}, self._baked, True
        for identifier, overview in self.overviews.items():
            obj = by_session_uid(self.owners[identifier], bpy.data.objects)
            members = list(self._members(overview, overview.seen(), eye, Space.of(scene)))
            if obj and members:
                wanted[identifier] = obj, members
        show_instances(scene, wanted, _KIND)
        remove_unused_stand_ins()

    @property
    def has_new_levels(self) -> bool:
        return self._shown_levels != self._baked_now()

    def _baked_now(self) -> dict[str, list[str]]:
        known = self._surroundings
        if not known:
            return {}
        return {it: baked_urls(known.level.models[it], known.assets) for it in known.families}

    def is_held_back(self, overview: Overview) -> bool:
        """Whether baked levels would let more of it be shown."""
        return overview.is_thinned and self._budget(overview) < _MOST_SHOWN

    def _budget(self, overview: Overview) -> float:
        """A heavy model with no baked levels is shown fewer times."""
        assert self._surroundings
        baked, meshes = self._baked, self._surroundings.site.meshes
        models = [it.model for it in overview.grower.rule.species]
        heaviest = max((len(meshes[it]) for it in models if not baked.get(it)), default=1)
        return min(max(_MOST_TRIANGLES / heaviest, _FEWEST_SHOWN), _MOST_SHOWN)

    def _members(
        self, overview: Overview, seen: Seen, eye: Point3, space: Space
    ) -> Iterator[tuple[bpy.types.ID, Floats]]:
        known = self._surroundings
        assert known
        for number, species in enumerate(overview.grower.rule.species):
            own, model = seen.transforms[seen.species == number], known.level.models[species.model]
            found = (
                (by_session_uid(uid, bpy.data.objects, bpy.data.collections), at)
                for uid, at in known.families[species.model]
            )
            levels: list[Members] = [[(block, at) for block, at in found if block]]
            in_units = np.diag([*[space.units(1)] * 3, 1])
            levels += [
                [(it, in_units)] for it in stand_ins(self._baked[species.model], known.assets)
            ]
            distances = np.linalg.norm(own[..., 3] - eye, axis=1)
            distances /= distance_scales(known.level, own[..., :3].astype(float))
            ends = switch_distances(model.variants)[: len(levels) - 1] if model.variants else []
            lods = np.searchsorted(ends, distances)
            for lod, family in enumerate(levels if len(own) else ()):
                placed = space.matrices(own[lods == lod, :, 3], own[lods == lod, :, :3])
                yield from ((block, placed @ at) for block, at in family)


def _read_surroundings(
    scene: bpy.types.Scene, sources: list[bpy.types.ID], *, uses_layers: bool
) -> _Surroundings:
    ground, reading = current_ground(scene), Reading(scene)
    reading.update(environment=ground.environment, rivers=ground.rivers)
    with reading.cleanup, keep_up_to_date(reading):
        for read in (props.read, markers.read, conversion.read, level_settings.read):
            read(reading)
        if uses_layers:
            layers.read(reading)
        catalog = catalog_of(reading)
        models = {it.session_uid: catalog.model_of(it, posed=True) for it in sources}
        families = {
            model: [(block.session_uid, at) for block, at in family_of(reading, source)]
            for source in sources
            if (model := models[source.session_uid])
        }
        return _Surroundings(
            site_of(reading), reading.level, catalog.assets, models, families, uses_layers
        )
