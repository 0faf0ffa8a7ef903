"""Fills a level's `mesh_collision`."""

import math
from dataclasses import replace
from typing import NamedTuple

import bpy
import numpy as np

from engine_runtime.collision.mesh_file import FURTHEST, SUFFIX, read_mesh
from engine_runtime.level.collision import CollisionMesh, MeshCollision
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from ..core.ids import slug
from ..core.reading import Reading
from ..models.collision.litter import passable_below, scales_of
from ..models.collision.recipe import SolidRecipe
from ..models.collision.triangles import Built, build, is_cut_out
from ..models.kept import kept_collision
from ..models.level_collision import MODES, collides_by_meshes
from ..models.settings import settings_of
from ..models.shapes import Shape
from ..props.imported import with_imported
from ..props.placing import placements_of

_MANY = 50  # So many linked duplicates were strewn, not placed one by one.


class Finding(NamedTuple):
    triangles: int
    leaves: int
    reasons: tuple[str, ...]
    passable_width: float  # In metres. Copies up to this wide are walked through.
    is_strewn: bool


class _Use(NamedTuple):
    """How the level places a model."""

    positions: Floats  # Of its instances if it is copied, or else of its objects.
    bases: Floats
    is_copied: bool  # By a scatter, or by any kind of instancing.
    scale: float


findings: dict[int, Finding] = {}  # Of the latest reading, by the session_uid of a model's block.


def read(reading: Reading) -> None:
    if not collides_by_meshes(reading.scene):
        return
    findings.clear()
    catalog, placed = reading.models, reading.level.placements
    colliders, unseen = _unseen(reading)
    rows, meshes, modes = placed.rows_by_model(), {}, {}
    species = {model for models in catalog.used_by.values() for model in models}
    for model, (shape, recipe) in sorted((catalog.solids | colliders).items()):
        own = rows.get(model, [])
        instances = [row for row in own if "/" in placed.ids[row]]
        is_copied = model in species or bool(instances)
        scale, own = _usual_scale(placed.bases[own]), instances if is_copied else own
        use = _Use(placed.positions[own], placed.bases[own], is_copied, scale)
        if mesh := _collision_mesh(reading, model, shape, recipe, use):
            meshes[model] = mesh
        if model not in colliders and (recipe.mode == "AUTO") != bool(mesh):
            modes[model] = recipe.mode.lower()
    if modes:
        reading.keep(MODES, modes)
    reading.update(
        mesh_collision=MeshCollision(
            meshes=meshes,
            placements=unseen.where([model in meshes for model in unseen.models]),
            slope_limit=round(math.degrees(reading.scene.fieldwalk_collision.slope_limit), 3),
        )
    )


def _collision_mesh(
    reading: Reading, model: str, shape: Shape, recipe: SolidRecipe, use: _Use
) -> CollisionMesh | None:
    positions, bases, is_copied, scale = use
    walker, is_automatic = reading.models.walker, recipe.mode == "AUTO"
    if kept := kept_collision(settings_of(reading.scene, shape.block), recipe.digest):
        url, built = kept[0], Built(read_mesh(*kept), "")
    else:
        built = build(recipe, walker, reading.space, scale)
        url = f"collision/{slug(model)}-{built.digest[:12]}{SUFFIX}"
    mesh, limit, is_strewn = built.mesh, 0.0, False
    if len(mesh) and not -FURTHEST <= mesh.positions.min() <= mesh.positions.max() <= FURTHEST:
        cause = f"It is not solid, since it reaches over {FURTHEST / 1000:,.0f} km from its origin"
        reading.warn(shape.named_by, cause, "Make it smaller, or set its Collision to None")
        return None
    if len(mesh) and is_automatic and (is_copied or len(bases) >= _MANY):
        has_holes = any(is_cut_out(material, walker) for material in shape.materials)
        limit = passable_below(mesh, positions, bases, is_cut_out=has_holes)
        is_strewn = not is_copied and bool(scales_of(bases).max() < limit)
        limit *= is_copied
    width = limit and limit * float(np.ptp(mesh.bounds, axis=0).max())
    reasons = tuple(dict.fromkeys(solid.reason for solid in recipe.solids if solid.reason))
    for equal in reading.models.shapes.get(model, [shape]):
        findings[equal.block.session_uid] = Finding(
            len(mesh), built.leaves, reasons, width, is_strewn
        )
    if is_strewn or not len(mesh):
        return None
    reading.assets.add(url, mesh.to_bytes)
    return CollisionMesh(url=url, passable_below=limit or None)


def _usual_scale(bases: Floats) -> float:
    """A power of two, so that nudging a prop does not build its model's collision again."""
    if not len(bases):
        return 1.0
    lengths = np.sort(np.square(bases).sum(axis=1), axis=None)
    return 2.0 ** round(math.log2(max(lengths[2 * len(lengths) // 3], 1e-12)) / 2)


def _unseen(reading: Reading) -> tuple[dict[str, tuple[Shape, SolidRecipe]], Placements]:
    """The collision-only meshes that are solid where they stand, and their models."""
    catalog = reading.models
    models: dict[str, tuple[Shape, SolidRecipe]] = {}
    by_content: dict[tuple[str, str], str] = {}
    by_shape: dict[Shape, str | None] = {}
    rows = []
    for identifier, shape, matrix in catalog.colliders:
        if shape not in by_shape and _stands_alone(reading, shape.named_by):
            recipe, chosen = catalog.recipes.of(shape), settings_of(reading.scene, shape.block).id
            if (key := (recipe.digest, chosen)) not in by_content:
                by_content[key] = catalog.fresh_id(shape, chosen, also_taken=models)
                models[by_content[key]] = shape, recipe
            by_shape[shape] = by_content[key]
        if model := by_shape.setdefault(shape, None):
            rows.append((identifier, model, matrix, shape.named_by))
        elif "/" not in identifier:
            reading.names.pop(identifier, None)
    if not rows:
        return {}, Placements.empty()
    ids, used, matrices, objects = map(list, zip(*rows, strict=True))
    placements = placements_of(ids, used, np.array(matrices), reading.space)
    return models, _as_imported(reading, placements, objects)


def _stands_alone(reading: Reading, collider: bpy.types.Object) -> bool:
    """One that is hidden along with the object that it names is a kit's unused piece."""
    if not (owner := reading.models.recipes.named.owners.get(collider)):
        return True
    return bool(owner.hide_render and not collider.hide_render) and not any(
        piece.obj.data == owner.data
        for shapes in reading.models.shapes.values()
        for piece, _ in shapes[0].parts
    )


def _as_imported(
    reading: Reading, placements: Placements, objects: list[bpy.types.Object]
) -> Placements:
    """In order of id."""
    ids = list(placements.ids)
    for row, obj in enumerate(objects):
        if "/" not in ids[row] and obj.fieldwalk_prop.imported:
            stored = with_imported(obj, placements.row(row))
            placements.positions[row] = stored["position"]
            placements.bases[row].flat = stored["basis"]
            if stored["id"] != ids[row]:
                del reading.names[ids[row]]
                ids[row] = stored["id"]
                if name := stored.get("name"):
                    reading.names.setdefault(source_id(ids[row]), name)
    order = sorted(range(len(ids)), key=ids.__getitem__)
    return replace(
        placements,
        ids=tuple(ids[row] for row in order),
        models=tuple(placements.models[row] for row in order),
        positions=placements.positions[order],
        bases=placements.bases[order],
    )
