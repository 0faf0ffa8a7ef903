"""The scene's ordinary objects, as placements."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.scene import holder_of, is_version_1, role_of
from blender_addon.core.space import Space
from blender_addon.ground.objects import GROUND
from blender_addon.models.conversion.reading import Placed, catalog_of
from blender_addon.models.properties import settings_of
from blender_addon.models.scene.object_kinds import was_left_out
from blender_addon.models.scene.poses import offset_of
from blender_addon.models.scene.shapes import IDENTITY, Drawn, tidy_array
from blender_addon.models.scene.traversal import FURTHEST
from blender_addon.objects.props.grounding import (
    BASIS_DECIMALS,
    POSITION_DECIMALS,
    standing_matrix,
    store_grounded,
)
from blender_addon.objects.props.imported_values import with_imported
from blender_addon.objects.props.tiled import is_tiled, set_aside
from engine_runtime.errors import InputError
from engine_runtime.level.placements import Placement, Placements
from engine_runtime.records import Floats, decode

GROUNDED = "groundedProps"
_MOVING_ROLES = ("car", "pickup", "target")

type _PlacedObject = tuple[bpy.types.Object, Drawn, Floats]


def read(reading: Reading) -> None:
    ids: list[str] = []
    models: list[str] = []
    matrices: list[Floats] = [np.empty((0, 4, 4))]
    singles: dict[str, bpy.types.Object] = {}  # By id.
    carried = []
    catalog, found = catalog_of(reading), list(placed_objects(reading))
    for obj, drawn, matrix in found:
        catalog.looks.note(obj, drawn, matrix)
    for obj, drawn, matrix in found:
        is_in_place = len(drawn) > 1 and np.array_equal(matrix, IDENTITY)  # It may have millions.
        placed = drawn.matrices if is_in_place else matrix @ drawn.matrices
        if not -FURTHEST < placed.min() <= placed.max() < FURTHEST:
            cure = "Clear its location, rotation and scale, and place it again"
            reading.error(obj, "Its transform is not finite, or is too large", cure)
            continue
        used = [
            "" if it.is_collision_only else catalog.add(catalog.looks.standing(it, obj))
            for it in drawn.shapes
        ]
        reading.placed_meshes[reading.parts_of.get(obj, obj)] = drawn.mesh_count
        if obj.parent and role_of(holder_of(obj)) in _MOVING_ROLES:
            carried.append(obj)
        identifier = reading.id_of(obj)
        if drawn.starts_with_own:
            singles[identifier] = obj
        elif (source := with_imported(obj, {"id": identifier})["id"]) != identifier:
            del reading.names[identifier]
            identifier = source
        own_ids = [identifier] * drawn.starts_with_own
        if is_tiled(reading, obj, drawn):
            first = len(own_ids)
            sample = first + set_aside(
                reading, identifier, used, drawn.picks[first:], placed[first:]
            )
            kept = [*range(first), *sample.tolist()]
            ids += own_ids + [f"{identifier}/{n}" for n in range(len(sample))]
            models += (used[pick] for pick in drawn.picks[kept])
            matrices.append(placed[kept])
            catalog.placed.append(Placed(obj, own_ids, catalog.traversal))
            reading.tiled.add(obj)
            continue
        own_ids += [f"{identifier}/{n}" for n in range(len(drawn) - drawn.starts_with_own)]
        picks = drawn.picks.tolist()
        own_ids = own_ids if all(used) else _with_colliders_last(drawn, own_ids)
        catalog.placed.append(Placed(obj, own_ids, catalog.traversal))
        if not all(used):
            own_ids, rows = _without_colliders(reading, drawn, own_ids, placed)
            picks, placed = drawn.picks[rows].tolist(), placed[rows]
        ids += own_ids
        models += map(used.__getitem__, picks)
        matrices.append(placed)
    placements = placements_of(ids, models, np.concatenate(matrices), reading.space)
    reading.update(placements=reading.level.placements + _as_imported(placements, singles))
    store_grounded(reading, GROUNDED, list(singles.values()))
    cause = "It is a prop, and stays where it is when its parent moves or disappears in play"
    reading.warn_all(carried, cause, "Make it a part of the parent's Model")
    for obj, collection in catalog_of(reading).traversal.passed_over.items():
        if not reading.holds(obj):
            cause = (
                f'It is left out, since only meshes are read from instances of "{collection.name}"'
            )
            reading.warn(obj, cause, "Add it to the scene itself")


def _with_colliders_last(drawn: Drawn, ids: list[str]) -> list[str]:
    """The ids by row, with colliders numbered last, since Import needs no gaps."""
    shapes, first = [drawn.shapes[pick] for pick in drawn.picks.tolist()], drawn.starts_with_own
    instances = sorted(range(first, len(ids)), key=lambda row: shapes[row].is_collision_only)
    return [ids[place] for place in np.argsort([*range(first), *instances]).tolist()]


def _without_colliders(
    reading: Reading, drawn: Drawn, ids: list[str], matrices: Floats
) -> tuple[list[str], list[int]]:
    """The ids and rows of what is seen."""
    seen = {}
    for row, (identifier, pick) in enumerate(zip(ids, drawn.picks.tolist(), strict=True)):
        if drawn.shapes[pick].is_collision_only:
            catalog_of(reading).colliders.append((identifier, drawn.shapes[pick], matrices[row]))
        else:
            seen[identifier] = row
    return list(seen), list(seen.values())


def placements_of(ids: list[str], models: list[str], matrices: Floats, space: Space) -> Placements:
    positions, bases = space.transforms(matrices)
    return tidied(Placements(tuple(ids), tuple(models), positions, bases))


def tidied(placements: Placements) -> Placements:
    return replace(
        placements,
        positions=tidy_array(placements.positions, POSITION_DECIMALS),
        bases=tidy_array(placements.bases, BASIS_DECIMALS),
    )


def placed_objects(reading: Reading) -> Iterator[_PlacedObject]:
    """Each prop in order of id, with what it draws and its world matrix.

    In a version-1 level, what release 1 left out comes last, and so takes no model's or instance's
    id.
    """
    if not is_version_1(reading.scene):
        yield from _props(reading)
        return
    recovered = []
    for obj, drawn, matrix in _props(reading):
        flags = [shape.is_recovered for shape in drawn.shapes]
        if all(flags):
            recovered.append((obj, drawn, matrix))
        elif any(flags):
            ordered = drawn.rows(np.argsort(np.array(flags)[drawn.picks], kind="stable"))
            yield obj, replace(ordered, starts_with_own=drawn.starts_with_own), matrix
        else:
            yield obj, drawn, matrix
    yield from recovered


def _props(reading: Reading) -> Iterator[_PlacedObject]:
    """A collection that is one model is placed in the name of its first object."""
    traversal, ground, rendered = (
        catalog_of(reading).traversal,
        reading.ground,
        reading.visibility.rendered,
    )
    wholes = reading.parts_of = _whole_collections(reading)
    done = set()
    objects = [*reading.objects(""), *reading.background_objects()]
    if wholes:  # So that these give their name to no collection that has another mesh.
        objects.sort(
            key=lambda obj: obj in wholes and (traversal.is_collider(obj) or was_left_out(obj))
        )
    for obj in (*objects, *reading.objects(GROUND)):
        is_ground, is_wanted = (
            obj.fieldwalk.role == GROUND,
            obj in rendered or traversal.is_collider(obj),
        )
        if not (is_ground or (is_wanted and traversal.is_scenery(obj))):
            continue
        if traversal.skips(obj, is_placed=True):
            continue
        try:
            if is_ground or (whole := wholes.get(obj)) is None:
                drawn = traversal.emitted(obj) if is_ground else traversal.placed(obj)
                matrix = standing_matrix(obj, ground, reading.space)
            elif whole not in done:
                done.add(whole)
                drawn, matrix = traversal.instanced(whole), offset_of(whole)
            else:
                continue
        except InputError as error:
            reading.refuse(obj, error)
            continue
        if len(drawn):
            yield obj, drawn if reading.holds(obj) else drawn.marked(is_recovered=True), matrix


def _whole_collections(reading: Reading) -> dict[bpy.types.Object, bpy.types.Collection]:
    """For each object that is a part of one model, the outermost collection that makes it so."""
    found: dict[bpy.types.Object, bpy.types.Collection] = {}
    for layer in reading.visibility.layers:
        shown = takewhile(lambda collection: not collection.hide_render, layer.path)
        if whole := next((it for it in shown if settings_of(reading.scene, it).is_whole), None):
            for obj in layer.collection.objects:
                if layer.is_rendered or catalog_of(reading).traversal.is_collider(obj):
                    found.setdefault(obj, whole)
    return found


def _as_imported(placements: Placements, singles: dict[str, bpy.types.Object]) -> Placements:
    ids, extras = list(placements.ids), []
    imported = {key: obj for key, obj in singles.items() if obj.fieldwalk_prop.imported}
    for row, identifier in enumerate(placements.ids if imported else ()):
        if obj := imported.get(identifier):
            item = decode(Placement, with_imported(obj, placements.row(row)))
            ids[row], placements.positions[row] = item.id, item.position
            placements.bases[row].flat = item.basis
            extras += [(item.id, item.extra)] * bool(item.extra)
    return replace(placements, ids=tuple(ids), extras=tuple(extras))
