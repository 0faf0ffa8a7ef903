"""What the scatters of a level must reckon with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine_runtime.authoring.compiler import Landscape
from engine_runtime.collision.mesh_file import TriangleMesh
from engine_runtime.geometry.spatial_index import Extent
from engine_runtime.layers.weights import Layering
from engine_runtime.level.document import SceneDocument
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from .footprints import Footprints

_FOOT = 0.05  # The share of a model's height that counts as its root.


class PlantSize(NamedTuple):
    """Radii about the origin, and a height, at a scale of 1."""

    root: float = 0.2
    crown: float = 0.2
    height: float = 0.4

    @classmethod
    def of(cls, mesh: TriangleMesh | None) -> "PlantSize":
        if not mesh:
            return cls()
        x, y, z = mesh.positions.T
        radii, height = np.hypot(x, z), float(np.ptp(y))
        is_foot = y <= max(y.min(), 0) + _FOOT * height
        return cls(float(radii[is_foot].max()), float(radii.max()), height)

    @property
    def extent(self) -> float:
        return max(self.height, 2 * self.crown)


class Stand(NamedTuple):
    """Instances that a smaller scatter keeps off."""

    within: Callable[[Extent], tuple[Floats, Floats]]  # Positions and roots, of at least that box.
    widest: float  # Of those roots.
    spacing: float = 0.0


@dataclass(frozen=True, eq=False)
class Site:
    landscape: Landscape
    layering: Layering | None = None
    document: SceneDocument = field(default_factory=SceneDocument)
    props: Placements = field(default_factory=Placements.empty)
    meshes: Mapping[str, TriangleMesh] = field(default_factory=dict)  # What each model draws.
    stands: Sequence[Stand] = ()  # Those that no rule of ours has placed.
    footprints: Footprints = field(default_factory=dict)

    @cached_property
    def sources(self) -> list[str]:
        return list(map(source_id, self.props.ids))

    def triangles_of(self, source: str | None) -> Floats:
        """All that the object with this id draws, as (n, 3, 3) corners."""
        props, found = self.props, [np.empty((0, 3, 3))]
        for row in (row for row, own in enumerate(self.sources) if own == source):
            if mesh := self.meshes.get(props.models[row]):
                corners = np.inner(mesh.corners(), props.bases[row]) + props.positions[row]
                found.append(corners[:, ::-1] if np.linalg.det(props.bases[row]) < 0 else corners)
        return np.concatenate(found)


def fixed_stand(positions: Floats, roots: Floats) -> Stand:
    order = np.argsort(positions[:, 0], kind="stable")
    positions, roots = positions[order], roots[order]
    across = positions[:, 0].copy()

    def within(box: Extent) -> tuple[Floats, Floats]:
        rows = slice(*across.searchsorted(box[::2]))
        return positions[rows], roots[rows]

    return Stand(within, float(roots.max(initial=0)))
