"""Terrain, roads, water and other generated surfaces as glTF."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pygltflib as gltf

from bake.geometry.arrays import extent
from bake.gltf import Document, to_glb
from engine_runtime.geometry.surface import Surface

GENERATOR = "Fieldwalk"
SPECULAR = "KHR_materials_specular"  # As in play, since a sheen of sky washes out matt ground.


def surfaces_glb(surfaces: Iterable[Surface]) -> bytes:
    return to_glb(surfaces_document(surfaces))


def surfaces_document(surfaces: Iterable[Surface]) -> Document:
    """One named node for each surface that has triangles. Plain, and the same each time."""
    composer = _Composer()
    for surface in surfaces:
        if len(surface.triangles):
            composer.add(surface)
    return composer.finish()


class _Composer:
    def __init__(self) -> None:
        self._file = gltf.GLTF2(asset=gltf.Asset(generator=GENERATOR), scene=0)
        self._views: list[bytes | memoryview] = []
        self._materials: dict[tuple[Any, ...], int] = {}

    def add(self, surface: Surface) -> None:
        attributes = gltf.Attributes(POSITION=self._attribute(surface.positions, bounded=True))
        if surface.normals is not None:
            attributes.NORMAL = self._attribute(_unit(surface.normals))
        if surface.colors is not None:
            attributes.COLOR_0 = self._attribute(surface.colors.clip(0, 1))
        if surface.opacity is not None and surface.flow is not None:
            white = np.ones((len(surface.opacity), 3))
            attributes.COLOR_0 = self._attribute(np.column_stack([white, surface.opacity]))
            attributes.TEXCOORD_0 = self._attribute(surface.flow)
        if surface.uvs is not None:
            attributes.TEXCOORD_0 = self._attribute(surface.uvs)
        primitive = gltf.Primitive(
            attributes=attributes, indices=self._indices(surface), material=self._material(surface)
        )
        self._file.nodes.append(gltf.Node(name=surface.name, mesh=len(self._file.meshes)))
        self._file.meshes.append(gltf.Mesh(name=surface.name, primitives=[primitive]))

    def finish(self) -> Document:
        self._file.scenes.append(gltf.Scene(nodes=list(range(len(self._file.nodes)))))
        return Document(gltf.delete_empty_keys(gltf.gltf_asdict(self._file)), self._views)

    def _attribute(self, values: Any, *, bounded: bool = False) -> int:
        values = np.ascontiguousarray(values, "<f4")
        index = self._accessor(values, gltf.FLOAT, f"VEC{values.shape[1]}", gltf.ARRAY_BUFFER)
        if bounded:
            accessor = self._file.accessors[index]
            accessor.min, accessor.max = (limit.tolist() for limit in extent(values))
        return index

    def _indices(self, surface: Surface) -> int:
        is_small = len(surface.positions) < 0xFFFF  # The largest number means "restart".
        kind, code = ("<u2", gltf.UNSIGNED_SHORT) if is_small else ("<u4", gltf.UNSIGNED_INT)
        corners = surface.triangles.astype(kind).ravel()
        return self._accessor(corners, code, gltf.SCALAR, gltf.ELEMENT_ARRAY_BUFFER)

    def _accessor(self, values: Any, code: int, shape: str, target: int) -> int:
        views, accessors = self._file.bufferViews, self._file.accessors
        self._views.append(values.tobytes())
        accessors.append(
            gltf.Accessor(bufferView=len(views), componentType=code, count=len(values), type=shape)
        )
        views.append(gltf.BufferView(byteOffset=None, byteLength=values.nbytes, target=target))
        return len(accessors) - 1

    def _texture(self, content: bytes, wrap: int) -> int:
        file = self._file
        if (
            sampler := gltf.Sampler(
                magFilter=gltf.LINEAR, minFilter=gltf.LINEAR_MIPMAP_LINEAR, wrapS=wrap, wrapT=wrap
            )
        ) not in file.samplers:
            file.samplers.append(sampler)
        file.textures.append(
            gltf.Texture(sampler=file.samplers.index(sampler), source=len(file.images))
        )
        file.images.append(gltf.Image(bufferView=len(self._views), mimeType="image/png"))
        file.bufferViews.append(gltf.BufferView(byteOffset=None, byteLength=len(content)))
        self._views.append(content)
        return len(file.textures) - 1

    def _material(self, surface: Surface) -> int:
        key = (*surface.base_color, surface.roughness, surface.textures)
        if key not in self._materials:
            self._materials[key] = len(self._file.materials)
            colour = np.clip(surface.base_color, 0, 1).tolist()
            shading = gltf.PbrMetallicRoughness(
                baseColorFactor=colour, metallicFactor=0.0, roughnessFactor=surface.roughness
            )
            shines = surface.textures and surface.textures.roughness
            mode = gltf.BLEND if colour[3] < 1 else gltf.OPAQUE
            material = gltf.Material(
                name=surface.name, pbrMetallicRoughness=shading, alphaMode=mode, alphaCutoff=None
            )
            if (sheen := min(1.0, 2 * (1 - surface.roughness))) < 1 and not shines:
                material.extensions = {SPECULAR: {"specularFactor": round(sheen, 4)}}
                self._file.extensionsUsed = [SPECULAR]
            if maps := surface.textures:
                add = partial(
                    self._texture, wrap=gltf.REPEAT if maps.repeats else gltf.CLAMP_TO_EDGE
                )
                shading.baseColorTexture = gltf.TextureInfo(index=add(maps.colour))
                if maps.roughness:
                    shading.metallicRoughnessTexture = gltf.TextureInfo(index=add(maps.roughness))
                if maps.normal:
                    material.normalTexture = gltf.NormalMaterialTexture(index=add(maps.normal))
            self._file.materials.append(material)
        return self._materials[key]


def _unit(normals: Any) -> Any:
    """glTF takes only normals of length 1. One with no direction points up."""
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    return np.where(lengths > 1e-12, normals / np.maximum(lengths, 1e-12), (0.0, 1.0, 0.0))
