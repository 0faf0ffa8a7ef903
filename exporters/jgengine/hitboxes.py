"""What is solid, as the hitboxes of the engine's catalog.

A hitbox belongs to a catalog id, turns with its marker, and is found only near that. Boxes that the
prop's own marker cannot hold so go on unseen, unturned markers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product

import numpy as np

from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.collision.groups import solid_mesh
from engine_runtime.collision.solids import HEIGHT
from engine_runtime.errors import Problem
from engine_runtime.files import digest_of
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import CatalogObject, catalog_objects, scatter_ids
from engine_runtime.level.document import Marker, SceneDocument, Xyz
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Model
from engine_runtime.records import Floats, Json
from exporters.export_input import ExportInput

UNSEEN = "@solid-"  # The start of an unseen marker's catalog id.
REACH = np.array(
    [21.5, 7.5, 21.5]
)  # From a marker. The engine's is 22 m across and 8 m up or down.
_CELL = np.array([20.0, 7.0, 20.0])
_MOST_CELLS = 20_000  # Of one object.
_KEPT_ROUND_START = np.array([500.0, 25.0, 500.0])
_SAME = 2e-4
_WORTH_AN_ID = 50  # So many copies keep their hitboxes, even if the rest then need another id.
_NO_BOXES = np.empty((0, 6))


@dataclass
class Hitboxes:
    """Each box is six numbers: its middle from the marker, and its half extents."""

    markers: list[Marker]
    models: dict[str, Model]
    by_catalog: dict[str, Json] = field(default_factory=dict)
    scatter: dict[str, Json] = field(default_factory=dict)


def with_hitboxes(
    given: ExportInput, markers: Sequence[Marker], models: dict[str, Model], ground: Ground
) -> Hitboxes:
    world, made = given.world, Hitboxes(list(markers), dict(models))
    obstacles = world.solids if isinstance(world.solids, BoxSolids) else ()
    boxes = {
        key: np.array([it[2:] for it in own]) for key, own in groupby(obstacles, lambda it: it.id)
    }
    scattered = world.scattered.drawn().placements()
    pairs = zip(scattered.ids, scattered.models, strict=True)
    solid = {model for key, model in pairs if boxes.pop(key, None) is not None}
    made.scatter = {model: post for model in sorted(solid) if (post := _post(given, model))}

    by_catalog: dict[str, list[CatalogObject]] = {}
    for placed in catalog_objects(SceneDocument(markers=tuple(markers)), ground):
        if placed.catalog_id in models:  # The game supplies any other, with its collision.
            by_catalog.setdefault(placed.catalog_id, []).append(placed)
    apart, plants = dict[str, str](), scatter_ids(given.level)
    for name, objects in by_catalog.items():
        shared, holders = _shared_boxes(objects, boxes, plants)
        if len(holders) < min(len(objects), _WORTH_AN_ID):
            shared, holders = _NO_BOXES, set()
        elif len(holders) < len(objects):
            other = f"{name}@apart"
            made.models[other], made.by_catalog[other] = models[name], []
            apart |= {it.instance_id: other for it in objects if it.instance_id not in holders}
        made.by_catalog[name] = _listed(shared)
        for key in holders:
            boxes.pop(key, None)
    made.markers = [
        replace(it, catalog_id=apart[it.id]) if it.id in apart else it for it in markers
    ]
    for key, own in boxes.items():
        for number, piece in enumerate(_pieces(given, key, own), 1):
            made.markers.append(_unseen(f"{key}/solid-{number}", piece, ground, made.by_catalog))
    return made


def _shared_boxes(
    objects: list[CatalogObject], boxes: dict[str, Floats], plants: set[str]
) -> tuple[Floats, set[str]]:
    """The hitboxes that suit most of them, and the ids of those."""

    def seen_from(it: CatalogObject) -> Floats:
        low, high = np.split(boxes.get(it.instance_id, _NO_BOXES), 2, axis=1)
        return np.hstack([(low + high) / 2 - it.position, (high - low) / 2])

    wanted, turns = list(map(seen_from, objects)), upright_bases([it.rotation_y for it in objects])
    counts = np.array([len(it) for it in wanted])
    rows = np.flatnonzero(counts == np.bincount(counts).argmax())
    stacked, turns = np.stack([wanted[row] for row in rows]), turns[rows]
    spreads = np.abs(turns)
    is_near = np.abs(stacked[..., :3]) + stacked[..., 3:] <= REACH
    # Nobody walks in the crown of a scattered tree, and a marker more for each would cost much.
    is_near[[source_id(objects[row].instance_id) in plants for row in rows], :, 1] = True
    best = _NO_BOXES, np.zeros(len(rows), bool)
    # Near an eighth of a turn, the box round a turned box does not tell its sides apart.
    for row in np.argsort(-np.abs(np.linalg.det(spreads)), kind="stable")[:8]:
        halves = stacked[row, :, 3:] @ np.linalg.pinv(spreads[row]).T
        own = np.hstack([stacked[row, :, :3] @ turns[row], halves.clip(0)])
        turned = np.dstack(
            [own[:, :3] @ turns.transpose(0, 2, 1), own[:, 3:] @ spreads.transpose(0, 2, 1)]
        )
        suits = (np.abs(turned - stacked) < _SAME).all(axis=(1, 2)) & is_near.all(axis=(1, 2))
        best = max(best, (own, suits), key=lambda it: it[1].sum())
    return best[0], {objects[row].instance_id for row in rows[best[1]]}


def _pieces(given: ExportInput, key: str, boxes: Floats) -> Iterator[Floats]:
    """Boxes by their corners, cut so that each piece is in reach of any point in it."""
    low, high = boxes[:, :3].min(axis=0), boxes[:, 3:].max(axis=0)
    if np.prod((high - low) // _CELL + 1) > _MOST_CELLS:
        start = np.array(given.world.start.position)
        low, high = (
            np.maximum(low, start - _KEPT_ROUND_START),
            np.minimum(high, start + _KEPT_ROUND_START),
        )
        cause = f"In jgengine it is solid only within {_KEPT_ROUND_START[0]:g} m of the start"
        name = given.level.name_of(key)
        given.warnings.append(
            Problem("warning", name, cause, "Make it smaller, or use terrain", source_id(key))
        )
    counts = np.ceil((high - low) / _CELL).clip(1).astype(int)
    size = (high - low) / counts
    for cell in product(*map(range, counts)) if (size >= 0).all() else ():
        near = low + size * cell
        cut = np.hstack([np.maximum(boxes[:, :3], near), np.minimum(boxes[:, 3:], near + size)])
        is_whole = boxes[:, 3:] - boxes[:, :3] <= 1e-6  # Along each axis: it has no extent to lose.
        extents = cut[:, 3:] - cut[:, :3]
        if len(kept := cut[((extents > 1e-6) | (is_whole & (extents >= 0))).all(axis=1)]):
            yield kept


def _unseen(key: str, boxes: Floats, ground: Ground, by_catalog: dict[str, Json]) -> Marker:
    """It stands in the largest box, where it is harmless to a game that gives it no hitboxes."""
    middles, halves = (boxes[:, :3] + boxes[:, 3:]) / 2, (boxes[:, 3:] - boxes[:, :3]) / 2
    origin = middles[halves.prod(axis=1).round(6).argmax()].round(6) + 0.0
    listed = _listed(np.hstack([middles - origin, halves]))
    by_catalog[name := UNSEEN + digest_of(repr(listed).encode())[:10]] = listed
    x, y, z = origin.tolist()
    meta = {"verticalOffset": round(y - ground.height(x, z), 6)}
    return Marker(id=key, kind="collider", position=Xyz(x=x, y=y, z=z), catalog_id=name, meta=meta)


def _listed(boxes: Floats) -> Json:
    return (boxes.round(5) + 0.0).tolist()


def _post(given: ExportInput, model: str) -> Json:
    """A scattered model as the engine has it: a square post round what a walker can meet."""
    mesh = solid_mesh(given.level, model, model, given.assets, given.warnings.append)
    corners = mesh.corners() if mesh else np.empty((0, 3, 3))
    low = corners[corners[..., 1].min(axis=1, initial=np.inf) < HEIGHT]
    if not len(low):
        return None
    radius, height = np.abs(low[..., ::2]).max(), low[..., 1].max()
    return {"radius": round(float(radius), 3), "height": round(float(height), 3)}
