"""What all steps of one bake share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from bake.geometry.mesh import Mesh
from bake.measure.error import Distance
from bake.native.meshopt import Meshoptimizer
from bake.source.attribute_weights import AttributeWeights
from bake.source.materials import Materials
from bake.source.model import SourceModel

from .with_meshopt import simplify

LOWEST_SHARE, HIGHEST_SHARE = 0.95, 1.03  # Of a target's count, to call it met.
_FEW = 1000  # Triangles.
_PICTURED_UP_TO = 120_000  # Triangles. More show nothing more in a small picture.


@dataclass(frozen=True)
class BakeContext:
    model: SourceModel
    attribute_weights: AttributeWeights
    materials: Materials
    library: Meshoptimizer
    thorough: bool  # The quality is "best".
    is_draft: bool = False  # The lods are only made to be measured, so corners may be cut.

    def miss(self, mesh: Mesh, target: float) -> float:
        """How far outside the allowed range its count is, as a share of the target."""
        share = self.model.drawn(mesh) / target
        return max(0, LOWEST_SHARE - share, share - HIGHEST_SHARE)

    def pixels(self, usual: int) -> int:
        """The side of a picture. The faults of a model of few triangles show in a smaller one."""
        return usual if self.model.drawn(self.model.source) > _FEW else 16 * (usual // 24)

    def stand_in(self, mesh: Mesh) -> Mesh:
        """The mesh, or one that looks the same and is quicker to draw many times."""
        if len(mesh.triangles) <= 1.5 * _PICTURED_UP_TO:
            return mesh
        return self._source_stand_in if mesh is self.model.source else self._simplified(mesh)

    @cached_property
    def _source_stand_in(self) -> Mesh:
        return self._simplified(self.model.source)

    def _simplified(self, mesh: Mesh) -> Mesh:
        target = _PICTURED_UP_TO * self.model.drawn(mesh) // len(mesh.triangles)
        return simplify(self.model, self.attribute_weights, self.library, mesh, target, 0.1)


@dataclass(frozen=True)
class Candidate:
    mesh: Mesh
    recipe: str
    measure: Callable[[Mesh], Distance] | None = None  # None for the source itself.

    @cached_property
    def distance(self) -> Distance:
        return self.measure(self.mesh) if self.measure else Distance()
