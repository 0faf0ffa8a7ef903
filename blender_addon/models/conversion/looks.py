"""Chooses the placement that each model's materials are baked for, and says what is lost."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np

from blender_addon.models.files.texture_plan import Use, pixels_per_unit, uses_in
from blender_addon.models.materials.losses import mesh_faults, texture_faults
from blender_addon.models.materials.properties import PANEL, is_baked, level_materials_of
from blender_addon.models.properties import settings_of
from blender_addon.models.scene.shapes import Drawn, Shape
from blender_addon.models.scene.traversal import Traversal
from blender_addon.rendering.orders import Stand
from blender_addon.rendering.unwrapping import image_size
from engine_runtime.records import Floats

MOST_LOOKS = 8  # Of one mesh whose material differs from one placement to the next.
_BLURRED = 4  # How many times too small a texture is before that is worth a warning.

type _Faults = Iterator[tuple[str, str]]  # The cause and the cure of each.


class Looks:
    def __init__(self, traversal: Traversal) -> None:
        self._scene, self._facts_of = traversal.scene, traversal.meshes.material
        self._baked: dict[str, list[Use]] = {}  # By a shape's digest, as are the next two.
        self._placements: dict[str, list[tuple[bpy.types.Object, Floats]]] = {}
        self._shared: dict[str, Stand] = {}
        self._said: set[object] = set()

    def note(self, obj: bpy.types.Object, drawn: Drawn, matrix: Floats) -> None:
        """Call it for every prop before `standing`."""
        for pick, shape in enumerate(drawn.shapes):
            if self._baked_uses(shape):
                matrices = matrix @ drawn.matrices[drawn.picks == pick]
                self._placements.setdefault(shape.digest, []).append((obj, matrices))

    def standing(self, shape: Shape, obj: bpy.types.Object) -> Shape:
        """The shape, with the placement that it is baked for."""
        if not (placements := self._placements.get(shape.digest)):
            return shape
        if self._has_own_looks(shape):
            matrix = next(matrices[0] for other, matrices in placements if other == obj)
            name = obj.name if shape.named_by == obj else ""
            stand = self._stand(shape, obj, matrix)
            return shape.but(stand=replace(stand, name=name, index=obj.pass_index))
        if shape.digest not in self._shared:
            matrices = np.concatenate([matrices for _, matrices in placements])
            largest = matrices[np.abs(np.linalg.det(matrices)).round(4).argmax()]
            self._shared[shape.digest] = self._stand(shape, placements[0][0], largest)
        return shape.but(stand=self._shared[shape.digest])

    def faults(self, shape: Shape) -> _Faults:
        """Each that is a material's own is given once for the level."""
        for material in shape.materials:
            if material not in self._said:
                self._said.add(material)
                yield from sorted(set(texture_faults(material.name, self._facts_of(material))))
        for use in uses_in(shape, self._facts_of):
            for fault in (*self._losses(shape, use), *self._blurring(shape, use)):
                if fault not in self._said:
                    self._said.add(fault)
                    yield fault
        on_mesh = {use.material for use in self._baked_uses(shape) if use.plan.baked_on == "mesh"}
        for piece in dict.fromkeys(part.piece for part in shape.parts):
            slots = [None if it in on_mesh else it for it in piece.materials]
            yield from mesh_faults(piece.mesh, slots, self._facts_of)

    def _stand(self, shape: Shape, obj: bpy.types.Object, matrix: Floats) -> Stand:
        properties = {
            name: _property(name, obj, use.piece.obj, use.piece.obj.data)
            for use in self._baked_uses(shape)
            for name in use.plan.properties
        }
        flat = tuple(matrix.ravel().tolist())
        return Stand(flat, colour=obj.color[:], properties=tuple(properties.items()))

    def _baked_uses(self, shape: Shape) -> list[Use]:
        if shape.digest not in self._baked:
            uses = (it for it in uses_in(shape, self._facts_of) if it.plan.baked_on)
            self._baked[shape.digest] = [it for it in uses if is_baked(self._scene, it.material)]
        return self._baked[shape.digest]

    def _has_own_looks(self, shape: Shape) -> bool:
        placements = self._placements.get(shape.digest, [])
        if not 0 < len(placements) <= MOST_LOOKS:
            return False
        is_single = sum(len(it) for _, it in placements) == len({obj for obj, _ in placements})
        return is_single and any(use.plan.placed for use in self._baked_uses(shape))

    def _losses(self, shape: Shape, use: Use) -> _Faults:
        plan, material = use.plan, f'the material "{use.material.name}"'
        if plan.losses:
            cause = f"glTF will lose part of {material}: {', '.join(plan.losses)}"
            yield cause, "Do without that, or accept its nearest look"
        if plan.baked_on and not is_baked(self._scene, use.material):
            cause = f"Baking is off for {material}, so it loses the pattern of its"
            yield f"{cause} {', '.join(plan.channels)}", f"Turn it on, under {PANEL}"
            return
        if plan.unbakeable:
            cause = f"No texture can hold {', '.join(plan.unbakeable)}, which {material} uses"
            yield f"{cause}, so it is baked with a typical value", "Do without it, or accept that"
        if plan.placed and (use.copies > 1 or not self._has_own_looks(shape)):
            cause = f"All its copies get one look, though {material} varies with"
            cure = f"Use Object or UV coordinates, or place it as {MOST_LOOKS} objects at most"
            yield f"{cause} {', '.join(plan.placed)}", cure

    def _blurring(self, shape: Shape, use: Use) -> _Faults:
        if use.plan.baked_on != "mesh" or not is_baked(self._scene, use.material):
            return
        pixels = pixels_per_unit(self._scene, settings_of(self._scene, shape.block).density)
        wanted = image_size(use.area(shape.stand), pixels)
        if wanted >= _BLURRED * (largest := int(level_materials_of(self._scene).largest)):
            cause = f'"{use.material.name}" needs {wanted} px on "{shape.named_by.name}"'
            cure = f"Split the mesh, raise Largest or lower its Pixels per Metre, under {PANEL}"
            yield f"{cause} and is baked at {largest}, so it is blurred", cure


def _property(name: str, *owners: bpy.types.ID) -> tuple[float, ...]:
    """As an Attribute node gives it: a custom property or one of Blender's, or else zero."""
    for owner in owners:
        with suppress(ValueError, TypeError):
            parts = np.array(owner[name] if name in owner else owner.path_resolve(name), float)
            given = parts.ravel().tolist()[:4] * (3 if parts.size == 1 else 1)
            return (*given, *(0.0, 0.0, 0.0, 1.0)[len(given) :])
    return (0.0,) * 4
