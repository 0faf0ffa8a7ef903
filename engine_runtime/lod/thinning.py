"""How far each instance of a species with a draw distance is drawn."""

import math
import zlib

import numpy as np

from engine_runtime.level import Level
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats


def thinned(distances: Floats, ranks: Floats) -> Floats:
    """All are drawn up to half the draw distance, and evenly fewer from there on."""
    return distances * (1 - ranks / 2)


def draw_distances(level: Level) -> dict[tuple[str, str], float]:
    """By a set's id and a model."""
    return {
        (owner.id, it.model): it.draw_distance
        for owner in level.instance_sets
        for it in owner.species
        if it.draw_distance
    }


def placement_reaches(level: Level, instances: Placements) -> Floats:
    """Endless for those of no such species."""
    distances = draw_distances(level)
    reaches, ranks = np.full(len(instances), math.inf), np.zeros(len(instances))
    for row, identifier in enumerate(instances.ids if distances else ()):
        if distance := distances.get((source_id(identifier), instances.models[row])):
            reaches[row], ranks[row] = distance, zlib.crc32(identifier.encode(errors="replace"))
    return thinned(reaches, ranks / 2**32)
