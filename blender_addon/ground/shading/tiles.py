"""Any material as one square that repeats. Images are copied, and the rest is baked."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial

import bpy
import numpy as np

from blender_addon.core.scene import by_session_uid
from blender_addon.core.space import Space, tidy
from blender_addon.models.files.texture_plan import VERSION
from blender_addon.models.files.textures import MeshSource, TextureBake, baked_now
from blender_addon.models.materials.estimates import estimate
from blender_addon.models.materials.losses import texture_faults
from blender_addon.models.materials.sayable import WHOLE_COLOUR, Layout, Said, said
from blender_addon.models.materials.terms import UNBENT, Operation
from blender_addon.models.materials.translation import Translation, flat_tree, material_plan
from blender_addon.models.scene.digests import MaterialFacts, digest, material_facts
from blender_addon.rendering.orders import COLOUR, HOMES, NORMAL, ROUGHNESS, Baked, Stand
from engine_runtime.colour import linear_to_hex, srgb_to_linear
from engine_runtime.errors import InputError
from engine_runtime.geometry.sampling import Values
from engine_runtime.layers.squares import HEIGHT, laid_out, packed_squares
from engine_runtime.level.layers import Look, Picture
from engine_runtime.png import decode_png, encode_png
from engine_runtime.records import decode, encode

from .pixels import values_of

LARGEST = 1024
_PROCEDURAL = 512
_PARTS = {WHOLE_COLOUR: [0, 1, 2], "Red": [0], "Green": [1], "Blue": [2], "Alpha": [3]}
_MOST_KEPT = 32
_IMPORTED = "fieldwalk_look"


@dataclass(frozen=True, eq=False)
class Tile:
    """It holds no reference to Blender's data."""

    look: Look
    channels: dict[str, Values]  # Those that need no bake, in linear values.
    bake: TextureBake | None = None
    faults: tuple[tuple[str, str], ...] = ()
    files: Sequence[bytes] = ()  # In place of its channels.

    @property
    def urls(self) -> list[str]:
        return [it.url for it in (self.look.color_height, self.look.normal_roughness) if it]

    @property
    def sources(self) -> dict[TextureBake, MeshSource]:
        return {self.bake: partial(_sample_mesh, self.bake)} if self.bake else {}

    @property
    def is_ready(self) -> bool:
        return not self.bake or "_pictures" in vars(self) or self.bake.is_whole()

    def read(self, url: str) -> bytes:
        """Waits for its bake."""
        return (self.files or self._pictures)[self.urls.index(url)]

    @cached_property
    def _pictures(self) -> list[bytes]:
        channels = dict(self.channels)
        if bake := self.bake:
            baked = baked_now(self.sources)[bake.part][bake.material]
            channels |= {name: _baked(baked, name, bake.plan.tile) for name in bake.plan.channels}
        squares = packed_squares(*map(channels.get, (COLOUR, HEIGHT, NORMAL, ROUGHNESS)))
        self.channels.clear()
        return [encode_png(it, quickly=True) for it in squares]


_tiles: dict[object, Tile] = {}


def tile_of(scene: bpy.types.Scene, material: bpy.types.Material, metres: float) -> Tile:
    """Its UVs go from 0 to 1, and its Object coordinates over `metres`."""
    facts = material_facts(material, scene.frame_current)
    plain = Look(color=linear_to_hex(material.diffuse_color))
    if (faults := tuple(texture_faults(material.name, facts))) or not material.node_tree:
        return Tile(plain, {}, faults=faults)
    if imported := _imported_tile(material, facts):
        return imported
    is_baked = material_plan(material, facts, frozenset()).baked_on
    units = tidy(Space.of(scene).units(metres)) if is_baked else 1.0
    if (key := (facts.digest, units, is_baked and material.session_uid)) not in _tiles:
        if len(_tiles) >= _MOST_KEPT:
            del _tiles[next(iter(_tiles))]
        _tiles[key] = _tile(material, facts, units)
    return _tiles[key]


def remember_look(material: bpy.types.Material, look: Look) -> None:
    """An imported material gives back its look and its very files, until it is changed."""
    material[_IMPORTED] = {
        "digest": material_facts(material).digest,
        "look": json.dumps(encode(look)),
    }


