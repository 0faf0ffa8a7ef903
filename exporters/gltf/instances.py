"""Every placed model as nodes of level.glb."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from bake.gltf import Document, JsonObject
from bake.gltf.references import INSTANCING
from bake.gltf.transforms import Transforms, straighten
from engine_runtime.errors import Problem
from engine_runtime.geometry.placement import world_matrices
from engine_runtime.instances.tile_file import read_tile
from engine_runtime.level.instance_sets import InstanceSet
from engine_runtime.level.level import source_id
from engine_runtime.lod.variants import scaled, switch_distances
from engine_runtime.progress import Progress
from engine_runtime.records import Floats
from exporters.export_input import ExportInput
from exporters.models import blaming
from exporters.options import GltfOptions

from .flatten import flattened
from .movers import MoverNodes

_LOD = "MSFT_lod"
CHUNK_SIZE = 64  # Of a batch, so that a renderer can cull it.
_MIRROR = np.diag([-1.0, 1.0, 1.0, 1.0])
# The share of a 16:9 picture, 60° high, that a sphere of radius 1 covers from a distance of 1.
_UNIT_COVERAGE = math.pi / 4 / math.tan(math.radians(30)) ** 2 / (16 / 9)


class InstanceWriter:
    def __init__(
        self, document: Document, given: ExportInput, options: GltfOptions, movers: MoverNodes
    ) -> None:
        self._movers = movers
        self._document, self._given, self._options = document, given, options
        self._meshes: dict[str, int | None] = {}
        self.credits: set[str] = set()

    def add_model(self, key: str, rows: list[int]) -> list[int]:
        """Gives the top nodes."""
        model, instances = self._given.level.models[key], self._given.world.instances
        meshes = [self._mesh(url, key) for url in model.urls[: None if self._options.lods else 1]]
        (low, high), pivot = self._given.corners(model), self._given.pivot(model)
        matrices = world_matrices(instances.positions[rows], instances.bases[rows], pivot)
        ids = [instances.ids[row] for row in rows]
        tops: list[int] = []
        radius, movers = math.dist(low, high) / 2, self._movers
        for row in (carried := [row for row, it in enumerate(ids) if movers.carries(it)]):
            local = movers.local(ids[row], matrices[row])[None]
            movers.hold(ids[row], *self.add_singles(key, meshes, radius, [ids[row]], local))
        if carried:
            ids = [it for it in ids if not movers.carries(it)]
            matrices = np.delete(matrices, carried, axis=0)
        if self._options.instancing and len(meshes) == 1 and meshes[0] is not None:
            tops, single = self._add_batches(key, meshes[0], ids, matrices)
            ids, matrices = [ids[row] for row in single], matrices[single]
        return tops + self.add_singles(key, meshes, radius, ids, matrices)

    def add_tiles(self, owner: InstanceSet, progress: Progress) -> Iterator[int]:
        """A node for each species of each tile, so that a renderer can cull them."""
        level, sheared = self._given.level, 0
        models = [level.models[it.model] for it in owner.species]
        meshes = [self._mesh(level.models[it.model].urls[0], it.model) for it in owner.species]
        pivots = list(map(self._given.pivot, models))
        for done, tile in enumerate(owner.tiles):
            progress("Composing instances", done / len(owner.tiles))
            content = read_tile(tile, len(models), self._given.assets.read(tile.url))
            for number in (it for it in np.flatnonzero(content.counts) if meshes[it] is not None):
                own, species = (
                    content.transforms[content.species == number].astype(float),
                    owner.species[number],
                )
                matrices = world_matrices(own[..., 3], own[..., :3], pivots[number])
                sheared += straighten(matrices)
                extras = {"model": species.model, "drawDistance": species.draw_distance}
                yield from self.add_dense(species.model, meshes[number], matrices, extras)
        if sheared:
            cause = f"In level.glb {sheared:,} of its instances lose their shear"
            cure = "Apply the object's scale, or read their exact transforms from instances/"
            self._given.warnings.append(
                Problem("warning", level.name_of(owner.id), cause, cure, owner.id)
            )

    def add_dense(
        self, name: str, mesh: int | None, matrices: Floats, extras: JsonObject
    ) -> Iterator[int]:
        """Without their ids. None of the matrices may have a shear."""
        is_mirrored = np.linalg.det(matrices[:, :3, :3]) < 0
        for mirrored in np.unique(is_mirrored).tolist():
            node = self._batch(matrices[is_mirrored == mirrored], mirrored=mirrored)
            yield self._document.add("nodes", node | {"name": name, "mesh": mesh, "extras": extras})

    def _mesh(self, url: str, name: str) -> int | None:
        if url not in self._meshes:
            with blaming(self._given.level.name_of(name)):
                flat = self._given.tools.build_cache.get(
                    ("flat", url), name, lambda: flattened(self._given.model(url), name)
                )
            number = self._document.absorb(flat)["meshes"]
            self._meshes[url] = number if flat.items("meshes") else None
            if isinstance(credit := flat.json["asset"].get("copyright"), str):
                self.credits.add(credit)
        return self._meshes[url]

    def add_singles(
        self, key: str, meshes: list[int | None], radius: float, ids: list[str], matrices: Floats
    ) -> list[int]:
        transforms, level, add = Transforms.of(matrices), self._given.level, self._document.add
        tops = []
        for row, (identifier, transform) in enumerate(zip(ids, transforms.nodes(), strict=True)):
            name = level.names.get(identifier)
            if name is None:
                name = level.name_of(source := source_id(identifier)) + identifier[len(source) :]
            node = drawn = {"name": name, **transform, "extras": {"id": identifier, "model": key}}
            if row in transforms.inner:
                transform = {"rotation": transforms.inner[row]}
                drawn = dict(transform)
                node["children"] = [add("nodes", drawn)]
            if meshes[0] is not None:
                drawn["mesh"] = meshes[0]
            if len(meshes) > 1:
                scale = float(np.abs(transforms.scales[row]).max())
                model = scaled(level.models[key], scale if level.scaled_distances else 1)
                distances = switch_distances(model.variants) if model.variants else []
                add_lods(self._document, drawn, transform, meshes[1:], distances, radius * scale)
            tops.append(add("nodes", node))
        return tops

    def _add_batches(
        self, key: str, mesh: int, ids: list[str], matrices: Floats
    ) -> tuple[list[int], list[int]]:
        """Gives the nodes, and the rows that no batch holds: the sheared, and any lone one."""
        can_batch = np.ones(len(ids), bool)
        can_batch[list(Transforms.of(matrices).inner)] = False
        is_mirrored = np.linalg.det(matrices) < 0
        # Renderers choose the front face once for each node, so mirrors get a mirrored node.
        keys = np.column_stack([matrices[:, :3:2, 3] // CHUNK_SIZE, is_mirrored]).tolist()
        tops, batches = [], dict[tuple[float, ...], list[int]]()
        for row in np.flatnonzero(can_batch).tolist():
            batches.setdefault(tuple(keys[row]), []).append(row)
        for (*_, mirrored), rows in sorted(batches.items()):
            if len(rows) < 2:
                can_batch[rows] = False
                continue
            node = self._batch(matrices[rows], mirrored=bool(mirrored))
            extras = {"model": key, "ids": [ids[row] for row in rows]}
            tops.append(self._document.add("nodes", {"name": key, "mesh": mesh, **node}))
            self._document.json["nodes"][-1]["extras"] = extras
        return tops, np.flatnonzero(~can_batch).tolist()

    def _batch(self, matrices: Floats, *, mirrored: bool) -> JsonObject:
        # Required, since a reader that ignored it would draw one instance at the origin.
        self._document.use_extension(INSTANCING, required=True)
        parts = Transforms.of(_MIRROR @ matrices if mirrored else matrices)
        columns = {
            "TRANSLATION": parts.translations,
            "ROTATION": parts.rotations,
            "SCALE": parts.scales,
        }
        attributes = {
            name: self._document.add_accessor(values.astype(np.float32))
            for name, values in columns.items()
        }
        if not self._options.compress:
            views: list[Any] = self._document.views
            views[-3:] = map(self._given.tools.build_cache.spool.put, views[-3:])
        node = {"extensions": {INSTANCING: {"attributes": attributes}}}
        return node | {"scale": [-1, 1, 1]} if mirrored else node


def add_lods(
    document: Document,
    node: JsonObject,
    transform: JsonObject,
    meshes: list[int | None],
    distances: list[float],
    radius: float,
) -> None:
    """A lower level stands in for the node, so it repeats the node's transform."""
    document.use_extension(_LOD)
    lower = [transform | ({} if mesh is None else {"mesh": mesh}) for mesh in meshes]
    node["extensions"] = {_LOD: {"ids": [document.add("nodes", item) for item in lower]}}
    shares = [min(1, _UNIT_COVERAGE * (radius / max(far, 1e-6)) ** 2) for far in distances]
    node.setdefault("extras", {}).update(
        MSFT_screencoverage=[*(float(f"{share:.4g}") for share in shares), 0],
        maxDistances=distances,
    )
