"""The scene's ordinary objects, as placements."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any, cast

import bpy
import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.level.placements import Placement, Placements
from engine_runtime.records import Floats, decode

from ..core.reading import Reading
from ..core.space import Space
from ..models.settings import settings_of
from ..models.shapes import Drawn, Shape, tidy_array
from ..models.walker import Walker, offset_of
from .grounding import BASIS_DECIMALS, POSITION_DECIMALS, keep_grounded, standing_matrix
from .imported import with_imported

GROUNDED = "groundedProps"
_FURTHEST = 1e7  # In units. Beyond it, 32-bit floats cannot tell one from the next.


def read(reading: Reading) -> None:
    ids: list[str] = []
    shapes: list[Shape] = []
    models: dict[Shape, str] = {}
    matrices: list[Floats] = [np.empty((0, 4, 4))]
    singles: dict[str, bpy.types.Object] = {}  # By id.
    for obj, drawn, matrix in placed_objects(reading):
        placed = matrix @ drawn.matrices
        if not np.abs(placed).max() < _FURTHEST:
            cure = "Clear its location, rotation and scale, and place it again"
            reading.error(obj, "Its transform is not finite, or is too large", cure)
            continue
        models |= {it: reading.models.add(it) for it in drawn.shapes if not it.is_collision_only}
        identifier = reading.id_of(obj)
        if drawn.starts_with_own:
            singles[identifier] = obj
            ids.append(identifier)
        elif (source := with_imported(obj, {"id": identifier})["id"]) != identifier:
            del reading.names[identifier]
            identifier = source
        ids += [f"{identifier}/{n}" for n in range(len(drawn) - drawn.starts_with_own)]
        shapes += [drawn.shapes[pick] for pick in drawn.picks.tolist()]
        matrices.append(placed)
    worlds, shown = np.concatenate(matrices), np.array([it in models for it in shapes], dtype=bool)
    if not shown.all():
        colliders = list(compress(ids, ~shown)), list(compress(shapes, ~shown)), worlds[~shown]
        cast(Any, reading.models).add_colliders(*colliders)
    used = [models[shape] for shape in compress(shapes, shown)]
    placements = placements_of(list(compress(ids, shown)), used, worlds[shown], reading.space)
    reading.update(placements=reading.level.placements + _as_imported(placements, singles))
    keep_grounded(reading, GROUNDED, list(singles.values()))
    for obj, collection in reading.models.walker.passed_over.items():
        if not reading.holds(obj):
            cause = (
                f'It is left out, since only meshes are read from instances of "{collection.name}"'
            )
            reading.warn(obj, cause, "Add it to the scene itself")


def placements_of(ids: list[str], models: list[str], matrices: Floats, space: Space) -> Placements:
    positions, bases = space.transforms(matrices)
    return tidied(Placements(tuple(ids), tuple(models), positions, bases))


def tidied(placements: Placements) -> Placements:
    return replace(
        placements,
        positions=tidy_array(placements.positions, POSITION_DECIMALS),
        bases=tidy_array(placements.bases, BASIS_DECIMALS),
    )


def placed_objects(reading: Reading) -> Iterator[tuple[bpy.types.Object, Drawn, Floats]]:
    """Each prop in order of id, with what it draws and its world matrix.

    A collection that is one model is placed in the name of its first object.
    """
    walker, ground = reading.models.walker, reading.ground
    homes: dict[bpy.types.Object, bpy.types.Collection | None] = {}
    _find_rendered(walker, reading.depsgraph.view_layer.layer_collection, None, homes)
    done = set()
    # A collider comes last, so that it gives its name to no collection that has a mesh to draw.
    for obj in sorted(reading.objects(""), key=walker.is_collider):
        if obj not in homes or not walker.is_scenery(obj):
            continue
        if obj.hide_render and not walker.is_collider(obj):
            continue
        try:
            if (whole := homes[obj]) is None:
                drawn, matrix = walker.drawn(obj), standing_matrix(obj, ground, reading.space)
            elif whole not in done:
                done.add(whole)
                drawn, matrix = walker.instanced(whole), offset_of(whole)
            else:
                continue
        except InputError as error:
            reading.error(obj, error.cause, error.cure)
            continue
        if len(drawn):
            yield obj, drawn, matrix


def _find_rendered(
    walker: Walker,
    layer: bpy.types.LayerCollection,
    whole: bpy.types.Collection | None,
    homes: dict[bpy.types.Object, bpy.types.Collection | None],
    is_hidden: bool = False,
) -> None:
    """For each object of a rendered collection, the outermost one that makes it part of a model."""
    collection = layer.collection
    is_hidden = is_hidden or collection.hide_render
    if whole is None and not is_hidden and settings_of(walker.scene, collection).is_whole:
        whole = collection
    if not layer.exclude:
        members = (obj for obj in collection.objects if not is_hidden or walker.is_collider(obj))
        homes.update({obj: whole for obj in members if not homes.get(obj)})
    for child in layer.children:
        _find_rendered(walker, child, whole, homes, is_hidden)


def _as_imported(placements: Placements, singles: dict[str, bpy.types.Object]) -> Placements:
    ids, extras = list(placements.ids), []
    for row, identifier in enumerate(placements.ids):
        if (obj := singles.get(identifier)) and obj.fieldwalk_prop.imported:
            item = decode(Placement, with_imported(obj, placements.row(row)))
            ids[row], placements.positions[row] = item.id, item.position
            placements.bases[row].flat = item.basis
            extras += [(item.id, item.extra)] * bool(item.extra)
    return replace(placements, ids=tuple(ids), extras=tuple(extras))
