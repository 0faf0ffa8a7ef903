"""The terrain, roads and water."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import bpy

from engine_runtime.landscape.plan import Course
from engine_runtime.level import Level
from engine_runtime.play.budget import level_surfaces
from engine_runtime.records import decode
from engine_runtime.world.attribution import Drawn, Node
from engine_runtime.world.polyline import nearest

from ..core.space import Space
from ..core.surfaces import surface_mesh
from ..terrain.current import current_landscape, preview_of
from ..terrain.preview import preview_collection
from ..terrain.tracker import PREVIEW_KEY
from .view import Hit, Stage, View

TERRAIN, WATER = "Terrain", "Water"
# By the first word of a preview part's name. A bridge is a prop of the level.
_LABELS = {
    "Terrain": TERRAIN,
    "Water": WATER,
    "River": "Rivers",
    "Roads": "Roads",
    "Markings": "Road Markings",
}


@dataclass(frozen=True)
class Piece:
    label: str
    mesh: bpy.types.Mesh
    scale: float = 1.0


def previewed_pieces(scene: bpy.types.Scene, level: Level) -> list[Piece] | None:
    """The meshes that the viewport already has, which on a large level take seconds to make."""
    collection = preview_collection(scene)
    has_paths = any(path.kind != "scatter" for path in level.document.paths)  # Not previewed.
    if has_paths or not collection:
        return None
    if not preview_of(scene).is_showing(scene, current_landscape(scene)):
        return None
    labels = {obj: _LABELS.get(obj[PREVIEW_KEY].split()[0]) for obj in collection.objects}
    scale = Space.of(scene).metres_per_unit
    return [Piece(label, obj.data, scale) for obj, label in labels.items() if label]


class Scenery(View):
    def __init__(self, stage: Stage, pieces: Sequence[Piece] | None) -> None:
        super().__init__(stage)
        if pieces is None:
            surfaces = level_surfaces(stage.loaded.level)
            pieces = [Piece(item.name, surface_mesh(item, stage.space)) for item in surfaces]
        self._labels: dict[int, str] = {}
        self._corners: Counter[str] = Counter()
        for piece in pieces:
            obj = stage.add(piece.label, piece.mesh)
            obj.scale, obj.visible_shadow = (piece.scale,) * 3, piece.label == TERRAIN
            self._labels[obj.session_uid] = piece.label
            self._corners[piece.label] += len(piece.mesh.loops)

    def drawn(self) -> Iterable[Node]:
        return [Node(label, Drawn(label, corners)) for label, corners in self._corners.items()]

    def pick(self, hit: Hit) -> str | None:
        label = self._labels.get(hit.object.session_uid)
        if label in (None, TERRAIN, WATER):
            return label
        return _nearest_course(self.stage.loaded.level, hit.point[0], hit.point[2]) or label


def _nearest_course(level: Level, x: float, z: float) -> str | None:
    """The engine's roads have no ids, so ask the curves that they were compiled from."""
    kept = level.authoring.get("ground")
    found = []
    for course in decode(tuple[Course, ...], kept.get("courses", []) if kept else []):
        for line in course.lines:
            if hit := nearest(line[:, ::2].tolist(), x, z):
                found.append((hit.distance - course.settings.width / 2, course.id))
    return min(found)[1] if found else None
