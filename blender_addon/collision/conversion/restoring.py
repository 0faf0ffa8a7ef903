"""An imported level's collision, as settings and collision-only meshes."""

import math

import bpy
import numpy as np
from mathutils import Matrix

from blender_addon.core.ids import slug
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import new_object, world_matrix
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.models.conversion.restoring import COLLECTION as MODELS
from blender_addon.models.conversion.restoring import restored_models
from blender_addon.models.files.imported_files import CollisionFile, store_imported_collision
from blender_addon.models.level_collision import (
    ALL_LEAVES,
    MODES,
    level_collision_of,
    scene_traversal,
)
from blender_addon.models.properties import MESH_MODES, model_settings_of
from blender_addon.models.solids.recipe import CUSTOM, Recipes
from blender_addon.objects.props.conversion.reading import placements_of
from blender_addon.objects.props.imported_values import remember
from engine_runtime.collision.mesh_file import read_mesh
from engine_runtime.errors import InputError, Problem
from engine_runtime.level.collision import MeshCollision
from engine_runtime.level.level import source_id

COLLECTION = "Collision"


def restore(restoring: Restoring) -> None:
    scene, stored = restoring.scene, restoring.level.mesh_collision
    level_collision_of(scene).kind = "MESHES" if stored else "BOXES"
    if not stored:
        return
    level_collision_of(scene).slope_limit = math.radians(stored.slope_limit)
    files = _files(restoring, stored)
    modes = restoring.authored(MODES, dict[str, str]) or {}
    users = _restore_modes(restoring, stored, files, modes)
    users |= _restore_unseen(restoring, stored, files)
    imported = {model: CollisionFile() for model, mode in modes.items() if mode == ALL_LEAVES}
    for model, content in files.items():
        mesh = stored.meshes[model]
        imported[model] = CollisionFile(mesh.url, content, mesh.convex)
    with scene_traversal(scene, evaluated_depsgraph(scene)) as traversal:
        recipes = Recipes(traversal)
        for model, obj in users.items():
            for shape in traversal.drawn(obj).shapes if model in imported else ():
                store_imported_collision(
                    model_settings_of(obj.data), recipes.of(shape).digest, imported[model]
                )


def _files(restoring: Restoring, stored: MeshCollision) -> dict[str, bytes]:
    """The sound ones, by model."""
    files = {}
    for model, mesh in stored.meshes.items():
        try:
            read_mesh(mesh.url, content := restoring.assets.read(mesh.url))
            files[model] = content
        except InputError as error:
            restoring.problems.append(Problem.of(error))
    return files


def _restore_modes(
    restoring: Restoring, stored: MeshCollision, files: dict[str, bytes], modes: dict[str, str]
) -> dict[str, bpy.types.Object]:
    objects = restored_models(restoring).objects
    for model, obj in objects.items():
        mode = modes.get(model, "auto" if model in stored.meshes else "none").upper()
        if restoring.level.collision.get(model):
            if model in stored.meshes:
                cause = "It has both boxes and a collision mesh, and keeps only the boxes"
                cure = "Set its Collision to Automatic to use its surfaces"
                restoring.problems.append(Problem("warning", model, cause, cure))
        elif mode == CUSTOM and model in files:
            model_settings_of(obj.data).collision = "AUTO"
            mesh = _mesh(restoring, model, files[model])
            name = f"{obj.name}-colonly"
            _show_as_wire(new_object(restoring.scene, name, "", collection=MODELS, data=mesh))
        elif mode != "NONE":
            model_settings_of(obj.data).collision = mode if mode in MESH_MODES else "AUTO"
    return {model: obj for model, obj in objects.items() if model not in restoring.level.collision}


def _restore_unseen(
    restoring: Restoring, stored: MeshCollision, files: dict[str, bytes]
) -> dict[str, bpy.types.Object]:
    """The first object of each model."""
    placements, space, names = stored.placements, restoring.space, restoring.level.names
    matrices = space.matrices(placements.positions, placements.bases)
    first: dict[str, bpy.types.Object] = {}
    for model, rows in placements.rows_by_model().items():
        if model not in files:
            if model not in stored.meshes:
                cause = f'The level has no collision mesh "{model}"'
                cure = 'Add it to "meshCollision" in level.json'
                restoring.problems.append(Problem("error", placements.ids[rows[0]], cause, cure))
            continue
        mesh = _mesh(restoring, model, files[model])
        # Whatever its objects' names say, these triangles are already the hull or the box.
        model_settings_of(mesh).id, model_settings_of(mesh).collision = model, "MESH"
        for row in rows:
            stored_row = placements.row(row)
            if "/" in (identifier := placements.ids[row]):
                stored_row["name"] = names.get(source_id(identifier))
                identifier = f"{slug(identifier)}-solid-{row}"
            obj = restoring.new_object(identifier, "", collection=COLLECTION, data=mesh)
            obj.matrix_basis = Matrix(matrices[row].tolist())
            _show_as_wire(obj)
            as_read = placements_of([identifier], [model], np.array([world_matrix(obj)]), space)
            remember(obj, stored_row, as_read.row(0))
            first.setdefault(model, obj)
    return first


def _mesh(restoring: Restoring, model: str, content: bytes) -> bpy.types.Mesh:
    """Its name makes it collision-only, and names no object."""
    solid, mesh = read_mesh(model, content), bpy.data.meshes.new(f"{model} (Solid)-colonly")
    mesh.from_pydata(restoring.space.locations(solid.positions), [], solid.triangles.tolist())
    return mesh


def _show_as_wire(obj: bpy.types.Object) -> None:
    obj.display_type, obj.hide_render = "WIRE", True
