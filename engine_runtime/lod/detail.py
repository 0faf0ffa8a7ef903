"""The level of detail that every instance shows, kept up to date as the camera moves."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.instances.scatter import scatter_paths
from engine_runtime.level import Level
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats, Point3

from .triangle_counts import CountedMesh, Node
from .variants import UNSEEN, Lods, VariantRule, distance_scales

CULLED = -1
BATCH_SIZE = 1024
_SCATTER_STEP = 0.5
# Culling may lag by this many metres. Batches differ, so as to fall due on different frames.
_CULL_LAG = (3.0, 6.0)


@dataclass(frozen=True)
class Look:
    """One lod of one model."""

    model: str
    lod: int
    url: str


@dataclass(eq=False)
class Batch:
    """Instances that stand near one another."""

    rows: NDArray[np.intp]  # Of the instances.
    positions: Floats  # (3, n)
    radii: Floats
    scales: Floats  # Of its rule's distances.
    rules: Lods
    first_looks: Lods
    lods: Lods
    looks: Lods  # What each instance shows, as an index of `Detail.looks`, or CULLED.


class Detail:
    """A batch is looked at again only once the camera has gone far enough to change it."""

    def __init__(self, level: Level, instances: Placements, draw_distance: float) -> None:
        """What movers carry is a batch of its own, the last."""
        self._level, self._draw_distance = level, draw_distance
        self.problems: list[Problem] = []
        self.looks: list[Look] = []
        self._rules: list[VariantRule] = []
        first_looks, rules = np.zeros((2, len(instances)), dtype=np.int32)
        radii = np.linalg.norm(instances.bases, axis=1).max(axis=1, initial=0)
        for name, rows in instances.rows_by_model().items():
            first_looks[rows], rules[rows] = len(self.looks), len(self._rules)
            radii[rows] *= _radius(level.models[name])
            self._add_model(name)
        self._inner = np.concatenate([[], *(rule.inner for rule in self._rules)])
        self._outer = np.concatenate([[], *(rule.outer for rule in self._rules)])

        scatters = {path.id for path in scatter_paths(level.document)}
        scattered = np.array([source_id(key) in scatters for key in instances.ids], dtype=bool)
        members = {member for mover in level.movers for member in mover.members}
        is_carried = np.array([key in members for key in instances.ids], dtype=bool)
        kinds = ~scattered & ~is_carried, scattered & ~is_carried
        parts = [it for kind in kinds for it in _split(instances.positions, np.flatnonzero(kind))]
        scales = distance_scales(level, instances)
        self.batches = [
            Batch(
                rows,
                np.ascontiguousarray(instances.positions[rows].T),
                radii[rows],
                scales[rows],
                rules[rows],
                first_looks[rows],
                np.full(len(rows), UNSEEN, dtype=np.int32),
                np.full(len(rows), CULLED, dtype=np.int32),
            )
            for rows in parts + [np.flatnonzero(is_carried)] * bool(is_carried.any())
        ]
        count = len(self.batches)
        self.counts = np.zeros((count, len(self.looks)), dtype=np.int32)  # Drawn, by look.
        self._is_scatter = np.array([scattered[batch.rows[0]] for batch in self.batches], bool)
        self._lag = np.interp(np.arange(count) * 0.618 % 1, (0, 1), _CULL_LAG)
        self._scatter_eye: Point3 = (math.inf,) * 3
        # For lods, then for culling: where each batch was last seen from, and how far it holds.
        self._seen_from, self._holds = np.zeros((2, count, 3)), np.full((2, count), -1.0)

    @property
    def draw_distance(self) -> float:
        return self._draw_distance

    @draw_distance.setter
    def draw_distance(self, distance: float) -> None:
        if distance != self._draw_distance:
            self._draw_distance, self._holds[1] = distance, -1.0

    def carry(self, positions: Floats) -> None:
        """Move the last batch."""
        self.batches[-1].positions, self._holds[:, -1] = positions.T, -1.0

    def update(self, eye: Point3) -> list[int]:
        """Give the batches whose `looks` have changed."""
        if math.dist(eye, self._scatter_eye) >= _SCATTER_STEP:
            self._scatter_eye = eye
        eyes = np.where(self._is_scatter[:, None], self._scatter_eye, eye)
        moved = np.linalg.norm(eyes - self._seen_from, axis=2)
        due = (moved >= self._holds) & ((moved > 0) | (self._holds < 0))
        return [
            index
            for index in np.flatnonzero(due.any(axis=0)).tolist()
            if self._update_batch(index, eyes[index], cull=due[1, index])
        ]

    def drawn(self, triangles: Callable[[str], int]) -> Iterator[Node]:
        """A mesh for each look, given the triangles of a url. Each batch with it is a draw."""
        instances, draws = self.counts.sum(axis=0).tolist(), (self.counts > 0).sum(axis=0).tolist()
        for index in np.flatnonzero(instances).tolist():
            look = self.looks[index]
            name = self._level.name_of(look.model)
            if self._level.models[look.model].variants:
                name = f"{name} LOD{look.lod}"
            corners = 3 * triangles(look.url)
            yield Node(name, CountedMesh(look.url, corners, instances[index], draws=draws[index]))

    def _add_model(self, name: str) -> None:
        model = self._level.models[name]
        try:
            rule, urls = VariantRule(model.variants), model.urls
        except InputError as error:
            rule, urls = VariantRule(None), (model.url,)
            self.problems.append(Problem.of(error, "warning", place=name))
        self._rules.append(rule)
        self.looks += [Look(name, lod, url) for lod, url in enumerate(urls)]

    def _update_batch(self, index: int, eye: Floats, *, cull: bool) -> bool:
        batch = self.batches[index]
        offsets = batch.positions - eye[:, None]
        distances = np.sqrt(np.einsum("ij,ij->j", offsets, offsets))
        margins = self._margins(batch, distances)
        switching = np.flatnonzero((margins <= 0) | (batch.lods == UNSEEN))
        if len(switching):
            for rule in set(batch.rules[switching].tolist()):
                rows = switching[batch.rules[switching] == rule]
                batch.lods[rows] = self._rules[rule].lods(
                    batch.lods[rows], distances[rows] / batch.scales[rows]
                )
            margins = self._margins(batch, distances)
        self._seen_from[0, index], self._holds[0, index] = eye, max(0, margins.min() - 1e-9)
        if cull:
            room = self._draw_distance + batch.radii - distances
            self._seen_from[1, index] = eye
            self._holds[1, index] = max(np.abs(room).min(), self._lag[index])
            shown = room >= 0
        elif len(switching):
            shown = batch.looks != CULLED
        else:
            return False
        looks = np.where(shown, batch.first_looks + batch.lods, np.int32(CULLED))
        if np.array_equal(looks, batch.looks):
            return False
        batch.looks = looks
        self.counts[index] = np.bincount(looks[shown], minlength=len(self.looks))
        return True

    def _margins(self, batch: Batch, distances: Floats) -> Floats:
        """How far each instance is from leaving its lod."""
        looks, own = batch.first_looks + batch.lods, distances / batch.scales
        return np.minimum(self._outer[looks] - own, own - self._inner[looks]) * batch.scales


def _radius(model: Model) -> float:
    """So that a large model is not culled while its near side is in range."""
    if model.dims is None:
        return 0.0
    matrix = model_matrix(model)
    corners = np.array(model.dims.corners) @ matrix[:3, :3] + matrix[:3, 3]
    return float(np.linalg.norm(np.abs(corners).max(axis=0)))


def _split(positions: Floats, rows: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """Halve along the longest side until each part is a batch."""
    if len(rows) > BATCH_SIZE:
        points = positions[rows]
        ordered = rows[np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")]
        for half in np.array_split(ordered, 2):
            yield from _split(positions, half)
    elif len(rows):
        yield rows
