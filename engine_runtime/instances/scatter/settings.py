"""A scatter path's `meta`. The engine refuses nothing here: a wrong value takes the default."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from engine_runtime.javascript import is_finite, is_number
from engine_runtime.level.document import DocumentPath, SceneDocument
from engine_runtime.level.environment import Clearing
from engine_runtime.records import Json

SCATTER = "scatter"

# Our name for each plain setting, and its key in `meta`.
KEYS = {
    "density": "density",
    "min_spacing": "minSpacing",
    "seed": "seed",
    "jitter": "jitter",
    "min_scale": "minScale",
    "max_scale": "maxScale",
    "min_yaw": "minYaw",
    "max_yaw": "maxYaw",
    "vertical_offset": "verticalOffset",
    "align_to_normal": "alignToNormal",
    "max_slope": "maxSlope",
    "min_height": "minHeight",
    "max_height": "maxHeight",
    "edge_falloff": "edgeFalloff",
    "auto_avoid": "autoAvoid",
}


class Species(NamedTuple):
    item: str
    weight: float


@dataclass(frozen=True)
class ScatterSettings:
    density: float = 0.15
    min_spacing: float = 1.5
    seed: str = ""
    jitter: float = 1.0
    min_scale: float = 0.8
    max_scale: float = 1.3
    min_yaw: float = 0.0
    max_yaw: float = math.tau
    vertical_offset: float = 0.0
    align_to_normal: bool = False
    max_slope: float = 0.0
    min_height: float = -math.inf
    max_height: float = math.inf
    edge_falloff: float = 0.0
    auto_avoid: bool = True
    species: tuple[Species, ...] = (Species("grass", 1.0),)
    avoid: tuple[Clearing, ...] = ()

    @classmethod
    def from_meta(cls, meta: dict[str, Json]) -> Self:
        given: dict[str, Any] = {}
        for name, key in KEYS.items():
            kind, value = type(getattr(cls, name)), meta.get(key)
            if is_finite(value) if kind is float else isinstance(value, kind):
                given[name] = kind(value)
        return cls(**given, species=_species(meta), avoid=_discs(meta))


def scatter_paths(document: SceneDocument) -> list[DocumentPath]:
    return [path for path in document.paths if path.kind == SCATTER and len(path.points) >= 3]


def _entries(value: Json) -> list[dict[str, Json]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _species(meta: dict[str, Json]) -> tuple[Species, ...]:
    listed = tuple(
        Species(
            item if isinstance(item := entry.get("item"), str) else "grass",
            max(0.0, weight) if is_finite(weight := entry.get("weight")) else 1.0,
        )
        for entry in _entries(meta.get("palette"))
        if entry.get("item") != ""
    )
    only = meta.get("item")
    return listed or (Species(only if isinstance(only, str) and only else "grass", 1.0),)


def _discs(meta: dict[str, Json]) -> tuple[Clearing, ...]:
    return tuple(
        Clearing(
            x=disc["x"],
            z=disc["z"],
            radius=disc["radius"],
            feather=feather if is_number(feather := disc.get("feather")) else 0.0,
        )
        for disc in _entries(meta.get("avoid"))
        if all(is_number(disc.get(key)) for key in ("x", "z", "radius"))
    )
