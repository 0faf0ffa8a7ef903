"""What any point of a model looks like, as far as glTF's core describes it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bake.codecs import Codecs
from bake.geometry.arrays import Array, cross, dot, unit
from bake.geometry.mesh import Mesh, interpolate
from bake.geometry.rasteriser import Fragments, Sieve, coverage, rasterise
from bake.geometry.views import Views
from bake.gltf import Document, JsonObject
from bake.gltf.references import texture_infos
from bake.options import Options

from .images import Images, to_linear
from .model import SourceModel

# The columns of a surface. Colours are linear, and the normal is on the side that is seen.
COLOUR, NORMAL, EMISSION, WIDTH = slice(0, 3), slice(3, 6), slice(9, 12), 12
OCCLUSION, ROUGHNESS, METAL = 6, 7, 8
UNLIT = "KHR_materials_unlit"
EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"

_CLAMP, _MIRROR, _NEAREST = 33071, 33648, 9728
_AT_ONCE = 32_768  # Points, so that they stay in the processor's cache.
_SEEN_THROUGH = 0.7  # How much of what is behind it a transmissive material shows.
_BRIGHTEST = 1e6
_LINEAR = to_linear(np.arange(256, dtype=np.float32) / 255)


@dataclass(frozen=True)
class _Points:
    mesh: Mesh
    corners: Array
    weights: Array

    def of(self, columns: slice) -> Array:
        return interpolate(self.mesh.shading[:, columns], self.corners, self.weights)


class Materials:
    def __init__(self, model: SourceModel, images: Images) -> None:
        self.model, self._images = model, images
        self._all: list[JsonObject] = [*model.document.items("materials"), {}]
        self._of_part = np.array([part.primitive.get("material", -1) for part in model.parts])
        self.used = [self._all[index] for index in self._of_part]  # For each part, as below.
        self.two_sided = np.array([bool(material.get("doubleSided")) for material in self.used])
        self.is_cut_out = np.array([it.get("alphaMode", "OPAQUE") != "OPAQUE" for it in self.used])
        self.is_unlit = np.array([UNLIT in it.get("extensions", {}) for it in self.used])
        self._is_see_through = self.is_cut_out | [_transmission(it) > 0 for it in self.used]

    @classmethod
    def of(cls, document: Document, box: tuple[Array, Array], codecs: Codecs) -> Self:
        """Of a finished lod, in the space of a source with those bounds."""
        return cls(SourceModel(document, Options(), box), Images(document, codecs, []))

    def decode_images(self) -> None:
        """Now, since a codec may work only in the thread that it came from."""
        for info in (info for material in self.used for info in texture_infos(material)):
            if (source := self._images.source_of(info)) is not None:
                self._images.pixels(source)

    def rasterise(self, mesh: Mesh, views: Views) -> Fragments:
        return rasterise(views, mesh.positions, mesh.triangles, *self._rules(mesh))

    def coverage(self, mesh: Mesh, views: Views) -> Array:
        return coverage(views, mesh.positions, mesh.triangles, *self._rules(mesh))

    def surface(self, mesh: Mesh, seen: Fragments) -> Array:
        """A row of `WIDTH` for each fragment."""
        result = np.zeros((len(seen), WIDTH), np.float32)
        for material, rows, points in self._by_material(mesh, seen):
            result[rows] = self._surface(material, points)
        result[:, NORMAL] *= np.where(seen.is_front, np.float32(1), np.float32(-1))[:, None]
        return result

    def sieve(self, mesh: Mesh) -> Sieve | None:
        """For what is cut out or seen through."""

        def passes(seen: Fragments) -> Array:
            """What is blended is dithered, which gives the right mean."""
            result = np.ones(len(seen), bool)
            for material, rows, points in self._by_material(mesh, seen):
                alpha, mode = self._alpha(material, points), material.get("alphaMode")
                if mode == "MASK":
                    alpha = alpha >= material.get("alphaCutoff", 0.5)
                if mode != "MASK" or _transmission(material):
                    alpha = alpha * (1 - _SEEN_THROUGH * _transmission(material))
                    alpha = alpha > (seen.pixels[rows] * 0.7548776662 + seen.is_front[rows] / 2) % 1
                result[rows] = alpha
            return result

        if not self._is_see_through.any():
            return None
        return Sieve(self._is_see_through[self.model.parts_of(mesh)], passes)

    def _rules(self, mesh: Mesh) -> tuple[Array | bool, Sieve | None]:
        if self.two_sided.all() or not self.two_sided.any():
            return bool(self.two_sided[0]), self.sieve(mesh)
        return self.two_sided[self.model.parts_of(mesh)], self.sieve(mesh)

    def _by_material(self, mesh: Mesh, seen: Fragments) -> list[tuple[JsonObject, Array, _Points]]:
        corners = mesh.triangles.take(seen.triangles, axis=0)
        materials = self._of_part[self.model.part_of[mesh.origin[corners[:, 0]]]]
        groups = []
        for index in np.flatnonzero(np.bincount(materials + 1)) - 1:
            every = np.flatnonzero(materials == index)
            for rows in np.array_split(every, 1 + len(every) // _AT_ONCE):
                points = _Points(mesh, corners.take(rows, axis=0), seen.weights.take(rows, axis=0))
                groups.append((self._all[index], rows, points))
        return groups

    def _alpha(self, material: JsonObject, points: _Points) -> Array:
        alpha = np.ones(len(points.corners), np.float32)
        if material.get("alphaMode", "OPAQUE") != "OPAQUE":
            base = material.get("pbrMetallicRoughness", {})
            alpha *= _within(base.get("baseColorFactor", (1, 1, 1, 1))[3], 1)
            if at := self.model.columns.get("COLOR_0"):
                alpha *= points.of(slice(at.start + 3, at.stop))[:, 0]
            if (texels := self._texels(base.get("baseColorTexture"), points)) is not None:
                alpha *= texels[:, 3] / np.float32(255)
        return alpha

    def _surface(self, material: JsonObject, points: _Points) -> Array:
        base = material.get("pbrMetallicRoughness", {})
        result = np.empty((len(points.corners), WIDTH), np.float32)
        colour = np.array(base.get("baseColorFactor", (1, 1, 1))[:3], np.float32).clip(0, 1)
        if at := self.model.columns.get("COLOR_0"):
            colour = colour * points.of(at)[:, :3].clip(0, 1)
        colour = colour * self._colours(base.get("baseColorTexture"), points)
        result[:, NORMAL] = self._normals(material.get("normalTexture"), points)
        if UNLIT in material.get("extensions", {}):
            result[:, COLOUR], result[:, EMISSION] = 0, colour
            result[:, OCCLUSION : METAL + 1] = 1, 1, 0
            return result
        result[:, COLOUR] = colour
        finish = np.array([base.get("roughnessFactor", 1), base.get("metallicFactor", 1)])
        finish = finish.astype(float).clip(0, 1)
        if (texels := self._texels(base.get("metallicRoughnessTexture"), points)) is not None:
            finish = texels[:, 1:3] * (finish / 255).astype(np.float32)
        result[:, OCCLUSION], result[:, ROUGHNESS : METAL + 1] = 1, finish
        info = material.get("occlusionTexture", {})
        if (texels := self._texels(info, points)) is not None:
            strength = _within(info.get("strength", 1), 1)
            result[:, OCCLUSION] += (texels[:, 0] / np.float32(255) - 1) * strength
        strength = (
            material.get("extensions", {}).get(EMISSIVE_STRENGTH, {}).get("emissiveStrength", 1)
        )
        glow = np.array(material.get("emissiveFactor", (0, 0, 0)), np.float32).clip(0, 1)
        glow *= _within(strength, _BRIGHTEST)
        if glow.any():
            glow = glow * self._colours(material.get("emissiveTexture"), points)
        result[:, EMISSION] = glow
        return result

    def _normals(self, info: JsonObject | None, points: _Points) -> Array:
        normals = self.model.normals(points.mesh, points.corners, points.weights)
        if (texels := self._texels(info, points)) is None or not info:
            return normals
        first, *others = points.corners.T
        uvs, positions = points.mesh.shading[:, self._uv_columns(info)], points.mesh.positions
        a, b = (positions.take(it, axis=0) - positions.take(first, axis=0) for it in others)
        s, t = (uvs[it] - uvs[first] for it in others)
        turn = np.sign(s[:, :1] * t[:, 1:] - s[:, 1:] * t[:, :1])
        right = (a * t[:, 1:] - b * s[:, 1:]) * turn
        right = unit(right - normals * dot(right, normals)[:, None])
        up = cross(normals, right) * (-turn * np.sign(dot(cross(a, b), normals))[:, None])
        bend = texels[:, :3] * np.float32(2 / 255) - 1
        bend[:, :2] *= min(max(info.get("scale", 1), -100), 100)
        return unit(right * bend[:, :1] + up * bend[:, 1:2] + normals * bend[:, 2:])

    def _colours(self, info: JsonObject | None, points: _Points) -> Array:
        texels = self._texels(info, points, smooth=True)
        return np.ones(3, np.float32) if texels is None else _LINEAR.take(texels[:, :3])

    def _uv_columns(self, info: JsonObject) -> slice | None:
        moved = info.get("extensions", {}).get("KHR_texture_transform", {})
        return self.model.columns.get(f"TEXCOORD_{moved.get('texCoord', info.get('texCoord', 0))}")

    def _texels(
        self, info: JsonObject | None, points: _Points, *, smooth: bool = False
    ) -> Array | None:
        """Four bytes for each point. None if there is no such texture."""
        source = self._images.source_of(info) if info else None
        pixels = None if source is None else self._images.pixels(source)
        if not info or pixels is None or not (columns := self._uv_columns(info)):
            return None
        uvs = points.of(columns)
        if moved := info.get("extensions", {}).get("KHR_texture_transform"):
            cosine, sine = (f(float(moved.get("rotation", 0))) for f in (np.cos, np.sin))
            uvs = uvs * np.array(moved.get("scale", 1), float) @ [[cosine, -sine], [sine, cosine]]
            uvs += np.array(moved.get("offset", 0), float)
        document = self.model.document
        number = document.json["textures"][info["index"]].get("sampler")
        sampler = {} if number is None else document.json["samplers"][number]
        height, width = pixels.shape[:2]
        flat = np.ascontiguousarray(pixels).view(np.uint32).ravel()
        x, y = uvs[:, 0] * width, uvs[:, 1] * height

        def texels(x: Array, y: Array) -> Array:
            rows = _wrap(y, height, sampler.get("wrapT")) * width
            found = flat.take(rows + _wrap(x, width, sampler.get("wrapS")))
            return found.view(np.uint8).reshape(-1, 4)

        if not smooth or sampler.get("magFilter") == _NEAREST:
            return texels(x, y)
        x, y = x - 0.5, y - 0.5
        right, below = ((it - np.floor(it))[:, None] for it in (x, y))
        upper, lower = (
            texels(x, row) * (1 - right) + texels(x + 1, row) * right for row in (y, y + 1)
        )
        return (upper + (lower - upper) * below + 0.5).astype(np.uint8)


def _transmission(material: JsonObject) -> float:
    glass = material.get("extensions", {}).get("KHR_materials_transmission", {})
    return _within(glass.get("transmissionFactor", 0), 1)


def _within(value: float, most: float) -> float:
    return min(max(value, 0), most)


def _wrap(coordinates: Array, size: int, mode: object) -> Array:
    whole = np.floor(coordinates.clip(-1e9, 1e9)).astype(np.int32)
    if mode == _CLAMP:
        return whole.clip(0, size - 1)
    if mode == _MIRROR:
        whole %= 2 * size
        return np.minimum(whole, 2 * size - 1 - whole)
    return whole - whole // size * size
