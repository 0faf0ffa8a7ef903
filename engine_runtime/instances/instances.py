"""Everything that stands in a level: placements, markers that name a model, and scatter."""

from typing import NamedTuple

import numpy as np

from engine_runtime import cures
from engine_runtime.errors import Problem
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.ground.ground import Ground
from engine_runtime.javascript import is_finite
from engine_runtime.level import Level
from engine_runtime.level.document import Marker, SceneDocument
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements
from engine_runtime.records import Point3

from .scatter import MAX_DRAWN, ScatterSettings, scatter_document, scatter_paths
from .scatter.fill import Scattered, candidate_count

_CREATURE_KINDS = ("mob", "boss")
_OFFSET_KEYS = ("verticalOffset", "offsetY", "yOffset")


def all_instances(level: Level, ground: Ground, scattered: Scattered) -> Placements:
    """What is drawn. An instance whose model the level lacks is left out: see `missing_models`."""
    instances = (
        level.placements
        + marker_placements(level.document, ground)
        + scattered.drawn().placements()
    )
    if level.models.keys() >= set(instances.models):
        return instances
    return instances.where([model in level.models for model in instances.models])


def scatter_ids(level: Level) -> set[str]:
    """Of the scatters by either rule."""
    own = (it.id for it in level.instance_sets if it.is_scatter)
    return {*own, *(path.id for path in scatter_paths(level.document))}


def missing_models(level: Level) -> list[Problem]:
    """One warning for each model that something asks for and the level does not have."""
    wanted = dict(zip(level.placements.models, level.placements.ids, strict=True))
    wanted |= {model: item.id for item in level.document.markers if (model := catalog_id(item))}
    for path in scatter_paths(level.document):
        wanted |= {item: path.id for item, _ in ScatterSettings.from_meta(path.meta).species}
    return [
        Problem(
            "warning",
            level.name_of(user),
            f'The level has no model "{model}", so nothing is drawn for it here',
            "Choose an object as its model, unless the game supplies one of that name",
            user,
        )
        for model, user in wanted.items()
        if model not in level.models
    ]


def undrawn_scatter(level: Level) -> list[Problem]:
    """One warning for each scatter that has instances beyond the engine's limit."""
    if sum(map(candidate_count, scatter_paths(level.document))) <= MAX_DRAWN:
        return []
    placed = scatter_document(level.document, Ground.of(level))
    cause = (
        f"jgengine draws the first {MAX_DRAWN:,} of {len(placed):,} scattered instances, "
        "and so do play and the other targets"
    )
    cure = cures.OWN_RULE_OR_THIN
    sources = dict.fromkeys(map(source_id, placed.ids[MAX_DRAWN:]))
    return [Problem("warning", level.name_of(source), cause, cure, source) for source in sources]


def catalog_id(marker: Marker) -> str | None:
    """The model that the engine places at a marker."""
    if marker.kind in _CREATURE_KINDS:
        return None
    given = (marker.catalog_id, marker.meta.get("catalogId"))
    return next((name for name in given if isinstance(name, str) and name), None)


def vertical_offset(marker: Marker) -> float:
    return next(filter(is_finite, map(marker.meta.get, _OFFSET_KEYS)), 0.0)


class CatalogObject(NamedTuple):
    instance_id: str
    catalog_id: str
    position: Point3
    rotation_y: float


def catalog_objects(document: SceneDocument, ground: Ground) -> list[CatalogObject]:
    """The markers that become objects. They stand on the ground, whatever their own height."""
    objects = []
    for marker in document.markers:
        if model := catalog_id(marker):
            x, _, z = marker.position.point
            position = x, ground.height(x, z) + vertical_offset(marker), z
            objects.append(CatalogObject(marker.id, model, position, marker.rotation_y or 0.0))
    return objects


def marker_placements(document: SceneDocument, ground: Ground) -> Placements:
    objects = catalog_objects(document, ground)
    return Placements(
        tuple(item.instance_id for item in objects),
        tuple(item.catalog_id for item in objects),
        np.array([item.position for item in objects]).reshape(-1, 3),
        upright_bases([item.rotation_y for item in objects]),
    )
