"""All that is solid, as a second scene of level.glb, which a viewer does not draw."""

from collections.abc import Iterator

import numpy as np

from bake.gltf import Document
from bake.gltf.transforms import straighten
from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.collision.groups import SolidGroup, boxes_mesh
from engine_runtime.geometry.placement import world_matrices
from engine_runtime.level import Level
from engine_runtime.level.models import Box
from engine_runtime.world import World
from exporters.export_input import ExportInput
from exporters.options import GltfOptions

from .instances import InstanceWriter
from .movers import MoverNodes

_BOX = "box"


def add_collision(document: Document, given: ExportInput, options: GltfOptions) -> None:
    world, movers = given.world, MoverNodes(document, given.level)
    writer, nodes = InstanceWriter(document, given, options, movers), list(_ground(document))
    for group in world.untiled_groups if world.level.mesh_collision else _boxes(world):
        matrices = world_matrices(group.positions, group.bases, np.eye(4))
        meshes: list[int | None] = [_add_mesh(document, group, world.level)]
        added = writer.add_singles(group.model, meshes, 0, list(group.ids), matrices)
        for key, node in zip(group.ids, added, strict=True):
            if mover := movers.carriers.get(key):
                document.json["nodes"][node]["extras"]["mover"] = mover
        nodes += added
    for group in world.solid_groups[len(world.untiled_groups) :] if options.instancing else ():
        straighten(matrices := world_matrices(group.positions, group.bases, np.eye(4)))
        mesh = _add_mesh(document, group, world.level)
        nodes += writer.add_dense(group.model, mesh, matrices, {"model": group.model})
    extras = {"slopeLimit": solids.slope_limit} if (solids := given.level.mesh_collision) else {}
    document.add(
        "scenes", {"name": "Collision", "extras": extras} | ({"nodes": nodes} if nodes else {})
    )


def _ground(document: Document) -> Iterator[int]:
    """The drawn terrain's meshes, once more."""
    nodes = document.items("nodes")
    tops = (nodes[it] for it in document.json["scenes"][0].get("nodes", ()))
    for part in next((it["children"] for it in tops if it.get("name") == "Terrain"), ()):
        if "mesh" in nodes[part]:
            own = {"name": "Ground", "mesh": nodes[part]["mesh"], "extras": {"id": "ground"}}
            yield document.add("nodes", own)


def _boxes(world: World) -> list[SolidGroup]:
    """Of a level that collides by the engine's rules: one cube, stretched to each box."""
    assert isinstance(world.solids, BoxSolids)
    if not (boxes := list(world.solids)):
        return []
    low, high = np.reshape([it[2:] for it in boxes], (-1, 2, 3)).transpose(1, 0, 2)
    cube = boxes_mesh([Box(center=(0, 0, 0), half_extents=(0.5, 0.5, 0.5))])
    bases = (high - low)[:, None] * np.eye(3)
    return [SolidGroup(_BOX, cube, [it.id for it in boxes], (low + high) / 2, bases)]


def _add_mesh(document: Document, group: SolidGroup, level: Level) -> int:
    stored = level.mesh_collision and level.mesh_collision.meshes.get(group.model)
    is_convex = stored.convex if stored else group.model in level.collision or group.model == _BOX
    primitive = {
        "attributes": {"POSITION": document.add_attribute("POSITION", group.mesh.positions)},
        "indices": document.add_indices(group.mesh.triangles),
    }
    extras = {"shape": "convex" if is_convex else "mesh"}
    return document.add(
        "meshes", {"name": group.model, "primitives": [primitive], "extras": extras}
    )
