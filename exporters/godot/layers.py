"""The material of layered ground. Its shader does the sums of `engine_runtime.layers.maps`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from engine_runtime.colour import hex_to_srgb
from engine_runtime.layers.maps import variety
from engine_runtime.layers.pictures import Pixels, as_bytes, noise_picture, read_picture
from engine_runtime.level import Assets
from engine_runtime.level.layers import Look
from engine_runtime.png import encode_png
from engine_runtime.spool import Content

from .meshes import TEXTURE
from .project import FOLDER, Project
from .text_scene import Literal, TextScene, numbers

_GROUND = f"{FOLDER}/ground"
_WIDEST = 2048
_UNCOMPRESSED = 3


def layer_material(scene: TextScene, project: Project) -> Literal | None:
    given, cache = project.given, project.given.tools.build_cache
    if not ((ground := given.level.ground_layers) and ground.weights):
        return None
    layers, bounds = ground.layers, ground.weights[0].bounds
    looks = [it.look for it in layers]

    def stack() -> list[Content]:
        return [
            cache.spool.put(encode_png(it, quickly=True)) for it in _stacks(looks, given.assets)
        ]

    own: dict[str, Any] = {"noise": noise_texture(scene, project), "count": len(layers)}
    needed = {"slices/horizontal": 1, "slices/vertical": len(layers)}
    advised = {"compress/mode": _UNCOMPRESSED, "mipmaps/generate": True}
    for name, content in zip(("colors", "normals"), cache.get("stacks", looks, stack), strict=True):
        path = project.add_imported(
            f"{_GROUND}/{name}.png", content, "2d_array_texture", needed, advised
        )
        own[name] = scene.file("CompressedTexture2DArray", path)
    for number, weights in enumerate(ground.weights):
        content = project.bundle.assets[weights.url]
        path = project.add_imported(
            f"{_GROUND}/weights-{number}.png", content, "texture", {}, TEXTURE
        )
        own[f"weights_{number}"] = scene.file("Texture2D", path)
    own["area"] = numbers("Vector4", [*bounds.box[:2], bounds.w, bounds.d])
    own["sizes"] = numbers("PackedFloat32Array", [it.size for it in layers])
    own["varieties"] = numbers("PackedFloat32Array", np.round([*map(variety, layers)], 4))
    return project.material(scene, "ground.gdshader", own)


def noise_texture(scene: TextScene, project: Project) -> Literal:
    content = project.given.tools.build_cache.get(
        "noise", None, lambda: encode_png(noise_picture())
    )
    path = project.add_imported(f"{_GROUND}/noise.png", content, "texture", {}, TEXTURE)
    return scene.file("Texture2D", path)


def _stacks(looks: Sequence[Look], assets: Assets) -> Iterator[Pixels]:
    """One picture under another, all of one size: the colours, and then the normals."""
    colours = [(it.color_height, (*hex_to_srgb(it.color), 0.5)) for it in looks]
    normals = [(it.normal_roughness, (0.5, 0.5, 1, it.roughness)) for it in looks]
    for sources in (colours, normals):
        pictures = [
            read_picture(assets, picture.url) if picture else as_bytes(np.array([[plain]]))
            for picture, plain in sources
        ]
        side = min(max(4, *(max(it.shape[:2]) for it in pictures)), _WIDEST)
        spots = [[np.arange(side) * count // side for count in it.shape[:2]] for it in pictures]
        yield np.vstack([it[np.ix_(*at)] for it, at in zip(pictures, spots, strict=True)])
