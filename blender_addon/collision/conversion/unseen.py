"""Collision-only meshes that are solid where they stand."""

from dataclasses import replace

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.models.conversion.reading import SolidShapes, catalog_of
from blender_addon.models.properties import settings_of
from blender_addon.models.scene.shapes import Shape
from blender_addon.objects.props.conversion.reading import placements_of
from blender_addon.objects.props.imported_values import with_imported
from blender_addon.objects.props.properties import prop_of
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements


def read_unseen(reading: Reading) -> tuple[SolidShapes, Placements]:
    """Their models, and their placements."""
    catalog = catalog_of(reading)
    models: SolidShapes = {}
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
    if not (owner := catalog_of(reading).recipes.named.owners.get(collider)):
        return True
    return bool(owner.hide_render and not collider.hide_render) and not any(
        piece.obj.data == owner.data
        for shapes in catalog_of(reading).shapes.values()
        for piece, _ in shapes[0].parts
    )


def _as_imported(
    reading: Reading, placements: Placements, objects: list[bpy.types.Object]
) -> Placements:
    """In order of id."""
    ids = list(placements.ids)
    for row, obj in enumerate(objects):
        if "/" not in ids[row] and prop_of(obj).imported:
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
