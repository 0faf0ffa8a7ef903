"""Materials for layers: the ready ones, an imported look, and a folder of PBR images."""

import re
from functools import cache
from pathlib import Path

import bpy
import numpy as np

from blender_addon.core.display.images import packed_image
from blender_addon.core.display.materials import plain_material, shader_of
from blender_addon.ground.shading.tiles import remember_look
from engine_runtime.colour import hex_to_linear, srgb_to_linear
from engine_runtime.errors import InputError
from engine_runtime.layers.starters import STARTERS, starter_pictures
from engine_runtime.level import Assets
from engine_runtime.level.layers import Look
from engine_runtime.png import encode_png

_STARTER = "fieldwalk_starter"
_SUFFIXES = (".png", ".jpg", ".jpeg", ".tga", ".tif", ".tiff", ".exr", ".webp", ".bmp")
# The last of these words in a file's name says what it is.
_WORDS = {
    "colour": "color colour col basecolor basecolour albedo alb diffuse diff",
    "normal": "normal normals normalgl normaldx nor norm nrm",
    "roughness": "roughness rough rgh",
    "packed": "arm orm",
    "gloss": "gloss glossiness smoothness",
    "height": "height displacement disp bump",
    "": "ao occlusion metal metallic metalness spec specular opacity preview",
}
_LETTERS = {"d": "colour", "bc": "colour", "n": "normal", "r": "roughness", "h": "height"}


def starter_material(name: str) -> bpy.types.Material:
    """The file's own, if it has one."""
    if found := next((it for it in bpy.data.materials if it.get(_STARTER) == name), None):
        return found
    mean = srgb_to_linear(starter_pictures(name)[0][::4, ::4, :3] / 255).mean(axis=(0, 1))
    material = plain_material(name.title(), mean.tolist())
    _wire_packed(material, *_starter_files(name))
    material[_STARTER] = name
    return material


def starter_of(material: bpy.types.Material | None) -> str:
    """The name of the ready material that it is the file's own of, if it is."""
    name = material.get(_STARTER, "") if material else ""
    return name if name in STARTERS and starter_material(name) == material else ""


def material_named(name: str) -> bpy.types.Material:
    """One of the file's, or else a ready one."""
    if material := bpy.data.materials.get(name):
        return material
    if name.lower() in STARTERS:
        return starter_material(name.lower())
    cure = f"Name one of the file's, or one of {', '.join(STARTERS)}"
    raise InputError(name, "There is no such material", cure)


def imported_material(name: str, look: Look, assets: Assets) -> bpy.types.Material:
    material = plain_material(name, hex_to_linear(look.color), roughness=look.roughness)
    pictures = look.color_height, look.normal_roughness
    _wire_packed(material, *(assets.read(it.url) if it else None for it in pictures))
    remember_look(material, look)
    return material


def folder_material(folder: Path) -> bpy.types.Material:
    found = _images_in(folder)
    material = plain_material(folder.name, (0.2, 0.2, 0.2), roughness=0.9)
    tree, shader = material.node_tree, shader_of(material)
    outputs = {}
    for kind, path in found.items():
        image = bpy.data.images.load(str(path), check_existing=True)
        image.colorspace_settings.is_data = kind != "colour"
        outputs[kind] = _image_node(material, image).outputs["Color"]
    tree.links.new(outputs["colour"], shader.inputs["Base Color"])
    tree.nodes.active = outputs["colour"].node
    if normal := outputs.get("normal"):
        if _is_directx(found["normal"]):
            normal = _through(normal, "VectorMath", operation="MULTIPLY_ADD")
            for socket, value in zip(normal.node.inputs[1:3], ((1, -1, 1), (0, 1, 0)), strict=True):
                socket.default_value = value
        tree.links.new(_through(normal, "NormalMap", "Color"), shader.inputs["Normal"])
    if rough := outputs.get("roughness"):
        tree.links.new(rough, shader.inputs["Roughness"])
    elif packed := outputs.get("packed"):
        tree.links.new(
            _through(packed, "SeparateColor").node.outputs[1], shader.inputs["Roughness"]
        )
    elif gloss := outputs.get("gloss"):
        tree.links.new(_through(gloss, "Invert", "Color"), shader.inputs["Roughness"])
    if height := outputs.get("height"):
        relief = _through(height, "Displacement", "Height")
        relief.node.inputs["Scale"].default_value = 0.03
        tree.links.new(relief, tree.get_output_node("ALL").inputs["Displacement"])
    return material


def _images_in(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(str(folder), "There is no such folder", "Check the path")
    files = [it for it in folder.iterdir() if it.suffix.lower() in _SUFFIXES]
    kinds = {word: kind for kind, words in _WORDS.items() for word in words.split()}
    found, unnamed = dict[str, Path](), []
    for path in sorted(files, key=lambda it: (_is_directx(it), it.name)):
        words = _words(path)
        named = [kinds[word] for word in words if word in kinds]
        if named := named or [_LETTERS[it] for it in words[1:][-1:] if it in _LETTERS]:
            found.setdefault(named[-1], path)
        else:
            unnamed.append(path)
    found.pop("", None)
    if len(unnamed) == 1:
        found.setdefault("colour", unnamed[0])
    if "colour" not in found:
        cure = "Choose a folder that has an image with color, albedo or diffuse in its name"
        raise InputError(str(folder), "It holds no colour image", cure)
    return found


def _words(path: Path) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", path.stem).lower())


def _is_directx(path: Path) -> bool:
    return bool({"dx", "normaldx", "directx", "direct"}.intersection(_words(path)))


@cache
def _starter_files(name: str) -> list[bytes]:
    return [encode_png(np.ascontiguousarray(it), quickly=True) for it in starter_pictures(name)]


def _wire_packed(material: bpy.types.Material, *files: bytes | None) -> None:
    """From the colour with the height, and the normal with the roughness."""
    (colours, normals), tree, shader = files, material.node_tree, shader_of(material)
    if normals:
        node = _image_node(material, packed_image(f"{material.name} Normal", normals, is_data=True))
        tree.links.new(
            _through(node.outputs["Color"], "NormalMap", "Color"), shader.inputs["Normal"]
        )
        tree.links.new(node.outputs["Alpha"], shader.inputs["Roughness"])
    if colours:
        node = _image_node(material, packed_image(material.name, colours, is_data=False))
        tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
        tree.nodes.active = node


def _image_node(material: bpy.types.Material, image: bpy.types.Image) -> bpy.types.Node:
    nodes = material.node_tree.nodes
    row, node = sum(it.type == "TEX_IMAGE" for it in nodes), nodes.new("ShaderNodeTexImage")
    node.image, node.location = image, (-1000, 300 - 300 * row)
    return node


def _through(
    source: bpy.types.NodeSocket, kind: str, socket: str | int = 0, **settings: str
) -> bpy.types.NodeSocket:
    node = source.id_data.nodes.new(f"ShaderNode{kind}")
    node.location = source.node.location.x + 280, source.node.location.y
    for name, value in settings.items():
        setattr(node, name, value)
    source.id_data.links.new(source, node.inputs[socket])
    return node.outputs[0]
