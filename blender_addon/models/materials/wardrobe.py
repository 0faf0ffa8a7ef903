"""Copies of materials that are wired as glTF is, with their baked images, for one export."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from blender_addon.core.columns import column, set_column
from blender_addon.models.images.tiles import face_slots
from blender_addon.models.scene.digests import material_facts
from blender_addon.rendering.orders import ALPHA, HOMES, NORMAL, Baked
from blender_addon.rendering.unwrapping import corners_of, rendered_uvs
from engine_runtime.files import digest_of

from .rewiring import rewire
from .sayable import Layout, Said, Texture
from .translation import MaterialPlan, Translation, flat_tree, material_plan, paints_of

type Slots = Sequence[bpy.types.Material | None]

_BAKED_UVS = "Baked"


def faces_with(
    mesh: bpy.types.Mesh, slots: Slots, material: bpy.types.Material
) -> np.typing.NDArray[np.bool_]:
    return np.array([it == material for it in slots])[face_slots(mesh, len(slots))]


class Wardrobe(ExitStack):
    """Closing removes what it made."""

    def __init__(self, frame: int) -> None:
        super().__init__()
        self.names: dict[str, str] = {}  # The designer's name for each copy.
        self.frame = frame
        self._made: list[bpy.types.ID] = []
        self._copies: dict[object, bpy.types.Material] = {}
        self._images: dict[bytes, bpy.types.Image] = {}
        self.callback(bpy.data.batch_remove, self._made)

    def dressed(self, mesh: bpy.types.Mesh, slots: Slots, bakes: Mapping[int, Baked]) -> Slots:
        """Changes the UVs of the mesh. `bakes` are by each material's session_uid.

        A material that needs a bake and has none gets its nearest look.
        """
        worn, paints = {}, paints_of(mesh)
        for material in dict.fromkeys(filter(None, slots)):
            plan = material_plan(material, material_facts(material, self.frame), paints)
            if plan.is_plain:
                continue
            baked, layout = bakes.get(material.session_uid), plan.tile
            if baked and baked.uvs is not None:
                layout = _store_uvs(mesh, faces_with(mesh, slots, material), baked.uvs, plan)
            key = material, paints, layout, baked and baked.to_bytes()
            if key not in self._copies:
                self._copies[key] = self._copy(material, paints, baked, layout, plan)
            worn[material] = self._copies[key]
        return [worn.get(it, it) for it in slots]

    def _copy(
        self,
        material: bpy.types.Material,
        paints: frozenset[str],
        baked: Baked | None,
        layout: Layout,
        plan: MaterialPlan,
    ) -> bpy.types.Material:
        copy = material.copy()
        self._made.append(copy)
        self.names[copy.name] = material.name
        copy.node_tree.animation_data_clear()
        with flat_tree(material) as tree:
            found = Translation(tree, paints)
            channels = found.said | {
                name: self._said(name, baked, layout, plan) if baked else found.nearest(name)
                for name in found.unsaid
            }
            rewire(copy, found.surface, channels)
        return copy

    def _said(self, channel: str, baked: Baked, layout: Layout, plan: MaterialPlan) -> Said:
        if channel not in baked.varying:
            return Said() if channel == NORMAL else Said(baked.factors[channel])
        kind, part = HOMES[channel]
        texture = Texture(self._image(kind, baked.images[kind]), part, layout)
        if plan.baked_on == "mesh":
            texture = replace(texture, extension="EXTEND")
        elif plan.is_pixelated:
            texture = replace(texture, interpolation="Closest")
        cutoff = 0.5 if channel == ALPHA and baked.is_cut_out else None
        return Said(baked.factors[channel], texture, cutoff=cutoff)

    def _image(self, kind: str, content: bytes) -> bpy.types.Image:
        if content not in self._images:
            folder = self.enter_context(tempfile.TemporaryDirectory(prefix="fieldwalk-"))
            (path := Path(folder) / f"{kind}-{digest_of(content)[:12]}.png").write_bytes(content)
            image = self._images[content] = bpy.data.images.load(str(path))
            self._made.append(image)
            image.colorspace_settings.is_data = kind in ("finish", "normal")
            image.alpha_mode = "CHANNEL_PACKED"
        return self._images[content]


def _store_uvs(
    mesh: bpy.types.Mesh,
    faces: np.typing.NDArray[np.bool_],
    uvs: np.typing.ArrayLike,
    plan: MaterialPlan,
) -> Layout:
    """In the map that is rendered if they can be, since some engines read no other."""
    layer = mesh.uv_layers.get(_BAKED_UVS) if plan.keeps_uvs else rendered_uvs(mesh)
    layer = layer or mesh.uv_layers.new(name=_BAKED_UVS, do_init=False)
    stored = column(layer.uv, "vector", 2)
    stored[corners_of(mesh, faces)] = uvs
    set_column(layer.uv, "vector", stored)
    return Layout(layer.name if plan.keeps_uvs else "")
