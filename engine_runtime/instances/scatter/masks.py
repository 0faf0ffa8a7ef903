"""What keeps scatter away: discs round markers and volumes, and corridors along paths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.ground.heights import influence
from engine_runtime.javascript import is_finite, is_number
from engine_runtime.level.document import DocumentPath, Marker, SceneDocument, Volume
from engine_runtime.level.environment import Clearing
from engine_runtime.records import Floats, Point2

from .settings import SCATTER

FEATHER = 2.0
USUAL_CLEARANCE = 3.5
_CLEARED_KINDS = ("player_spawn", "spawn", "boss", "goal", "keep", "vendor", "chest", "travel")


class Mask(NamedTuple):
    line: tuple[Point2, ...]  # A disc is a line without length.
    radius: float
    feather: float

    @classmethod
    def of_disc(cls, disc: Clearing) -> "Mask":
        return cls(((disc.x, disc.z),) * 2, disc.radius, disc.feather)


def kind_clearance(kind: str) -> float:
    return USUAL_CLEARANCE if kind in _CLEARED_KINDS else 0.0


def clearance(item: Marker | Volume | DocumentPath) -> float:
    given = item.meta.get("clearance")
    return max(0.0, given) if is_finite(given) else kind_clearance(item.kind)


def document_clearings(document: SceneDocument) -> tuple[Clearing, ...]:
    """A disc for each marker, then each volume, that has a clearance."""
    places = [(marker.position, clearance(marker), 0.0) for marker in document.markers]
    places += [(it.center, clearance(it), it.radius or 0.0) for it in document.volumes]
    return tuple(
        Clearing(x=centre.x, z=centre.z, radius=room + radius, feather=FEATHER)
        for centre, room, radius in places
        if room > 0
    )


def document_masks(document: SceneDocument) -> list[Mask]:
    masks = list(map(Mask.of_disc, document_clearings(document)))
    for path in document.paths:
        is_cleared = clearance(path) > 0 or is_number(path.meta.get("clearance"))
        if path.kind != SCATTER and len(path.points) >= 2 and is_cleared:
            radius = (4 if path.width is None else path.width) / 2
            line = tuple((point.x, point.z) for point in path.points)
            masks.append(Mask(line, radius + (clearance(path) or USUAL_CLEARANCE), FEATHER))
    return masks


def greatest_influence(masks: Sequence[Mask], x: Floats, z: Floats) -> Floats:
    greatest = np.zeros(len(x))
    if masks := [mask for mask in masks if mask.radius > 0]:
        radii, feathers = np.array([(mask.radius, mask.feather) for mask in masks]).T
        hits = PolylineSet([np.array(mask.line) for mask in masks], radii).hits(x, z)
        strengths = influence(hits.distance, radii[hits.line], feathers[hits.line])
        np.maximum.at(greatest, hits.point, strengths)
    return greatest
