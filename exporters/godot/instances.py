"""Props as instances of one scene per model, and scatter as MultiMesh chunks."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bake.gltf import bounds
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.instances.instances import scatter_ids
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.lod.thinning import draw_distances
from engine_runtime.lod.variants import distance_scales, scaled
from engine_runtime.records import Floats
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.gltf.reshaping import NODE_NAME, add_reshaped, reshaped

from .scripted import ASSET_FOLDER, script
from .text_scene import ROOT, Literal, TextScene, metadata, numbers, transform, value_text

CHUNK_SIZE = 32
MOST_NODES = 256  # An object that makes more instances than this is batched like a scatter.
_TRANSFORM_3D = 1
_STEPS_TO_DOUBLE = 3


@dataclass(frozen=True)
class _Meshes:
    model: Model
    paths: list[str]  # Near to far.
    reach: Floats  # How far the model extends from its origin along each axis.
    far: float = 0  # Where it is no longer drawn, if anywhere.

    def at(self, scale: float) -> "_Meshes":
        return replace(self, model=scaled(self.model, scale))


def add_instances(scene: TextScene, given: ExportInput, bundle: Bundle) -> None:
    level, instances = given.level, given.world.instances
    is_batched, scales = _batched(given), distance_scales(level, instances.bases)
    distances = draw_distances(level)
    for name, rows in sorted(instances.rows_by_model().items()):
        meshes = add_meshes(given, bundle, level.models[name])
        singles: dict[float, list[int]] = {}
        for row in (row for row in rows if not is_batched[row]):
            singles.setdefault(_rounded(scales[row]) if meshes.model.variants else 1, []).append(
                row
            )
        for scale, alike in sorted(singles.items()):
            file = f"{name}.tscn" if scale == 1 else f"{name}-x{scale:.3g}.tscn"
            path = bundle.add_asset(ASSET_FOLDER, file, _model_scene(name, meshes.at(scale)))
            for row in alike:
                identifier = instances.ids[row]
                properties = {
                    "transform": transform(instances.positions[row], instances.bases[row])
                }
                properties |= metadata(id=identifier, model=name)
                model = scene.file("PackedScene", path)
                scene.add(scene.group("Props"), level.name_of(identifier), model, properties)
        chunks: dict[tuple[float, ...], list[int]] = {}
        for row in (row for row in rows if is_batched[row]):
            chunk = tuple((instances.positions[row, ::2] // CHUNK_SIZE).astype(int).tolist())
            far = distances.get((source_id(instances.ids[row]), name), 0)
            chunks.setdefault((*chunk, far), []).append(row)
        for (x, z, far), members in sorted(chunks.items()):
            node = scene.add(
                scene.group("Scatter"), f"{name} {x} {z}", "Node3D", metadata(model=name)
            )
            own = replace(meshes.at(float(scales[members].max())), far=far)
            _add_chunk(scene, node, own, instances, members, script(scene, bundle, "batch.gd"))


def _rounded(scale: float) -> float:
    """Godot's ranges belong to a model's scene, so there is one scene for each step of scale."""
    return float(2 ** (round(_STEPS_TO_DOUBLE * np.log2(scale)) / _STEPS_TO_DOUBLE))


def _batched(given: ExportInput) -> list[bool]:
    instances = given.world.instances
    sources = [source_id(identifier) for identifier in instances.ids]
    many = {source for source, count in Counter(sources).items() if count > MOST_NODES}
    many |= scatter_ids(given.level)
    # A MultiMesh would draw a mirrored instance inside out.
    is_plain = (np.linalg.det(instances.bases) > 0).tolist()
    return [plain and source in many for source, plain in zip(sources, is_plain, strict=True)]


def add_meshes(given: ExportInput, bundle: Bundle, model: Model) -> _Meshes:
    matrix = model_matrix(model)
    paths = [add_reshaped(given, bundle, url, matrix, ASSET_FOLDER) for url in model.urls]
    ends = [bounds(reshaped(given, url, matrix)) for url in model.urls]
    return _Meshes(model, paths, np.abs(ends).max(axis=(0, 1)))


def _model_scene(name: str, meshes: _Meshes) -> bytes:
    scene = TextScene(name, ASSET_FOLDER)
    # Godot measures to the middle of the bounds, which this puts on the placement's point.
    box = numbers("AABB", [-meshes.reach, 2 * meshes.reach])
    for index, path in enumerate(meshes.paths):
        node = scene.add(ROOT, f"Level{index}", scene.file("PackedScene", path))
        ranges = _ranges(meshes.model, index, f"../../Level{index + 1}/{NODE_NAME}")
        if ranges and meshes.reach.any():
            scene.change(node, NODE_NAME, {"custom_aabb": box} | ranges)
    return scene.text().encode()


def _add_chunk(
    scene: TextScene,
    node: str,
    meshes: _Meshes,
    instances: Placements,
    rows: list[int],
    loader: Literal,
) -> None:
    positions, bases = instances.positions[rows], instances.bases[rows]
    spread = np.abs(bases) @ meshes.reach
    low, high = (positions - spread).min(axis=0), (positions + spread).max(axis=0)
    matrices = np.concatenate([bases, positions[:, :, None]], axis=2).round(5)
    batch = scene.resource(
        "MultiMesh",
        transform_format=_TRANSFORM_3D,
        instance_count=len(rows),
        buffer=numbers("PackedFloat32Array", matrices),
    )
    for index, path in enumerate(meshes.paths):
        properties: dict[str, Any] = {
            "custom_aabb": numbers("AABB", np.round([low, high - low], 3))
        }
        properties |= _ranges(meshes.model, index, f"../Level{index + 1}")
        if meshes.far:
            end = properties.get("visibility_range_end", meshes.far)
            properties["visibility_range_end"] = min(end, meshes.far)
        properties |= {"script": loader, "places": batch, "model": scene.file("PackedScene", path)}
        scene.add(node, f"Level{index}", "MultiMeshInstance3D", properties)


def _ranges(model: Model, index: int, farther: str) -> dict[str, Any]:
    """A level shows while the next is too close to. So there is hysteresis, and never a gap.

    With a margin on both sides of a boundary, Godot shows neither level to a camera that starts
    inside it.
    """
    if model.variants is None:
        return {}
    lods, hysteresis = model.variants.levels, max(0.0, model.variants.hysteresis)
    ranges: dict[str, Any] = {}
    if index and (begin := lods[index - 1].max_distance):
        ranges["visibility_range_begin"] = begin
        ranges["visibility_range_begin_margin"] = hysteresis
    if index + 1 < len(lods) and (end := lods[index].max_distance):
        ranges["visibility_range_end"] = end + hysteresis
        ranges["visibility_parent"] = Literal(f"NodePath({value_text(farther)})")
    return ranges
