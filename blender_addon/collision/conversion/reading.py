"""Fills a level's `mesh_collision`."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from blender_addon.core.ids import slug
from blender_addon.core.reading import Reading
from blender_addon.core.watching import PerFile
from blender_addon.ground.conversion import TunnelMeshes
from blender_addon.models.conversion.reading import SolidShapes, catalog_of
from blender_addon.models.files.imported_files import imported_collision
from blender_addon.models.level_collision import (
    ALL_LEAVES,
    MODES,
    collides_by_meshes,
    level_collision_of,
)
from blender_addon.models.properties import settings_of
from blender_addon.models.scene.shapes import Shape
from blender_addon.models.solids.recipe import SolidRecipe
from blender_addon.models.solids.triangles import NO_TRIANGLES, Built, build
from engine_runtime.collision.mesh_file import FURTHEST, SUFFIX, TriangleMesh, read_mesh
from engine_runtime.instances.instances import scatter_ids
from engine_runtime.level.collision import CollisionMesh, MeshCollision
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from .copies import Copies, CopyGroup, Passable, find_passable
from .unseen import read_unseen


class SolidSummary(NamedTuple):
    triangles: int
    leaves: int
    reasons: tuple[str, ...]
    passable_width: float  # In metres. Copies up to this wide are walked through.
    is_strewn: bool


findings = PerFile[int, SolidSummary]()  # Of the latest reading, by a model's session_uid.


class _File(NamedTuple):
    url: str
    built: Built
    convex: bool | None


def read(reading: Reading) -> None:
    if collides_by_meshes(reading.scene):
        _read_meshes(reading)
    catalog_of(reading).sort()


def _read_meshes(reading: Reading) -> None:
    findings.clear()
    colliders, unseen = read_unseen(reading)
    solids = dict(sorted((catalog_of(reading).solids | colliders).items()))
    placed, scattered = reading.level.placements, Placements.empty()
    if scatters := scatter_ids(reading.level):  # Their species are judged as such.
        is_scattered = [source_id(it) in scatters for it in placed.ids]
        placed, scattered = (
            placed.where([not it for it in is_scattered]),
            placed.where(is_scattered),
        )
    copies = Copies(placed)
    files = _files(reading, solids, copies)
    sound = {
        model: built.mesh
        for model, (_, built, _) in files.items()
        if len(built.mesh) and _is_in_reach(reading, solids[model][0], built.mesh)
    }
    passable = find_passable(reading, copies, sound)
    meshes, modes, models = {}, {}, list(copies.placed.models)
    for model, (url, built, convex) in files.items():
        shape, recipe = solids[model]
        limit, others = _limits(copies, model, passable[model]) if model in passable else (0.0, [])
        limits = {model: limit}
        for rows, other in others:
            twin = catalog_of(reading).add_twin(
                model, "loose" if other > limit else "solid", solids
            )
            limits[twin] = other
            for row in rows.tolist():
                models[row] = twin
        for key, scale in limits.items():
            if model in sound and scale < math.inf:
                meshes[key] = CollisionMesh(url=url, passable_below=scale or None, convex=convex)
                reading.assets.add(url, built.mesh.to_bytes)
            if recipe.mode == "AUTO" and key not in meshes:
                modes[key] = "auto" if len(built.mesh) else ALL_LEAVES
            elif recipe.mode != "AUTO" and key in meshes and key not in colliders:
                modes[key] = recipe.mode.lower()
        finding = _finding(recipe, built, limit, is_sound=model in sound)
        for equal in (shape, *catalog_of(reading).shapes.get(model, ())):
            findings[equal.block.session_uid] = finding
    if modes:
        reading.store_for_import(MODES, dict(sorted(modes.items())))
    reading.update(
        placements=replace(copies.placed, models=tuple(models)) + replace(scattered, extras=()),
        mesh_collision=MeshCollision(
            meshes=dict(sorted((meshes | reading.shared(TunnelMeshes)).items())),
            placements=unseen.where([model in meshes for model in unseen.models]),
            slope_limit=round(math.degrees(level_collision_of(reading.scene).slope_limit), 3),
        ),
    )


def _limits(copies: Copies, model: str, passable: Passable) -> tuple[float, list[CopyGroup]]:
    """The model's limit, and the rows that need another, and so another id. Infinity is for all."""
    if passable.scattered is None and 0 < len(passable.strewn) == len(copies.rows(model)):
        return math.inf, []
    patches = passable.patches
    if len(passable.strewn):
        patches = [CopyGroup(np.setdiff1d(rows, passable.strewn), it) for rows, it in patches]
    limit = passable.scattered or max((it.limit for it in patches if len(it.rows)), default=0.0)
    others = [CopyGroup(passable.strewn, math.inf)] * bool(len(passable.strewn))
    patches = [it for it in patches if not _agrees(copies, it, limit)]
    while patches:
        other = max(it.limit for it in patches)
        agreeing = [it.rows for it in patches if _agrees(copies, it, other)]
        others.append(CopyGroup(np.concatenate(agreeing), other))
        patches = [it for it in patches if not _agrees(copies, it, other)]
    return limit, others


def _agrees(copies: Copies, patch: CopyGroup, limit: float) -> bool:
    scales = copies.scales[patch.rows]
    return np.array_equal(scales < limit, scales < patch.limit)


def _files(reading: Reading, solids: SolidShapes, copies: Copies) -> dict[str, _File]:
    """By model: as it was imported, or else as it is built."""
    files = {}
    for model, (shape, recipe) in solids.items():
        if imported := imported_collision(settings_of(reading.scene, shape.block), recipe.digest):
            url, content, convex = imported
            built = Built(read_mesh(url, content) if content else NO_TRIANGLES, "")
            files[model] = _File(url, built, convex)
    wanted = {
        model: (recipe, _usual_scale(copies.placed.bases[copies.rows(model)]))
        for model, (_, recipe) in solids.items()
        if model not in files
    }
    made = build(list(wanted.values()), catalog_of(reading).traversal, reading.space)
    for model, built in zip(wanted, made, strict=True):
        url = f"collision/{slug(model)}-{built.digest[:12]}{SUFFIX}"
        files[model] = _File(url, built, solids[model][1].is_convex or None)
    return dict(sorted(files.items()))


def _is_in_reach(reading: Reading, shape: Shape, mesh: TriangleMesh) -> bool:
    if -FURTHEST <= mesh.positions.min() <= mesh.positions.max() <= FURTHEST:
        return True
    cause = f"It is not solid, since it reaches over {FURTHEST / 1000:,.0f} km from its origin"
    reading.warn(shape.named_by, cause, "Make it smaller, or set its Collision to None")
    return False


def _finding(recipe: SolidRecipe, built: Built, limit: float, *, is_sound: bool) -> SolidSummary:
    reasons = tuple(dict.fromkeys(solid.reason for solid in recipe.solids if solid.reason))
    width = limit * float(np.ptp(built.mesh.bounds, axis=0).max()) if 0 < limit < math.inf else 0.0
    return SolidSummary(len(built.mesh) * is_sound, built.leaves, reasons, width, limit == math.inf)


def _usual_scale(bases: Floats) -> float:
    """A power of two, so that nudging a prop does not build its model's collision again."""
    if not len(bases):
        return 1.0
    lengths = np.sort(np.einsum("nij,nij->nj", bases, bases), axis=None)
    return 2.0 ** round(math.log2(max(lengths[2 * len(lengths) // 3], 1e-12)) / 2)
