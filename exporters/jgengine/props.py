"""Placements as markers of the scene document, and the model configs that they name."""

from dataclasses import replace

import numpy as np

from bake.gltf import bounds
from engine_runtime.ground.ground import Ground
from engine_runtime.level.document import Marker, Xyz
from engine_runtime.level.environment import Bounds
from engine_runtime.level.models import Centre, Dims, Model
from engine_runtime.level.urls import with_urls
from engine_runtime.lod.variants import scaled
from engine_runtime.records import Floats
from engine_runtime.rng import fnv
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.gltf.reshaping import add_reshaped, reshaped

from .shapes import ModelVariant, fit_placements


def compile_props(
    given: ExportInput, bundle: Bundle, ground: Ground
) -> tuple[list[Marker], dict[str, Model]]:
    """`ground` is the one that the engine is given."""
    level, markers, variants = given.level, [], {}
    placements, fit = level.placements, fit_placements(level.placements)
    x, y, z = placements.positions.T
    lifts = ((y - ground.heights(x, z)).round(6) + 0.0).tolist()
    for row, position in enumerate(placements.positions.tolist()):
        name, shape = placements.models[row], fit.shapes[row]
        catalog_id = _catalog_id(name, shape)
        if shape != 1 and catalog_id not in variants and name in level.models:
            variants[catalog_id] = _variant(given, bundle, level.models[name], shape)
        marker = Marker(
            id=placements.ids[row],
            kind="prop",
            label=level.names.get(placements.ids[row]),
            position=Xyz.of(position),
            rotation_y=fit.yaws[row] or None,
            catalog_id=catalog_id,
            meta={"verticalOffset": lifts[row]} if lifts[row] else {},
        )
        markers.append(marker)
    return markers, dict(sorted(variants.items()))


def dims_of(corners: tuple[Floats, Floats]) -> Dims:
    low, high = (end.round(6).tolist() for end in corners)
    return Dims(
        footprint=Bounds(w=high[0] - low[0], d=high[2] - low[2]),
        center=Centre(x=(low[0] + high[0]) / 2, z=(low[2] + high[2]) / 2),
        min_y=low[1],
        max_y=high[1],
    )


def _catalog_id(model: str, shape: ModelVariant) -> str:
    """Named by the shape itself, so that another prop's change never renames it."""
    if isinstance(shape, tuple):
        return f"{model}@shape-{fnv(repr(shape)):08x}"
    return model if shape == 1 else f"{model}@{shape:g}"


def _variant(given: ExportInput, bundle: Bundle, model: Model, shape: ModelVariant) -> Model:
    if given.level.scaled_distances:
        columns = np.reshape(shape, (3, 3)) if isinstance(shape, tuple) else shape * np.eye(3)
        model = scaled(model, float(np.linalg.norm(columns, axis=0).max()))
    if not isinstance(shape, tuple):
        return replace(model, scale=model.scale * shape, y=model.y * shape)
    matrix = np.eye(4)
    matrix[:3, :3] = np.reshape(shape, (3, 3))
    matrix = matrix @ given.pivot(model)
    urls = {url: add_reshaped(given, bundle, url, matrix, "models") for url in model.urls}
    dims = dims_of(bounds(reshaped(given, model.urls[0], matrix)))
    copy = with_urls(model, urls | {model.url: urls[model.urls[0]]})
    return replace(copy, scale=1.0, y=0.0, target_height=None, anchor="origin", dims=dims)
