"""Scatters by the engine's rule as the scene document's scatter paths, and back."""

import math
from dataclasses import replace
from functools import lru_cache

import bpy
import numpy as np

from blender_addon.core.curves import curve_from_splines, curve_splines
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space, tidy
from blender_addon.ground.current import tracker_of
from blender_addon.objects.markers.conversion.reading import paths_along
from blender_addon.objects.markers.conversion.restoring import by_curve
from blender_addon.objects.markers.items import (
    custom_properties,
    finish_restoring,
    read_items,
    store_properties,
)
from blender_addon.objects.markers.properties import item_of
from engine_runtime import cures
from engine_runtime.authoring.plan import Course
from engine_runtime.authoring.scatter.masks import outline_of
from engine_runtime.errors import InputError
from engine_runtime.geometry.splines import Spline, poly_spline
from engine_runtime.instances.scatter import SCATTER, ScatterSettings
from engine_runtime.instances.scatter.corridors import corridor_discs, touches
from engine_runtime.instances.scatter.fill import candidate_count
from engine_runtime.instances.scatter.settings import KEYS
from engine_runtime.level.document import DocumentPath
from engine_runtime.level.environment import Clearing
from engine_runtime.records import Json, Record, encode

from .properties import ROLE, ScatterProperties, has_own_rule

COLLECTION = "Scatter"
_DEFAULTS = vars(ScatterSettings(max_yaw=tidy(math.tau)))  # As they are read from the properties.


class Authored(Record):
    splines: tuple[Spline, ...]
    avoid_roads: bool = False
    avoid_rivers: bool = False
    margin: float = 1.0
    own_discs: Json = None  # The custom property "avoid".


def read(reading: Reading) -> None:
    objects = [obj for obj in reading.objects(ROLE) if not (obj.hide_render or has_own_rule(obj))]
    read_items(reading, objects, "paths", read_scatter)


def read_scatter(reading: Reading, obj: bpy.types.Object) -> list[DocumentPath]:
    settings, custom = obj.fieldwalk_scatter, custom_properties(reading, obj)
    if obj.type != "CURVE":
        raise InputError(obj.name, "jgengine's rule fills only a curve", cures.OWN_RULE)
    authored = Authored(
        splines=curve_splines(obj, reading.space),
        **settings.read_fields(Authored, reading.space),
        own_discs=custom.pop("avoid", None),
    )
    outlines = [line for line in map(outline_of, authored.splines) if len(line) >= 3]
    if not outlines:
        cure = "Add points to its curve in Edit Mode"
        raise InputError(obj.name, "A scatter area needs at least three points", cure)
    palette = [
        {"item": model, "weight": tidy(species.weight)}
        for species in settings.species
        if (model := species.model.read(reading))
    ]
    if not palette:
        reading.warn(obj, "It has no species, so it is left out", "Add one in its Scatter panel")
        return []

    meta = custom | _plain_settings(settings, reading.space) | {"palette": palette}
    label = item_of(obj).label or None
    path = DocumentPath(id=reading.id_of(obj), kind=SCATTER, label=label, points=(), meta=meta)
    discs = _discs(reading, authored, with_clearings=settings.auto_avoid)
    paths = [_avoiding(path, discs, authored.own_discs) for path in paths_along(path, outlines)]
    for area in paths:
        candidate_count(area)  # Refuses one that would take too long.
    reading.store_entry_for_import(ROLE, path.id, authored)
    return paths


def restore(restoring: Restoring) -> None:
    paths = [path for path in restoring.level.document.paths if path.kind == SCATTER]
    stored = restoring.authored(ROLE, dict[str, Authored]) or {}
    for identifier, areas in by_curve(paths).items():
        first = areas[0]
        authored = stored.get(identifier) or Authored(
            splines=tuple(
                replace(
                    poly_spline(np.reshape([p.point for p in area.points], (-1, 3))), cyclic=True
                )
                for area in areas
            ),
            own_discs=first.meta.get("avoid"),
        )
        curve = curve_from_splines(identifier, authored.splines, restoring.space)
        obj = restoring.new_object(identifier, ROLE, collection=COLLECTION, data=curve)
        item_of(obj).label = first.label or ""
        settings, given = obj.fieldwalk_scatter, ScatterSettings.from_meta(first.meta)
        write_plain_settings(settings, given, restoring.space)
        settings.write_fields(authored, restoring.space)
        for item, weight in given.species:
            species = settings.species.add()
            species.weight = weight
            species.model.restore(restoring, item)
        known = [*KEYS.values(), "palette", "item", *["avoid"] * (not authored.own_discs)]
        store_properties(obj, first.meta | {"avoid": authored.own_discs}, known)
    finish_restoring(restoring, paths, read_scatter)


def write_plain_settings(group: ScatterProperties, given: ScatterSettings, space: Space) -> None:
    group.write_fields(given, space)
    group.max_slope = math.atan(given.max_slope)


def _plain_settings(group: ScatterProperties, space: Space) -> dict[str, Json]:
    """Those that differ from the engine's defaults."""
    values = group.read_fields(ScatterSettings, space)
    values["max_slope"] = round(math.tan(group.max_slope), 4)
    return {
        key: values[name]
        for name, key in KEYS.items()
        if values[name] not in (None, _DEFAULTS[name])
    }


def _discs(reading: Reading, authored: Authored, *, with_clearings: bool) -> list[Clearing]:
    discs = list(reading.level.environment.clearings) if with_clearings else []
    for course in tracker_of(reading.scene).update(reading.scene).plan.courses:
        is_river = course.settings.use_water or course.settings.depth > 0
        if authored.avoid_rivers if is_river else authored.avoid_roads:
            discs += _course_discs(course, authored.margin)
    return discs


@lru_cache(maxsize=256)
def _course_discs(course: Course, margin: float) -> list[Clearing]:
    reach = course.settings.paved_width / 2 + margin
    return [disc for line in course.lines for disc in corridor_discs(line[:, [0, -1]], reach)]


def _avoiding(path: DocumentPath, discs: list[Clearing], own: Json) -> DocumentPath:
    x, z = zip(*((point.x, point.z) for point in path.points), strict=True)
    box = min(x), min(z), max(x), max(z)
    near = [encode(replace(disc, extra={})) for disc in discs if touches(disc, box)]
    avoid = [*(own if isinstance(own, list) else ()), *near]
    return replace(path, meta=path.meta | {"avoid": avoid}) if avoid else path
