"""What a model collides by: its own setting, or else what its names and rigid bodies say."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import bpy

from blender_addon.models.properties import MESH_MODES, model_block, settings_of
from blender_addon.models.scene.collision_names import convention_of
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.shapes import IDENTITY, Piece, PlacedPiece, Shape, tidy_array
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.records import Floats

from .colliders import NamedColliders

CUSTOM = "CUSTOM"  # The mode of a model that collides by something other than its own surfaces.
_FORMS = {"CONVEX_HULL": "CONVEX", "BOUNDS": "BOX"}


class Solid(NamedTuple):
    form: str  # One of `MESH_MODES`, or a rigid body's primitive such as "CAPSULE".
    parts: tuple[PlacedPiece, ...]
    reason: str = ""  # The convention that asks for it, in words.


@dataclass(frozen=True, eq=False)
class SolidRecipe:
    mode: str
    solids: tuple[Solid, ...] = ()

    @property
    def is_convex(self) -> bool:
        return all(solid.form not in ("AUTO", "MESH") for solid in self.solids)

    @cached_property
    def digest(self) -> str:
        return digest(*[(form, [_content(it) for it in parts]) for form, parts, _ in self.solids])


def _content(part: PlacedPiece) -> object:
    piece, at = part
    return piece.digest, (IDENTITY if at is IDENTITY else tidy_array(at, 4)).tolist()


class Recipes:
    """For one pass over a scene that collides by meshes."""

    def __init__(self, traversal: Traversal) -> None:
        self._traversal = traversal
        self.named = NamedColliders(traversal.scene)

    def of(self, shape: Shape) -> SolidRecipe:
        mode = settings_of(self._traversal.scene, shape.block).collision
        if shape.is_collision_only:
            return SolidRecipe("MESH", tuple(self._collider(*part) for part in shape.parts))
        if mode != "AUTO":
            return SolidRecipe(mode, (Solid(mode, shape.parts),) if mode in MESH_MODES else ())
        if solids := self._of_whole(shape):
            return SolidRecipe(CUSTOM, solids)
        found: list[Solid] = []
        plain = []
        for part in shape.parts:
            if (asked := self._asked_for(part)) is None:
                plain.append(part)
            found += asked or ()
        found += [Solid("AUTO", tuple(plain))] * bool(plain)
        loose = (it for it in shape.collision_parts if it.piece.obj not in self.named.owners)
        found += [self._collider(*part) for part in loose]
        is_itself = len(found) == 1 and _same(found[0].parts, shape.parts)
        mode = found[0].form if is_itself and found[0].form in MESH_MODES else CUSTOM
        return SolidRecipe(mode, tuple(found))

    def variation(self, shape: Shape) -> object:
        """Cheap, and equal for linked duplicates whose recipes are sure to be equal."""
        obj = shape.named_by
        is_object = isinstance(obj, bpy.types.Object)
        return is_object and (_own_form(obj), *self.named.of(shape.block, obj))

    def _of_whole(self, shape: Shape) -> tuple[Solid, ...]:
        """Colliders that name a collection, an instance of it, or an empty with children."""
        if shape.block.id_type not in ("COLLECTION", "OBJECT") or shape.source.pose is None:
            return ()
        inside = [
            self._collider(*part)
            for part in shape.collision_parts
            if (it := convention_of(part.piece.obj)) and shape.block.name in it.names
            if part.piece.obj not in self.named.owners
            or model_block(self.named.owners[part.piece.obj]) == shape.block
        ]
        return tuple(inside or self._named(shape.block, shape.named_by, shape.pose))

    def _asked_for(self, part: PlacedPiece) -> list[Solid] | None:
        """None leaves the part to Automatic."""
        obj = part.piece.obj
        asked = _own_form(obj)
        if not (asked or self.named.of(obj.data, obj)):
            return None
        drawn = self._traversal.drawn(obj)
        own = drawn.shapes[drawn.picks[0]].parts[0].piece if drawn.starts_with_own else None
        if not own or own.digest != part.piece.digest:  # It is one of the object's instances.
            return None
        if solids := list(self._named(obj.data, obj, part.matrix)):
            return solids
        if asked and asked[0] == "COMPOUND":  # Its children's shapes are all there is to it.
            return [] if any(child.rigid_body for child in obj.children) else None
        return [Solid(asked[0], (part,), asked[1])] if asked else None

    def _named(self, block: bpy.types.ID, obj: bpy.types.ID, at: Floats) -> Iterator[Solid]:
        for collider in self.named.of(block, obj):
            drawn = self._traversal.drawn(collider)
            matrices = at @ self.named.matrix(collider) @ drawn.matrices
            for pick, matrix in zip(drawn.picks, matrices, strict=True):
                for piece, inner in drawn.shapes[pick].parts:
                    yield self._collider(piece, matrix @ inner)

    def _collider(self, piece: Piece, at: Floats) -> Solid:
        obj = piece.obj
        form = settings_of(self._traversal.scene, model_block(obj)).collision
        if form in ("AUTO", "BOXES"):
            form = convention.form if (convention := convention_of(obj)) else "MESH"
        return Solid(_FORMS.get(form, form), (PlacedPiece(piece, at),), f"By {obj.name}")


def _own_form(obj: bpy.types.Object) -> tuple[str, str] | None:
    """With the reason."""
    if convention := convention_of(obj):
        return convention.form, f'By "{convention.mark}" in its name'
    if body := obj.rigid_body:
        shape = body.collision_shape
        return _FORMS.get(shape, shape), f"By its rigid body: {shape.replace('_', ' ').title()}"
    return None


def _same(first: tuple[PlacedPiece, ...], second: tuple[PlacedPiece, ...]) -> bool:
    return list(map(id, first)) == list(map(id, second))
