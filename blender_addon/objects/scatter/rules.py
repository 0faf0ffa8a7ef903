"""Scatters by Fieldwalk's own rule as records, and back."""

import math
from typing import Any

import bpy
import numpy as np

from blender_addon.core.columns import column, set_column
from blender_addon.core.curves import curve_from_splines, curve_splines
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space, tidy
from blender_addon.models.scene.shapes import tidy_array
from blender_addon.objects.markers.items import custom_properties, store_properties
from blender_addon.objects.props.conversion.restoring import SCATTER_RULES
from engine_runtime.authoring.limits import check_splines
from engine_runtime.authoring.scatter.masks import outline_of
from engine_runtime.authoring.scatter.rule import RuleSpecies, ScatterRule
from engine_runtime.errors import InputError

from .conversion import COLLECTION
from .properties import ROLE, ScatterProperties, has_own_rule, scatter_of


class Rules(dict[str, tuple[bpy.types.Object, ScatterRule]]):
    """By id. They wait for the layers to be read."""

    def __init__(self, _reading: Reading) -> None:
        super().__init__()


def read(reading: Reading) -> None:
    for obj in (it for it in reading.objects(ROLE) if has_own_rule(it) and not it.hide_render):
        try:
            if rule := _rule_of(reading, obj):
                reading.shared(Rules)[reading.id_of(obj)] = obj, rule
        except InputError as error:
            setting = f"{error.place}: " if error.code == "range" else ""
            reading.error(obj, setting + error.cause, error.cure)


def restore(restoring: Restoring) -> None:
    space = restoring.space
    for identifier, rule in (
        restoring.authored(SCATTER_RULES, dict[str, ScatterRule]) or {}
    ).items():
        check_splines(rule.splines)
        curve = curve_from_splines(identifier, rule.splines, space) if rule.splines else None
        obj = restoring.new_object(identifier, ROLE, collection=COLLECTION, data=curve)
        obj.show_in_front, settings = obj.type == "EMPTY", scatter_of(obj)
        settings.write_fields(rule, space)
        settings.rule, settings.max_slope = "OWN", rule.max_slope
        settings.surface = restoring.objects.get(rule.surface_id or "")
        settings.region = restoring.objects.get(rule.region_id or "")
        for item in rule.species:
            species = settings.species.add()
            species.weight, species.draw_distance = item.weight, space.units(item.draw_distance)
            species.model.restore(restoring, item.model)
        dabs = np.reshape(rule.dabs, (-1, 6))
        _fill(settings.dabs, space.locations(dabs[:, :3]))
        set_column(settings.dabs, "brush", dabs[:, 3:] / (space.metres_per_unit, 1, 1))
        _fill(settings.removed, space.locations(np.reshape(rule.removed, (-1, 3))))
        store_properties(obj, rule.meta, ())


def _fill(rows: Any, locations: np.typing.NDArray[np.float64]) -> None:
    for _ in locations:
        rows.add()
    set_column(rows, "location", locations)


def _rule_of(reading: Reading, obj: bpy.types.Object) -> ScatterRule | None:
    settings, space = scatter_of(obj), reading.space
    splines = curve_splines(obj, space) if obj.type == "CURVE" else ()
    check_splines(splines)
    if settings.area == "CURVE" and not any(len(outline_of(it)) >= 3 for it in splines):
        cure = "Add points to its curve in Edit Mode" if obj.data else "Choose another Area"
        raise InputError(obj.name, "A scatter area needs at least three points", cure)
    if not (species := _species(reading, obj, settings)):
        reading.warn(obj, "It has no species, so it is left out", "Add one in its Scatter panel")
        return None
    brushes = column(settings.dabs, "brush", 3) * (space.metres_per_unit, 1, 1)
    dabs = np.hstack([space.points(column(settings.dabs, "location", 3)), brushes])
    removed = space.points(column(settings.removed, "location", 3))
    surface = settings.surface if settings.area == "MESH" else None
    fields = settings.read_fields(ScatterRule, space)
    fields["clump_size"] = max(fields["clump_size"], 0.01)
    return ScatterRule(
        **fields,
        species=species,
        splines=splines,
        surface_id=reading.id_of(surface) if reading.holds(surface) else None,
        region_id=reading.id_of(settings.region) if reading.is_in_scene(settings.region) else None,
        max_slope=min(tidy(settings.max_slope), math.pi / 2),
        dabs=tuple(map(tuple, tidy_array(dabs, 3).tolist())),
        removed=tuple(map(tuple, tidy_array(removed, 3).tolist())),
        meta=custom_properties(reading, obj),
    )


def _species(
    reading: Reading, obj: bpy.types.Object, settings: ScatterProperties
) -> tuple[RuleSpecies, ...]:
    found, space = [], Space.of(reading.scene)
    for it in settings.species:
        if (model := it.model.read(reading)) and not it.model.source:
            cause = f'"{model}" is left out, since only the game has that model'
            reading.warn(obj, cause, "Choose an object for it, or set the Rule to jgengine")
        elif model:
            distance = space.metres(it.draw_distance)
            found.append(RuleSpecies(model=model, weight=tidy(it.weight), draw_distance=distance))
    return tuple(found)
