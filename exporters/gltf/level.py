"""level.glb, the whole level for any viewer, and terrain.glb."""

from collections.abc import Iterable, Iterator
from functools import partial

from bake.gltf import Document, JsonObject, compress, to_glb
from bake.gltf.write import glb_pieces
from engine_runtime import cures
from engine_runtime.errors import Problem
from engine_runtime.instances.tile_file import FOLDER
from engine_runtime.level import Level
from engine_runtime.progress import Progress
from engine_runtime.spool import Content
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.ground_tiles import is_large
from exporters.light import lamp_matrix
from exporters.models import add_images, blaming, image_content, linked
from exporters.options import GltfOptions

from .annotations import (
    camera_node,
    gameplay_nodes,
    marker_nodes,
    path_nodes,
    settings_of,
    volume_nodes,
    zone_nodes,
)
from .collision import add_collision
from .instances import InstanceWriter
from .landscape import ROADS, TERRAIN, WATER, landscape_document
from .large_terrain import large_terrain, moved_outside
from .lights import lamp_node, scene_extras, sun_node
from .movers import MoverNodes
from .sharing import share_equal_materials
from .surfaces import GENERATOR
from .tiles import TILE_CELLS, simplified_tiles

LEVEL_FILE, TERRAIN_FILE = "level.glb", "terrain.glb"
MOST_EMBEDDED = 2**30  # With more bytes of images, level.glb refers to those in textures/.


def terrain_glb(given: ExportInput, options: GltfOptions) -> bytes | Content:
    with blaming(TERRAIN_FILE):
        if is_large(given):
            tiles = large_terrain(given)
            return given.tools.build_cache.get(
                TERRAIN_FILE, id(tiles), lambda: (_streamed(tiles), tiles)
            )[0]
        plain = landscape_document(given, TERRAIN)
        if not options.compress:
            return to_glb(plain)
        pack = partial(_compressed, plain, given, exact=len(plain.items("meshes")))
        return to_glb(given.tools.build_cache.get("compressed terrain", plain, pack))


def level_glb(
    given: ExportInput, options: GltfOptions, bundle: Bundle, progress: Progress
) -> Content:
    with blaming(LEVEL_FILE):
        scene = _Scene(given)
        if not is_large(given):
            scene.add_surfaces("Terrain", _drawn_terrain(given, options.terrain_error))
            scene.add_surfaces("Roads", landscape_document(given, ROADS))
            scene.add_surfaces("Water", landscape_document(given, WATER))
    generated = len(scene.document.items("meshes"))
    scene.add_instances(options, progress)  # Names a faulty model itself.
    with blaming(LEVEL_FILE):
        scene.add_annotations()
        share_equal_materials(scene.document)
        if options.compress:
            scene.document = _compressed(scene.document, given, exact=generated)
        if is_large(given):
            _add_large_ground(scene, given, options, bundle)
        if options.collision:
            add_collision(scene.document, given, options)
        document, count = scene.document, len(scene.document.items("images"))
        if sum(len(image_content(document, index)) for index in range(count)) > MOST_EMBEDDED:
            document = linked(document, add_images(document, bundle))
        return _streamed(document)


def left_out(level: Level) -> Iterator[Problem]:
    """Of level.glb, without GPU instancing."""
    for owner in (it for it in level.instance_sets if it.tiles):
        count = sum(tile.count or 0 for tile in owner.tiles)
        cause = f"Its {count:,} instances are in {FOLDER}/, and are left out of {LEVEL_FILE}"
        cure = cures.INSTANCE
        yield Problem("warning", level.name_of(owner.id), cause, cure, owner.id)


def _add_large_ground(
    scene: "_Scene", given: ExportInput, options: GltfOptions, bundle: Bundle
) -> None:
    """Its vertices lie in files of their own, so that moving a prop does not write them again."""
    parts = {
        "Terrain": large_terrain(given, options.terrain_error),
        "Roads": landscape_document(given, ROADS),
        "Water": landscape_document(given, WATER),
    }
    for name, part in parts.items():
        scene.add_surfaces(name, moved_outside(part, name, given, bundle))
    if options.compress:
        cause = "A terrain of this size, with its roads and water, is not compressed"
        given.warnings.append(Problem("warning", "Terrain", cause, "Have the server compress it"))


