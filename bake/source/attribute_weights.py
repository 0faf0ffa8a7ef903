"""What a simplifier should keep besides shape: how much each attribute matters at each vertex."""

from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array, components, equal_rows, length, sum_by
from bake.gltf.scene import influences

from .model import SourceModel

_MOTION_COLUMNS = 3
_LEVER = 0.1  # How far a joint's turn may move its vertices, as a share of the model's size.


class AttributeWeights:
    """Everything here is indexed by source vertex."""

    def __init__(self, model: SourceModel) -> None:
        self._model = model
        self.uv_columns = [at for name, at in model.columns.items() if name.startswith("TEXCOORD")]

    @cached_property
    def seam_keys(self) -> Array:
        """Equal for vertices that differ at most in normal and colour."""
        model = self._model
        uvs = [model.source.shading[:, at] for at in self.uv_columns]
        return equal_rows([model.points, model.part_of, *uvs])[1]

    @cached_property
    def charts(self) -> Array:
        """A number for each piece of surface over which UVs run on without a jump."""
        keys = self.seam_keys
        return components(keys[self._model.source.triangles], keys.max() + 1)[keys]

    @cached_property
    def pieces(self) -> Array:
        """A number for each connected piece of a part."""
        points = equal_rows([self._model.points, self._model.part_of])[1]
        return components(points[self._model.source.triangles], points.max() + 1)[points]

    @cached_property
    def sheets(self) -> Array:
        """Equal for vertices that move together. Others may part where they now touch."""
        numbers = [part.mesh + 1 if part.deforms else 0 for part in self._model.parts]
        coarse = np.round(self.motion * (1000 / self._model.size))
        return equal_rows([np.array(numbers)[self._model.part_of], coarse])[1]

    @cached_property
    def uv_range(self) -> tuple[Array, Array]:
        """The lowest and highest shading values of each vertex's chart."""
        order = np.argsort(self.charts, kind="stable")
        starts = np.flatnonzero(np.diff(self.charts[order], prepend=-1))
        values = self._model.source.shading[order]
        low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        return low[self.charts], high[self.charts]

    def keep_on_charts(self, shading: Array, origin: Array) -> None:
        """Stop UVs from straying into a neighbour in the atlas or palette."""
        for at in self.uv_columns:
            low, high = (limit[origin, at] for limit in self.uv_range)
            shading[:, at] = shading[:, at].clip(low, high)

    def metres_per_uv(self, at: slice) -> Array:
        """The size of a unit of this UV set on each vertex's chart, at most the model's size."""
        source = self._model.source
        a, b = source.triangles[:, :2].ravel(), source.triangles[:, 1:].ravel()
        sides = [
            length(values[a] - values[b]) for values in (source.positions, source.shading[:, at])
        ]
        metres, units = sum_by(self.charts[a], np.stack(sides, axis=1), self.charts.max() + 1).T
        return np.minimum(metres / np.maximum(units, 1e-20), 2 * self._model.size)[self.charts]

    @cached_property
    def motion(self) -> Array:
        """How vertices move, in metres, under a made-up pose of all joints and morph targets.

        Where this is not linear across a triangle, the triangle will bend wrongly in a clip.
        """
        model, document = self._model, self._model.document
        if not any(part.deforms for part in model.parts):
            return np.zeros((len(model.part_of), 0), np.float32)
        motion = np.zeros((len(model.part_of), _MOTION_COLUMNS), np.float32)
        random = np.random.default_rng(0)
        shifts = joint_shifts(random, 2**16, model.size)
        turns = np.linalg.qr(random.normal(size=(64, 3, 3)))[0]
        for number, part in enumerate(model.parts):
            vertices = model.vertices_of(number)
            rows = model.row_of[vertices]
            for joints, weights in influences(document, part.primitive):
                moves = shifts[joints[rows].astype(np.intp) % len(shifts)]
                motion[vertices] += weights[rows, None] * moves
            for index, target in enumerate(part.primitive.get("targets", ())):
                if "POSITION" in target:
                    moves = model.gather(target["POSITION"], vertices) @ part.matrix[:3, :3].T
                    motion[vertices] += moves @ turns[index % len(turns)]
        return motion


def joint_shifts(random: np.random.Generator, count: int, size: float) -> Array:
    """A made-up pose: how far each joint moves its vertices, in a model of that size."""
    return random.normal(size=(count, _MOTION_COLUMNS)) * (_LEVER * size / np.sqrt(3))