def _imported_tile(material: bpy.types.Material, facts: MaterialFacts) -> Tile | None:
    if not (kept := material.get(_IMPORTED)) or kept.get("digest") != facts.digest:
        return None
    look, images = kept["look"], [node.image for node in facts.textures]
    if not all(image.packed_file for image in images):
        return None
    colour_first = sorted(images, key=lambda image: image.colorspace_settings.is_data)
    return Tile(
        decode(Look, json.loads(look)), {}, files=[it.packed_file.data for it in colour_first]
    )


def _tile(material: bpy.types.Material, facts: MaterialFacts, units: float) -> Tile:
    with flat_tree(material) as tree:
        found = Translation(tree, ())
        told = {it: found.said[it] for it in (COLOUR, ROUGHNESS, NORMAL) if it in found.said}
        told |= _relief(found, told)
        channels = {name: it for name in told if (it := _values(name, told[name])) is not None}
        unsaid = tuple(it for it in (COLOUR, ROUGHNESS, NORMAL) if it not in told)
        colour, roughness = (
            channels[it].mean(axis=(0, 1)) if it in channels else estimate(found.surface[it])
            for it in (COLOUR, ROUGHNESS)
        )
    look = Look(
        color=linear_to_hex(list(colour)), roughness=round(min(1.0, float(roughness[0])), 3)
    )
    if not unsaid and all(len(it) == 1 for it in channels.values()):
        return Tile(look, {})
    key, plan = (
        digest(VERSION, facts.digest, units)[:32],
        material_plan(material, facts, frozenset()),
    )
    colours, normals = (Picture(url=f"ground/{it}-{key[:8]}.png") for it in ("color", "normal"))
    bake = TextureBake(
        key=key,
        label=material.name,
        part=0,
        material=material.session_uid,
        material_name=material.name,
        plan=replace(plan, baked_on="tile", channels=unsaid),
        stand=Stand(),
        frame=facts.frame,
        pixels_per_unit=0,
        largest=LARGEST,
        units_per_uv=units,
        least=_PROCEDURAL * (plan.baked_on == "mesh"),
    )
    look = replace(look, color_height=colours, normal_roughness=normals)
    return Tile(look, channels, bake if unsaid else None)


def _relief(found: Translation, told: dict[str, Said]) -> dict[str, Said]:
    """A displacement's image is the height, and beside a normal map it is nothing more."""
    bent, texture = found.surface[NORMAL], told[COLOUR].texture if COLOUR in told else None
    if isinstance(bent, Operation) and bent.kind == "bump":
        height, _, normal = bent.operands
        parts = {HEIGHT: said(ROUGHNESS, height, ())}
        parts |= {NORMAL: said(NORMAL, normal, ())} if normal != UNBENT else {}
        return {
            name: Said(texture=it.texture) if name == HEIGHT else it
            for name, it in parts.items()
            if it
        }
    if texture and texture.image.alpha_mode == "CHANNEL_PACKED":
        return {HEIGHT: Said(texture=replace(texture, part="Alpha"))}
    return {}


def _values(name: str, told: Said) -> Values | None:
    if not (texture := told.texture):
        is_flat = name in (NORMAL, HEIGHT)
        return None if is_flat else np.reshape(told.factor, (1, 1, 3)).astype(np.float32)
    values = values_of(texture.image, LARGEST)[..., _PARTS[texture.part]]
    values = laid_out(values, texture.layout.matrix, LARGEST)
    return (
        (values - 0.5) * told.factor[0] + 0.5
        if name == NORMAL
        else values * np.array(told.factor, np.float32)
    )


def _baked(baked: Baked, name: str, layout: Layout) -> Values:
    factor = np.array([[(0.5, 0.5, 1) if name == NORMAL else baked.factors[name]]], np.float32)
    kind, part = HOMES[name]
    if name not in baked.varying or (pixels := decode_png(baked.images[kind])) is None:
        return factor
    values = laid_out(pixels[..., _PARTS[part]] / np.float32(255), layout.matrix, LARGEST)
    return (
        values
        if name == NORMAL
        else factor * (srgb_to_linear(values) if name == COLOUR else values)
    )


@contextmanager
def _sample_mesh(bake: TextureBake) -> Iterator[bpy.types.Mesh]:
    if not (material := by_session_uid(bake.material, bpy.data.materials)):
        raise InputError(bake.label, "It has been deleted", "Try again")
    mesh = bpy.data.meshes.new(".Sample")
    try:
        mesh.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], (), [range(4)])
        mesh.materials.append(material)
        yield mesh
    finally:
        bpy.data.meshes.remove(mesh)
