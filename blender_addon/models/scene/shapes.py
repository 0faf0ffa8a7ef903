"""Evaluated geometry on its way to becoming models. Blender's axes and units throughout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from bake.geometry.arrays import extent
from blender_addon.core.columns import column
from blender_addon.rendering.orders import Stand
from engine_runtime.records import Floats

from .digests import digest

IDENTITY = np.eye(4)
_FIRST, _IN_PLACE = np.zeros(1, np.intp), IDENTITY[None]


@dataclass(frozen=True, eq=False)
class Piece:
    """One evaluated mesh with its materials. `mesh` lasts only as long as the Traversal."""

    digest: str
    mesh: bpy.types.Mesh
    materials: tuple[bpy.types.Material | None, ...]
    positions: NDArray[np.float32]
    obj: bpy.types.Object  # The one that is placed, also among linked duplicates.

    def weights(self, group_name: str) -> NDArray[np.float32] | None:
        """Of a vertex group, or of a point attribute such as Geometry Nodes store."""
        layer = self.mesh.attributes.get(group_name)
        if layer and (layer.domain, layer.data_type) == ("POINT", "FLOAT"):
            return column(layer.data, "value").ravel()
        if (index := self.obj.vertex_groups.find(group_name)) < 0:
            return None
        weights = (
            next((entry.weight for entry in vertex.groups if entry.group == index), 0)
            for vertex in self.mesh.vertices
        )
        return np.fromiter(weights, np.float32)


class PlacedPiece(NamedTuple):
    piece: Piece
    matrix: Floats = IDENTITY


class ShapeSource(NamedTuple):
    """Says how to find a shape again. It holds no reference, so undo cannot spoil it."""

    session_uid: int  # Of an object or a collection.
    pose: tuple[float, ...] | None = None  # Of it as a whole. None for one of the shapes it draws.


def _with[T](original: T, changes: dict[str, Any]) -> T:
    """As `replace`, but several times quicker, since it is done for every object."""
    other = object.__new__(type(original))
    object.__setattr__(other, "__dict__", vars(original) | changes)
    return other


def _measured_once[T](measure: Callable[["Shape"], T]) -> Callable[["Shape"], T]:
    @wraps(measure)
    def remembered(shape: "Shape") -> T:
        if measure not in shape.measures:
            shape.measures[measure] = measure(shape)
        return shape.measures[measure]

    return remembered


@dataclass(frozen=True, eq=False)
class Shape:
    """The geometry of one model."""

    parts: tuple[PlacedPiece, ...]
    block: bpy.types.ID  # Holds its settings.
    named_by: bpy.types.ID  # The object or collection that a message should name.
    source: ShapeSource
    pose: Floats = field(default_factory=IDENTITY.copy)  # From the block's space; in the parts.
    is_collision_only: bool = False  # It is never drawn.
    collision_parts: tuple[PlacedPiece, ...] = ()  # Of a model of several parts. Not in its digest.
    is_recovered: bool = False  # Release 1 left it out.
    stand: Stand = Stand()  # noqa: RUF009  The placement that its materials are baked for.
    measures: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def but(self, **changes: Any) -> "Shape":
        """For changes that leave the geometry alone: the two share what has been measured."""
        return _with(self, changes)

    def of_duplicate(self, obj: bpy.types.Object) -> "Shape":
        """The same mesh, as another object places it."""
        ((piece, at),) = self.parts
        parts = (PlacedPiece(_with(piece, {"obj": obj}), at),)
        return _with(
            self, {"parts": parts, "named_by": obj, "source": ShapeSource(obj.session_uid)}
        )

    @property
    @_measured_once
    def digest(self) -> str:
        return digest(*[(piece.digest, tidy_array(at, 5).tolist()) for piece, at in self.parts])

    @property
    @_measured_once
    def bounds(self) -> tuple[Floats, Floats]:
        placed = (piece.positions @ at[:3, :3].T + at[:3, 3] for piece, at in self.parts)
        return extent(np.array([corner for points in placed for corner in extent(points)]))

    @property
    @_measured_once
    def triangles(self) -> int:
        return sum(len(piece.mesh.loops) - 2 * len(piece.mesh.polygons) for piece, _ in self.parts)

    @property
    @_measured_once
    def area(self) -> float:
        return sum(
            float(column(piece.mesh.polygons, "area").sum() * abs(np.linalg.det(at)) ** (2 / 3))
            for piece, at in self.parts
        )

    @property
    def materials(self) -> list[bpy.types.Material]:
        found = (material for piece, _ in self.parts for material in piece.materials if material)
        return list(dict.fromkeys(found))


@dataclass(frozen=True, eq=False)
class Drawn:
    """What something draws, in its own space: `shapes[picks[n]]` stands at `matrices[n]`."""

    shapes: tuple[Shape, ...] = ()
    picks: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    matrices: Floats = field(default_factory=lambda: np.empty((0, 4, 4)))
    starts_with_own: bool = False  # The first is the object's own mesh, not an instance.

    @classmethod
    def own(cls, shape: Shape) -> "Drawn":
        return cls((shape,), _FIRST, _IN_PLACE, starts_with_own=True)

    @classmethod
    def joined(cls, several: Sequence["Drawn"]) -> "Drawn":
        several = [drawn for drawn in several if len(drawn)]
        if len(several) < 2:
            return several[0] if several else cls()
        starts = np.cumsum([0, *(len(drawn.shapes) for drawn in several[:-1])])
        return cls(
            tuple(shape for drawn in several for shape in drawn.shapes),
            np.concatenate([drawn.picks + at for drawn, at in zip(several, starts, strict=True)]),
            np.concatenate([drawn.matrices for drawn in several]),
            several[0].starts_with_own,
        )

    def __len__(self) -> int:
        return len(self.picks)

    @property
    def mesh_count(self) -> int:
        sizes = [len(shape.parts) + len(shape.collision_parts) for shape in self.shapes]
        return int(np.take(sizes, self.picks).sum())

    def rows(self, chosen: NDArray[np.intp]) -> "Drawn":
        used, picks = np.unique(self.picks[chosen], return_inverse=True)
        return Drawn(tuple(self.shapes[pick] for pick in used), picks, self.matrices[chosen])

    def marked(self, **flags: bool) -> "Drawn":
        return replace(self, shapes=tuple(shape.but(**flags) for shape in self.shapes))

    def at(self, matrices: Floats) -> "Drawn":
        """One copy for each of (n, 4, 4) matrices."""
        placed = matrices
        if self.matrices is not _IN_PLACE:
            placed = (matrices[:, None] @ self.matrices).reshape(-1, 4, 4)
        return Drawn(self.shapes, np.tile(self.picks, len(matrices)), placed)


def tidy_array(values: Floats, decimals: int) -> Floats:
    """Short numbers that survive being stored in Blender's 32-bit floats and read again."""
    return np.round(values.astype(np.float32).astype(np.float64), decimals) + 0.0
