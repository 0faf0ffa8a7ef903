"""Placements as editable objects."""

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import ArrayLike

from blender_addon.core.display.instancer import write_instances
from blender_addon.core.ids import slug
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import new_object, world_matrix
from blender_addon.models.conversion.restoring import restored_models
from blender_addon.objects.props.grounding import restore_grounded
from blender_addon.objects.props.imported_values import remember
from engine_runtime.errors import Problem
from engine_runtime.instances.tile_file import TileInstances
from engine_runtime.instances.tiled import TiledInstances
from engine_runtime.level.instance_sets import InstanceSet
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from .reading import GROUNDED, placements_of

COLLECTION = "Props"
SCATTER_RULES = "scatterRules"  # In `authoring`, by id. Their instances are placed again.


def restore(restoring: Restoring) -> None:
    placements, grown = restoring.level.placements, restoring.level.authoring.get(SCATTER_RULES, {})
    if grown:
        placements = placements.where([source_id(it) not in grown for it in placements.ids])
    matrices = restoring.space.matrices(placements.positions, placements.bases)
    sources = {model: restored_models(restoring).object(model) for model in set(placements.models)}
    families: dict[str, list[int]] = {}
    for row, (identifier, model) in enumerate(zip(placements.ids, placements.models, strict=True)):
        if source_id(identifier) in restoring.objects:  # A repeat makes it.
            continue
        if sources[model]:
            families.setdefault(source_id(identifier), []).append(row)
        elif model not in restoring.level.models:
            cause, cure = f'The level has no model "{model}"', 'Add it to "models" in level.json'
            restoring.problems.append(Problem("error", identifier, cause, cure))

    carried = {member for mover in restoring.level.movers for member in mover.members}
    singles, apart = [], dict(placements.extras).keys() | carried
    for source, rows in families.items():
        instances = rows[placements.ids[rows[0]] == source :]
        ids = [placements.ids[row] for row in instances]
        if ids and ids == [f"{source}/{n}" for n in range(len(ids))] and apart.isdisjoint(ids):
            objects = [sources[placements.models[row]] for row in instances]
            numbers = {item: number for number, item in enumerate(dict.fromkeys(objects))}
            picks = [numbers[item] for item in objects]
            _add_instances(
                restoring, source, list(numbers), picks, matrices[instances], instances != rows
            )
            rows = rows[: -len(instances)]
        singles += rows
    _add_singles(restoring, placements, singles, matrices)
    tiled = TiledInstances(restoring.level, restoring.assets, restoring.problems.append)
    for owner in (it for it in tiled.sets if it.id not in grown):
        _add_tiled(restoring, owner, [content for _, content in tiled.of_set(owner)])
    restore_grounded(restoring, GROUNDED)


def _add_tiled(restoring: Restoring, owner: InstanceSet, tiles: list[TileInstances]) -> None:
    objects = [restored_models(restoring).object(it.model) for it in owner.species]
    if all(objects):  # The level's check names a model that is missing.
        picks = np.concatenate([it.species for it in tiles])
        matrices = np.concatenate(
            [restoring.space.matrices(it.positions, it.bases) for it in tiles]
        )
        _add_instances(restoring, owner.id, objects, picks, matrices, owner.id in restoring.objects)


def _add_instances(
    restoring: Restoring,
    source: str,
    objects: list[bpy.types.Object],
    picks: ArrayLike,
    matrices: Floats,
    shared: bool,
) -> None:
    """`shared` says that a single placement has the source's id too."""
    identifier = f"{source}-instances" if shared else source
    points = bpy.data.meshes.new(identifier)
    obj = restoring.new_object(identifier, "", collection=COLLECTION, data=points)
    write_instances(obj, objects, picks, matrices)
    remember(obj, {"id": source}, {"id": identifier})


def _add_singles(
    restoring: Restoring, placements: Placements, rows: list[int], matrices: Floats
) -> None:
    made, holder = [], None
    for row in rows:
        identifier, model = (
            placements.ids[row],
            restored_models(restoring).object(placements.models[row]),
        )
        identifier = (
            identifier if identifier and "/" not in identifier else f"{slug(identifier)}-{row}"
        )
        obj = restoring.new_object(identifier, "", collection=COLLECTION, data=model and model.data)
        obj.matrix_basis = wanted = Matrix(matrices[row].tolist())
        error = np.abs(np.array(obj.matrix_basis.to_3x3()) - matrices[row, :3, :3]).max()
        if error > 1e-5 * max(1, *wanted.to_scale()):  # Only a parent can give an object a shear.
            holder = holder or new_object(
                restoring.scene, "Sheared Props", "", collection=COLLECTION
            )
            obj.parent, obj.matrix_parent_inverse, obj.matrix_basis = holder, wanted, Matrix()
        made.append(obj)
        restoring.objects[placements.ids[row]] = obj

    as_read = placements_of(
        [obj.fieldwalk.id for obj in made],
        [placements.models[row] for row in rows],
        np.array([world_matrix(obj) for obj in made], dtype=np.float64).reshape(-1, 4, 4),
        restoring.space,
    )
    extras = dict(placements.extras)
    for number, (obj, row) in enumerate(zip(made, rows, strict=True)):
        remember(
            obj, placements.row(row) | extras.get(placements.ids[row], {}), as_read.row(number)
        )
