"""Props as instances of their models' scenes, and scatter as MultiMesh chunks."""

from collections import Counter
from typing import Any

import numpy as np

from engine_runtime.geometry.placement import world_matrices
from engine_runtime.instances.instances import scatter_ids
from engine_runtime.level.level import source_id
from engine_runtime.lod.thinning import draw_distances
from engine_runtime.lod.variants import distance_scales, scaled
from exporters.export_input import ExportInput

from .models import Models, ranges
from .movers import MoverNodes
from .obstacles import CHUNK_SIZE, add_obstacles, solid_as_modelled
from .project import Project
from .text_scene import TextScene, metadata, numbers

MOST_NODES = 256  # An object that makes more instances than this is batched like a scatter.


def add_instances(scene: TextScene, project: Project, models: Models, movers: MoverNodes) -> None:
    given = project.given
    level, instances, distances = given.level, given.world.instances, draw_distances(given.level)
    is_batched, scales = _batched(given, movers), distance_scales(level, instances.bases)
    matrices = world_matrices(instances.positions, instances.bases, np.eye(4))
    singles = instances.where([not it for it in is_batched])
    solid = solid_as_modelled(given.world, singles) - movers.carriers.keys()
    for name, rows in sorted(instances.rows_by_model().items()):
        chunks: dict[tuple[float, ...], list[int]] = {}
        for row in rows:
            key = instances.ids[row]
            if is_batched[row]:
                x, z = (instances.positions[row, ::2] // CHUNK_SIZE).astype(int).tolist()
                chunks.setdefault((x, z, distances.get((source_id(key), name), 0)), []).append(row)
                continue
            model = scene.file(
                "PackedScene", models.scene(name, scales[row], is_solid=key in solid)
            )
            parent, place = movers.place(key, matrices[row], "Props")
            scene.add(parent, level.name_of(key), model, place | metadata(id=key, model=name))
        for (left, back, far), members in sorted(chunks.items()):
            label = f"{name} {left} {back}"
            node = scene.add(scene.group("Scatter"), label, "Node3D", metadata(model=name))
            _add_chunk(scene, project, models, node, members, float(scales[members].max()), far)
    add_obstacles(scene, given.world, models.shapes, movers, solid)


def _batched(given: ExportInput, movers: MoverNodes) -> list[bool]:
    instances = given.world.instances
    sources = [source_id(identifier) for identifier in instances.ids]
    many = {source for source, count in Counter(sources).items() if count > MOST_NODES}
    many |= scatter_ids(given.level)
    # A MultiMesh would draw a mirrored instance inside out.
    is_plain = (np.linalg.det(instances.bases) > 0).tolist()
    return [
        plain and source in many and key not in movers.carriers
        for key, source, plain in zip(instances.ids, sources, is_plain, strict=True)
    ]


def _add_chunk(
    scene: TextScene,
    project: Project,
    models: Models,
    node: str,
    rows: list[int],
    scale: float,
    far: float,
) -> None:
    """`far` is where it is no longer drawn, if anywhere."""
    instances = project.given.world.instances
    name, positions, bases = (
        instances.models[rows[0]],
        instances.positions[rows],
        instances.bases[rows],
    )
    model, meshes = scaled(project.given.level.models[name], scale), models.meshes[name]
    spread = np.abs(bases) @ meshes.reach
    low, high = (positions - spread).min(axis=0), (positions + spread).max(axis=0)
    matrices = np.concatenate([bases, positions[:, :, None]], axis=2).round(5)
    scene.set(node, metadata(places=numbers("PackedFloat32Array", matrices)))
    for index, path in enumerate(meshes.paths):
        own: dict[str, Any] = {"custom_aabb": numbers("AABB", np.round([low, high - low], 3))}
        own |= ranges(model, index, f"Level{index}", f"Level{index + 1}") | models.shadows(name)
        if far:
            own["visibility_range_end"] = min(own.get("visibility_range_end", far), far)
        own["script"] = project.script(scene, "batch.gd")
        own["model"] = scene.file("PackedScene", path)
        scene.add(node, f"Level{index}", "MultiMeshInstance3D", own)
