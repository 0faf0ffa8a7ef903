"""The ground's layers as the engine has them: on its sculpt, with their weights in each cell."""

import math
from dataclasses import replace

import numpy as np

from engine_runtime.ground.palette import style_colours
from engine_runtime.layers.weights import pixel_middles
from engine_runtime.level.environment import Bounds, Sculpt, SculptBounds, Terrain
from engine_runtime.level.layers import GroundLayer
from engine_runtime.records import Json
from exporters.export_input import ExportInput
from exporters.ground_textures import GroundTextures

_MOST_CELLS = 256  # Along a side, of a sculpt that is there only for its weights.
_MOST_NODES = 2049 * 2049
_STEPS = 100  # Of a weight.
_SURFACES = {"ash": "dirt", "highland": "grass", "slate": "rock"}  # The engine's nearest.


def with_layers(sculpt: Sculpt | None, given: ExportInput) -> Sculpt | None:
    """It gives the same heights."""
    ground, terrain = GroundTextures.of(given), given.level.environment.terrain
    if not (ground and terrain and given.level.ground_layers):
        return sculpt
    sculpt = _over_all(sculpt, terrain) if sculpt else _flat(terrain)
    (width, depth), box = sculpt.spans, sculpt.bounds
    x, z = pixel_middles(Bounds(w=width, d=depth), max(1, sculpt.cols), max(1, sculpt.rows))
    x, z = x + box.min_x + width / 2, z + box.min_z + depth / 2
    bands = np.array_split(z, 1 + len(z) // 128)
    weights = np.hstack([ground.maps.patch(x, rows).weights for rows in bands])
    steps = np.diff(np.rint(weights.cumsum(axis=0, dtype=np.float64) * _STEPS), axis=0, prepend=0)
    bare = {"id": "fieldwalk-bare", "surface": _surface(terrain.material)}
    layers = [bare | {"tint": style_colours(terrain)[1]}]
    layers += map(_layer, given.level.ground_layers.layers)
    used = np.flatnonzero(steps.any(axis=(1, 2)))
    own = {
        "layers": [layers[number] for number in used],
        "weights": (np.moveaxis(steps[used], 0, -1).ravel() / _STEPS).tolist(),
    }
    return replace(sculpt, extra=sculpt.extra | own)


def _layer(layer: GroundLayer) -> Json:
    look = layer.look
    made = {"id": layer.id, "surface": _surface(layer.surface), "roughness": look.roughness}
    pictures = {"color": look.color_height, "normal": look.normal_roughness}
    if not look.color_height:
        return made | {"tint": look.color}
    maps = {name: it.url for name, it in pictures.items() if it}
    return made | {"tiling": layer.size, "triplanar": True, "materialMaps": maps}


def _surface(material: str) -> str:
    return _SURFACES.get(material, material)


def _flat(terrain: Terrain) -> Sculpt:
    width, depth = terrain.bounds.w, terrain.bounds.d
    cell = max(0.5, max(width, depth) / _MOST_CELLS)
    cols, rows = (max(1, round(side / cell)) for side in (width, depth))
    return Sculpt(
        bounds=SculptBounds(min_x=-width / 2, min_z=-depth / 2, max_x=width / 2, max_z=depth / 2),
        cell_size=min(width / cols, depth / rows),
        cols=cols,
        rows=rows,
        offsets=np.zeros((cols + 1) * (rows + 1)),
    )


def _over_all(sculpt: Sculpt, terrain: Terrain) -> Sculpt:
    """With more of the same cells, out to the terrain's edges, unless they would be too many."""
    if not (sculpt.cols and sculpt.rows):
        return sculpt
    box, (width, depth), bounds = sculpt.bounds, sculpt.spans, terrain.bounds
    across, down = width / sculpt.cols, depth / sculpt.rows
    gaps = (
        (box.min_x + bounds.w / 2) / across,
        (bounds.w / 2 - box.min_x - width) / across,
        (box.min_z + bounds.d / 2) / down,
        (bounds.d / 2 - box.min_z - depth) / down,
    )
    left, right, top, bottom = (max(0, math.ceil(gap - 1e-6)) for gap in gaps)
    cols, rows = sculpt.cols + left + right, sculpt.rows + top + bottom
    if (cols + 1) * (rows + 1) > _MOST_NODES or (cols, rows) == (sculpt.cols, sculpt.rows):
        return sculpt
    x, z = box.min_x - left * across, box.min_z - top * down
    return replace(
        sculpt,
        bounds=SculptBounds(min_x=x, min_z=z, max_x=x + cols * across, max_z=z + rows * down),
        cols=cols,
        rows=rows,
        offsets=np.pad(sculpt.grid, ((top, bottom), (left, right)), "edge").ravel(),
        surfaces=(),
    )
