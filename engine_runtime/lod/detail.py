"""The level of detail that every instance shows, kept up to date as the camera moves."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.instances.instances import scatter_ids
from engine_runtime.instances.tiled import TiledInstances, TileOfSet, scales_of
from engine_runtime.level import Level
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats, Point3

from .near_tiles import NearTiles
from .thinning import placement_reaches, thinned
from .triangle_counts import CountedMesh, Node
from .variants import UNSEEN, Lods, VariantRule, distance_scales

CULLED = -1
BATCH_SIZE = 1024
_SCATTER_STEP = 0.5
# Culling may lag by this many metres. Batches differ, so as to fall due on different frames.
_CULL_LAG = (3.0, 6.0)
# In a tile, or among this many, some instance is always switching. There lods lag by half of that.
_CROWD, _LOD_LAG = 30_000, 0.5
_FAR = 150.0  # Beyond this, their lags grow with the distance.


@dataclass(frozen=True)
class Look:
    """One lod of one model."""

    model: str
    lod: int
    url: str


@dataclass(eq=False)
class Batch:
    """Instances that stand near one another."""

    rows: NDArray[np.intp]  # Of the instances, or of its tile.
    positions: Floats  # (3, n)
    bases: Floats
    radii: Floats
    reaches: Floats  # How far each is drawn, whatever the quality.
    scales: Floats  # Of its rule's distances.
    rules: Lods
    first_looks: Lods
    lods: Lods
    looks: Lods  # What each instance shows, as an index of `Detail.looks`, or CULLED.
    tile: TileOfSet | None = None


class Detail:
    """A batch is looked at again only once the camera has gone far enough to change it."""

    def __init__(
        self,
        level: Level,
        instances: Placements,
        draw_distance: float,
        tiled: TiledInstances | None = None,
    ) -> None:
        """What movers carry is a batch of its own, the last. The first are lent to near tiles."""
        self._level, self._draw_distance, self._tiled = level, draw_distance, tiled
        self.problems: list[Problem] = []
        self.looks: list[Look] = []
        self._rules: list[VariantRule] = []
        self._numbers: dict[str, int] = {}  # Of each model's rule.
        tiled_models = (it.model for own in (tiled.sets if tiled else ()) for it in own.species)
        for name in dict.fromkeys((*instances.models, *tiled_models)):
            if name in level.models:
                self._add_model(name)
        self._inner = np.concatenate([[], *(rule.inner for rule in self._rules)])
        self._outer = np.concatenate([[], *(rule.outer for rule in self._rules)])
        self._first_looks = np.flatnonzero([not it.lod for it in self.looks]).astype(np.int32)
        self._radii = np.array([_radius(level.models[name]) for name in self._numbers])

        self._near = NearTiles(tiled.tiles if tiled else [], level, _radius)
        nothing = np.empty(0, np.intp)
        empty = self._batch(nothing, nothing, np.empty((0, 3)), np.empty((0, 3, 3)), np.empty(0))
        self.batches, is_scatter = [empty] * self._near.slots, [False] * self._near.slots
        rules = np.array([self._numbers[name] for name in instances.models], np.intp)
        reaches = placement_reaches(level, instances)
        for rows, scattered in _parts(level, instances):
            placing = instances.positions[rows], instances.bases[rows]
            self.batches.append(self._batch(rows, rules[rows], *placing, reaches[rows]))
            is_scatter.append(scattered)
        count = len(self.batches)
        self.counts = np.zeros((count, len(self.looks)), dtype=np.int32)  # Drawn, by look.
        self._is_scatter = np.array(is_scatter, bool)
        self._lag = np.interp(np.arange(count) * 0.618 % 1, (0, 1), _CULL_LAG)
        self._is_crowd = len(instances) > _CROWD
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

    @property
    def likely_batches(self) -> list[int]:
        """Those that should suffice at the present draw distance."""
        slots = self._near.slots
        needed = min(self._near.most_at_once(self._draw_distance), slots)
        return [*range(needed), *range(slots, len(self.batches))]

    def carry(self, positions: Floats) -> None:
        """Move the last batch."""
        self.batches[-1].positions, self._holds[:, -1] = positions.T, -1.0

    def take_in(self, eye: Point3, most: float = math.inf) -> list[int]:
        """Read at most so many tiles that have come near, and give the batches that hold them."""
        filled = []
        for slot, tile in self._near.arrivals(eye, self._draw_distance, most):
            assert self._tiled
            content, species = self._tiled.read(tile), tile.owner.species
            rules = np.array([self._numbers.get(it.model, -1) for it in species])[content.species]
            distances = np.array([it.draw_distance or math.inf for it in species])
            reaches = thinned(distances[content.species], content.ranks)
            rows = np.flatnonzero(rules >= 0)
            placing = (it.take(rows, axis=0) for it in (content.positions, content.bases, reaches))
            self.batches[slot] = self._batch(rows, rules[rows], *placing)
            self.batches[slot].tile, self.counts[slot], self._holds[:, slot] = tile, 0, -1.0
            filled.append(slot)
        return filled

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

    def _batch(
        self,
        rows: NDArray[np.intp],
        rules: NDArray[np.intp],
        positions: Floats,
        bases: Floats,
        reaches: Floats,
    ) -> Batch:
        sizes = scales_of(bases)
        return Batch(
            rows,
            np.ascontiguousarray(positions.T),
            bases,
            sizes * self._radii[rules],
            reaches,
            distance_scales(self._level, bases, sizes),
            rules.astype(np.int32),
            self._first_looks[rules],
            np.full(len(rows), UNSEEN, dtype=np.int32),
            np.full(len(rows), CULLED, dtype=np.int32),
        )

    def _add_model(self, name: str) -> None:
        model, self._numbers[name] = self._level.models[name], len(self._rules)
        try:
            rule, urls = VariantRule(model.variants), model.urls
        except InputError as error:
            rule, urls = VariantRule(None), (model.url,)
            self.problems.append(Problem.of(error, "warning", place=name))
        self._rules.append(rule)
        self.looks += [Look(name, lod, url) for lod, url in enumerate(urls)]

    def _update_batch(self, index: int, eye: Floats, *, cull: bool) -> bool:
        batch = self.batches[index]
        if not len(batch.rows):
            self._holds[:, index] = math.inf
            return False
        offsets = batch.positions - eye[:, None]
        distances = np.sqrt(np.einsum("ij,ij->j", offsets, offsets))
        margins = self._margins(batch, distances)
        switching = np.flatnonzero((margins <= 0) | (batch.lods == UNSEEN))
        if len(switching):
            for rule in np.flatnonzero(np.bincount(batch.rules[switching])).tolist():
                rows = switching[batch.rules[switching] == rule]
                batch.lods[rows] = self._rules[rule].lods(
                    batch.lods[rows], distances[rows] / batch.scales[rows]
                )
            margins = self._margins(batch, distances)
        lag, lod_lag = self._lag[index], 0.0
        if batch.tile or self._is_crowd:
            lag *= max(1, distances.min() / _FAR)
            lod_lag = lag * _LOD_LAG
        self._seen_from[0, index], self._holds[0, index] = eye, max(lod_lag, margins.min() - 1e-9)
        if cull:
            room = np.minimum(self._draw_distance + batch.radii, batch.reaches) - distances
            self._seen_from[1, index] = eye
            self._holds[1, index] = max(np.abs(room).min(), lag)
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


def _parts(level: Level, instances: Placements) -> Iterator[tuple[NDArray[np.intp], bool]]:
    """The rows of each batch, and whether they are a scatter's."""
    scatters = scatter_ids(level)
    members = {member for mover in level.movers for member in mover.members}
    is_scattered, is_carried = np.zeros((2, len(instances)), bool)
    if scatters:
        is_scattered[:] = [source_id(key) in scatters for key in instances.ids]
    if members:
        is_carried[:] = [key in members for key in instances.ids]
    for kind in (False, True):
        rows = np.flatnonzero((is_scattered == kind) & ~is_carried)
        yield from ((part, kind) for part in _split(instances.positions, rows))
    if is_carried.any():
        yield np.flatnonzero(is_carried), False


def _split(positions: Floats, rows: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """Halve along the longest side until each part is a batch."""
    if len(rows) > BATCH_SIZE:
        points = positions[rows]
        ordered = rows[np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")]
        for half in np.array_split(ordered, 2):
            yield from _split(positions, half)
    elif len(rows):
        yield rows