def _streamed(document: Document) -> Content:
    return Content(*glb_pieces(document))


def _drawn_terrain(given: ExportInput, error: float | None) -> Document:
    if error is None and not given.level.ground_layers:
        return landscape_document(given, TERRAIN)
    cells = TILE_CELLS * (2 if error is None else 1)
    tiles = partial(simplified_tiles, error=error, library=given.tools.library, cells=cells)
    return landscape_document(given, TERRAIN, f"tiles within {error}", tiles, textured=True)


def _compressed(document: Document, given: ExportInput, *, exact: int) -> Document:
    """The first meshes keep their positions, or roads would sink and tiles would part."""
    return compress(document, library=given.tools.library, exact=range(exact))


class _Scene:
    def __init__(self, given: ExportInput) -> None:
        self._given, level = given, given.level
        self._scene: JsonObject = {
            "name": level.name,
            "extras": scene_extras(level.lighting) | settings_of(level),
        }
        asset = {"version": "2.0", "generator": GENERATOR}
        self.document = Document({"asset": asset, "scene": 0, "scenes": [self._scene]})
        self._movers = MoverNodes(self.document, level)

    def add_surfaces(self, name: str, part: Document) -> None:
        first = self.document.absorb(part)["nodes"]
        self._add_group(name, (first + it for it in part.json["scenes"][0].get("nodes", ())))

    def add_instances(self, options: GltfOptions, progress: Progress) -> None:
        writer, nodes = InstanceWriter(self.document, self._given, options, self._movers), []
        rows_by_model = self._given.world.instances.rows_by_model()
        for done, (model, rows) in enumerate(sorted(rows_by_model.items())):
            progress(f"Composing {LEVEL_FILE}", done / len(rows_by_model))
            nodes += writer.add_model(model, rows)
        self._add_group("Props", nodes)
        for owner in (it for it in self._given.level.instance_sets if it.tiles):
            if options.instancing:
                self._add_group(
                    self._given.level.name_of(owner.id), writer.add_tiles(owner, progress)
                )
            else:
                self._scene["extras"].setdefault("leftOut", []).append(owner.id)
        if writer.credits:
            self.document.json["asset"]["copyright"] = "; ".join(sorted(writer.credits))

    def add_annotations(self) -> None:
        level, add = self._given.level, self.document.add
        groups = {"Markers": marker_nodes, "Volumes": volume_nodes, "Zones": zone_nodes}
        groups["Paths"] = path_nodes
        for name, nodes in groups.items():
            self._add_group(name, [add("nodes", node) for node in nodes(level)])
        for name, things in gameplay_nodes(level).items():
            self._add_group(name, [add("nodes", node) for node in things])
        self._add_top(camera_node(self.document, self._given.world))
        if sun := self._given.world.lighting.sun:
            self._add_top(sun_node(self.document, level.lighting, sun))
        self._add_lamps()
        self._add_group("Movers", self._movers.add())

    def _add_lamps(self) -> None:
        level, movers, still = self._given.level, self._movers, list[int]()
        for lamp in level.lighting.lamps:
            matrix, is_carried = lamp_matrix(lamp), movers.carries(lamp.id)
            matrix = movers.local(lamp.id, matrix) if is_carried else matrix
            node = self.document.add("nodes", lamp_node(self.document, level, lamp, matrix))
            (partial(movers.hold, lamp.id) if is_carried else still.append)(node)
        self._add_group("Lamps", still)

    def _add_group(self, name: str, children: Iterable[int]) -> None:
        if children := list(children):
            self._add_top({"name": name, "children": children})

    def _add_top(self, node: JsonObject) -> None:
        scene = self.document.json["scenes"][0]  # Compressing has made a copy.
        scene.setdefault("nodes", []).append(self.document.add("nodes", node))
