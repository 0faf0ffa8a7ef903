"""The base colour and opacity of any point of a model, as far as glTF's core describes them."""

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.mesh import Mesh, interpolate
from bake.gltf import JsonObject

from .images import Images
from .model import SourceModel

_CLAMP, _MIRROR, _NEAREST = 33071, 33648, 9728
_COLOUR, _ALPHA = slice(0, 3), slice(3, 4)


class Materials:
    def __init__(self, model: SourceModel, images: Images) -> None:
        self._model, self._images = model, images
        self._all: list[JsonObject] = [*model.document.items("materials"), {}]
        self._of_part = np.array([part.primitive.get("material", -1) for part in model.parts])
        used = [self._all[index] for index in self._of_part]
        # For each part. Blended materials are judged as cut-outs.
        self.two_sided = np.array([bool(material.get("doubleSided")) for material in used])
        self.cutoff = np.array([_cutoff(material) for material in used])

    def colours(self, mesh: Mesh, triangles: Array, weights: Array) -> Array:
        """Display colour from 0 to 1, at one point in each of these triangles."""
        return self._sample(mesh, triangles, weights, _COLOUR)

    def is_solid(self, mesh: Mesh, triangles: Array, weights: Array) -> Array:
        alpha = self._sample(mesh, triangles, weights, _ALPHA)[:, 0]
        return alpha >= self.cutoff[self._model.parts_of(mesh)[triangles]]

    def _sample(self, mesh: Mesh, triangles: Array, weights: Array, channels: slice) -> Array:
        result = np.ones((len(triangles), channels.stop - channels.start), np.float32)
        corners = mesh.triangles.take(triangles, axis=0)
        if at := self._model.columns.get("COLOR_0"):
            result = interpolate(mesh.shading[:, at][:, channels], corners, weights).clip(0, 1)
        materials = self._of_part[self._model.parts_of(mesh)][triangles]
        present = np.flatnonzero(np.bincount(materials + 1)) - 1
        for index in present:
            rows = np.flatnonzero(materials == index) if len(present) > 1 else slice(None)
            base = self._all[index].get("pbrMetallicRoughness", {})
            factor = np.array(base.get("baseColorFactor", (1, 1, 1, 1)), np.float32).clip(0, 1)
            result[rows] = (result[rows] * factor[channels]) ** (
                1 / 2.2 if channels is _COLOUR else 1
            )
            if "baseColorTexture" in base:
                texels = self._texels(
                    base["baseColorTexture"], mesh, corners[rows], weights[rows], channels
                )
                result[rows] *= texels / np.float32(255)
        return result

    def _texels(
        self, info: JsonObject, mesh: Mesh, corners: Array, weights: Array, channels: slice
    ) -> Array:
        moved = info.get("extensions", {}).get("KHR_texture_transform", {})
        name = f"TEXCOORD_{moved.get('texCoord', info.get('texCoord', 0))}"
        source = self._images.source_of(info)
        pixels = None if source is None else self._images.pixels(source)
        if pixels is None or name not in self._model.columns:
            return np.array(255)
        uvs = interpolate(mesh.shading[:, self._model.columns[name]], corners, weights)
        if moved:
            cosine, sine = (f(float(moved.get("rotation", 0))) for f in (np.cos, np.sin))
            uvs = uvs * np.array(moved.get("scale", 1), float) @ [[cosine, -sine], [sine, cosine]]
            uvs += np.array(moved.get("offset", 0), float)
        document = self._model.document
        number = document.json["textures"][info["index"]].get("sampler")
        sampler = {} if number is None else document.json["samplers"][number]
        height, width = pixels.shape[:2]

        def texels(u: Array, v: Array) -> Array:
            x, y = _wrap(u, width, sampler.get("wrapS")), _wrap(v, height, sampler.get("wrapT"))
            return pixels.reshape(-1, 4).take(y * width + x, axis=0)[:, channels]

        u, v = uvs.T
        if channels is _ALPHA or sampler.get("magFilter") == _NEAREST:
            return texels(u, v)
        right, below = (u[:, None] * width - 0.5) % 1, (v[:, None] * height - 0.5) % 1
        upper, lower = (
            texels(u - 0.5 / width, row) * (1 - right) + texels(u + 0.5 / width, row) * right
            for row in (v - 0.5 / height, v + 0.5 / height)
        )
        return upper * (1 - below) + lower * below


def _cutoff(material: JsonObject) -> float:
    mode = material.get("alphaMode")
    return material.get("alphaCutoff", 0.5) if mode == "MASK" else 0.25 if mode == "BLEND" else 0.0


def _wrap(coordinates: Array, size: int, mode: object) -> Array:
    if mode == _MIRROR:
        coordinates = 1 - np.abs(coordinates % 2 - 1)
    elif mode != _CLAMP:
        coordinates = coordinates - np.floor(coordinates)
    return (coordinates * size).clip(0, size - 1).astype(np.intp)
