"""The triangles of a rebuilt body, before it has a texture."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from bake.geometry.arrays import Array, equal_rows
from bake.geometry.mesh import Mesh, merge


@dataclass(frozen=True)
class Card:
    """A plane with a flat picture of some of the source."""

    corners: Array  # (3 or 4, 3), anticlockwise.
    pictured: Array  # Triangles of the subject.

    @property
    def mesh(self) -> Mesh:
        count = len(self.corners)
        fan = np.array([(0, k, k + 1) for k in range(1, count - 1)])
        return bare(self.corners, fan, np.zeros(count, np.int32))


@dataclass(frozen=True)
class Shape:
    name: str
    mesh: Mesh  # The cards' triangles come last.
    cards: Sequence[Card] = field(default_factory=tuple)
    two_sided: bool = True

    @classmethod
    def of_cards(cls, name: str, cards: Sequence[Card], solid: Mesh | None = None) -> Self:
        return cls(name, merge([*filter(None, [solid]), *(it.mesh for it in cards)]), cards)

    @property
    def card_of(self) -> Array:
        """For each triangle, or -1."""
        own = np.repeat(np.arange(len(self.cards)), [len(it.corners) - 2 for it in self.cards] or 0)
        return np.append(np.full(len(self.mesh.triangles) - len(own), -1), own)

    def but(self, **changes: Array) -> Self:
        """With other arrays in its mesh."""
        return replace(self, mesh=replace(self.mesh, **changes))


def bare(positions: Array, triangles: Array, anchors: Array) -> Mesh:
    nothing = np.zeros((len(positions), 0), np.float32)
    return Mesh(triangles.astype(np.int32), positions.astype(np.float32), nothing, anchors, anchors)


def welded(mesh: Mesh, sheets: Array, grain: float) -> Mesh:
    """With one vertex at each position of each sheet, and no attributes."""
    first, point = equal_rows([np.round(mesh.positions / grain), sheets[mesh.anchor]])
    triangles = point[mesh.triangles]
    is_proper = (triangles != triangles[:, [1, 2, 0]]).all(axis=1)
    result = bare(mesh.positions[first], triangles, mesh.anchor[first])
    return result.with_triangles(result.triangles[is_proper]) if is_proper.any() else result
