"""Plain materials in place of those whose textures Blender's glTF exporter gets wrong.

It drops faces outside UDIM tiles, fails on tiles that are missing or packed, takes a sequence's or
a movie's first frame, and copies a damaged file as it is.
"""

import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import bpy
import numpy as np

from bake.gltf import read_bytes, to_glb
from blender_addon.core.columns import set_column
from blender_addon.core.scene import by_session_uid
from blender_addon.core.watching import PerFile
from blender_addon.models.images.codecs import as_png
from blender_addon.models.images.sources import WHOLE, ImageSource, pictures
from blender_addon.models.images.tiles import face_slots, face_tiles, is_tiled
from blender_addon.models.scene.digests import material_facts

type _Choices = dict[bpy.types.Node, bpy.types.Image | None]

_loaded = PerFile[int, str]()  # The digest of each image's file, as of Blender's pixels of it.
_decoded = PerFile[int, None]()  # The images whose pixels only the exporter has asked for.


class StandIns(ExitStack):
    """Changes the objects and their meshes, which must be copies. Closing removes what it made."""

    def __init__(self, frame: int, names: Mapping[str, str]) -> None:
        """`names` are the designer's, for materials that are copies already."""
        super().__init__()
        self._frame = frame
        self._names = dict(names)
        self._made: list[bpy.types.ID] = []
        self._used: set[int] = set()
        self._awkward: dict[bpy.types.Material, dict[bpy.types.Node, dict[int, ImageSource]]] = {}
        self._images: dict[tuple[bpy.types.Image, ImageSource], bpy.types.Image | None] = {}
        self._materials: dict[tuple[bpy.types.Material, tuple[int, ...]], bpy.types.Material] = {}
        self.callback(bpy.data.batch_remove, self._made)

    def dress(self, objects: Iterable[bpy.types.Object]) -> None:
        for obj in objects:
            for number, material in enumerate([slot.material for slot in obj.material_slots]):
                if material and material not in self._made and self._awkward_nodes(material):
                    self._dress_slot(obj, number, material)
        # Blender would keep the pixels of every model before. Those that this one shares stay.
        for uid in _decoded.keys() - self._used if self._used else ():
            del _decoded[uid]
            if (image := by_session_uid(uid, bpy.data.images)) and not image.is_dirty:
                image.buffers_free()

    def named(self, content: bytes) -> bytes:
        """The exported GLB, with each stand-in named after the designer's material."""
        if not self._names:
            return content
        document = read_bytes(content)
        for item in document.items("materials"):
            item["name"] = self._names.get(item["name"], item["name"])
        return to_glb(document)

    def _awkward_nodes(
        self, material: bpy.types.Material
    ) -> dict[bpy.types.Node, dict[int, ImageSource]]:
        if material not in self._awkward:
            self._awkward[material] = {}
            for node in material_facts(material, self._frame).textures:
                found, image = pictures(node, self._frame), node.image
                if found and (image.source != "FILE" or found[WHOLE].examined().fault):
                    self._awkward[material][node] = found
                elif found and _loaded.get(image.session_uid) != found[WHOLE].examined().digest:
                    image.buffers_free()  # The key is that of the file as it is now.
                    _loaded[image.session_uid] = found[WHOLE].examined().digest
                if found and image.source == "FILE":
                    self._used.add(image.session_uid)
                    if not image.has_data:
                        _decoded[image.session_uid] = None
        return self._awkward[material]

    def _dress_slot(self, obj: bpy.types.Object, slot: int, material: bpy.types.Material) -> None:
        nodes, mesh = self._awkward[material], obj.data
        if obj.type != "MESH" or not mesh.polygons or not any(map(is_tiled, nodes)):
            tiles = tuple(min(found) for found in nodes.values())
            obj.material_slots[slot].material = self._material(material, tiles)
            return
        slots = face_slots(mesh, len(mesh.materials))
        faces = np.flatnonzero(slots == slot)
        numbers = [
            face_tiles(mesh, node).numbers[faces] if is_tiled(node) else np.full(len(faces), WHOLE)
            for node in nodes
        ]
        groups, picks = np.unique(np.column_stack(numbers), axis=0, return_inverse=True)
        first = len(mesh.materials) - 1
        slots[faces] = np.where(picks.ravel(), first + picks.ravel(), slot)
        chosen = [self._material(material, tuple(tiles)) for tiles in groups.tolist()]
        obj.material_slots[slot].material = chosen[0] if chosen else None
        for other in chosen[1:]:
            mesh.materials.append(other)
        set_column(mesh.polygons, "material_index", slots)
        mesh.update()

    def _material(self, material: bpy.types.Material, tiles: tuple[int, ...]) -> bpy.types.Material:
        if (material, tiles) not in self._materials:
            choices = {
                node: self._image(node.image, found[tile], tile) if tile in found else None
                for (node, found), tile in zip(self._awkward[material].items(), tiles, strict=True)
            }
            copy = self._materials[material, tiles] = material.copy()
            self._made.append(copy)
            self._swap(material.node_tree, copy.node_tree, choices)
            numbers = dict.fromkeys(str(tile) for tile in tiles if tile > WHOLE)
            name = self._names.get(material.name, material.name)
            self._names[copy.name] = ".".join((name, *numbers))
        return self._materials[material, tiles]

    def _swap(self, tree: bpy.types.NodeTree, copy: bpy.types.NodeTree, choices: _Choices) -> None:
        for node in tree.nodes:
            twin = copy.nodes[node.name]
            if image := choices.get(node):
                twin.image = image
                if is_tiled(node):
                    twin.extension = "REPEAT"  # So the UVs can stay on their tile.
            elif node in choices:
                copy.nodes.remove(twin)
            elif node.type == "GROUP" and _holds(node.node_tree, choices):
                twin.node_tree = node.node_tree.copy()
                self._made.append(twin.node_tree)
                self._swap(node.node_tree, twin.node_tree, choices)

    def _image(
        self, like: bpy.types.Image, picture: ImageSource, tile: int
    ) -> bpy.types.Image | None:
        if (like, picture) not in self._images:
            image = self._images[like, picture] = self._load(picture)
            if image:
                self._made.append(image)
                image.name = f"{Path(like.name).stem}-{tile}.image"
                if colours := like.colorspace_settings.name:  # It has none until it is first shown.
                    image.colorspace_settings.name = colours
                image.alpha_mode = like.alpha_mode
        return self._images[like, picture]

    def _load(self, picture: ImageSource) -> bpy.types.Image | None:
        """None for a picture of which Blender can show nothing."""
        digest, fault = picture.examined()
        path, content = picture.path, picture.held
        if picture.movie_frame is not None and not fault:
            content = _movie_frame(path, picture.movie_frame)
        elif fault and not (content := (digest and as_png(picture.content())) or None):
            return None
        if content is not None:
            folder = self.enter_context(tempfile.TemporaryDirectory(prefix="fieldwalk-"))
            suffix = ".jpg" if content.startswith(b"\xff\xd8") else ".png"
            path = Path(folder) / f"{bpy.path.clean_name(path.stem) or 'Image'}{suffix}"
            path.write_bytes(content)
        return bpy.data.images.load(str(path))


def _holds(tree: bpy.types.NodeTree | None, choices: _Choices) -> bool:
    return tree is not None and any(tree.contains_tree(node.id_data) for node in choices)


def _movie_frame(path: Path, frame: int) -> bytes:
    """As PNG. Sampling a texture is what makes an image go to another frame."""
    with ExitStack() as cleanup:
        movie, texture = bpy.data.images.load(str(path)), bpy.data.textures.new(".Frame", "IMAGE")
        cleanup.callback(bpy.data.batch_remove, [texture, movie])
        movie.source, texture.image = "MOVIE", movie
        user = texture.image_user
        user.frame_duration, user.frame_offset, user.frame_current = 1, frame - 1, frame
        texture.evaluate((0, 0, 0))
        pixels = np.empty(len(movie.pixels), np.float32)
        movie.pixels.foreach_get(pixels)
        still = bpy.data.images.new(".Frame", *movie.size, alpha=True, float_buffer=movie.is_float)
        cleanup.callback(bpy.data.images.remove, still)
        still.pixels.foreach_set(pixels)
        file = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "frame.png"
        still.save(filepath=str(file))
        return file.read_bytes()
