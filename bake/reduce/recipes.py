"""Ways to reach a triangle count, and the choice between them by measurement."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.closest import TriangleTree
from bake.geometry.mesh import Mesh
from bake.geometry.views import Views
from bake.measure.error import Gauge
from bake.measure.likeness import Likeness
from bake.measure.photos import Photos

from .collapse import Collapser, Costs
from .context import BakeContext, Candidate
from .mending.caps import Caps
from .mending.mender import Mender
from .mending.sights import Sights
from .refit import Refitter
from .with_meshopt import shape_is_enough, simplify

_COLLAPSE_UP_TO = 150_000  # Triangles. Beyond this, our own collapse is only a last resort.
_REFIT_UP_TO = 120_000
_CHAIN_FROM = 50_000  # Larger meshes make each lod from the one before.
_UNSEEN = 0.003  # Of the model's size. A lod that strays no further has nothing to mend.
_FOLDS_SHOW = 1000  # Triangles. With fewer, one that has turned over in its plane is a hole.
_CAPPING_ROUNDS = 3
_JUDGED_AT = 128  # Pixels.


@dataclass(frozen=True)
class _Balance:
    """How much our own edge collapse minds each thing, beside the distance between surfaces."""

    name: str
    shading: float  # A unit of normal or colour, as a share of the lod's edge length.
    slide: float  # A texture's slide along the surface.
    seams: float
    outlines: float
    evenness: float  # 0 lowers the mean error, 1 the largest.


_BALANCED = _Balance("balanced", shading=0.05, slide=0.05, seams=0.004, outlines=1, evenness=0.4)
_SHAPE = _Balance(
    "shape first", shading=0.01, slide=0.01, seams=0.0005, outlines=0.3, evenness=0.25
)
_LOOKS = _Balance("looks first", shading=0.15, slide=0.2, seams=0.03, outlines=1, evenness=0.5)
# By the weight of the attributes.
_MESHOPTIMIZER_RECIPES = {
    0.1: "meshoptimizer",
    0.03: "meshoptimizer, shape first",
    0: "meshoptimizer, shape alone",
}


class Reducer:
    """Makes lods of one mesh: the whole model, or all of it but its leaves."""

    def __init__(
        self, context: BakeContext, source: Mesh, samples: int, *, is_solid: bool = True
    ) -> None:
        """What is not solid, as leaves are not, may have holes and parts that float."""
        self._context, self._source, self._is_solid = context, source, is_solid
        self._samples, self._coarsest = samples, source

    @cached_property
    def gauge(self) -> Gauge:
        return Gauge(self._context.model, self._source, self._samples)

    def reduce(self, target: int, *, thorough: bool) -> Candidate:
        """Not yet `mended`."""
        model = self._context.model
        if target >= model.drawn(self._source):
            return Candidate(self._source, "source")
        start = self._source
        is_chained = len(start.triangles) > _CHAIN_FROM or self._context.is_draft
        if is_chained and model.drawn(self._coarsest) > 1.5 * target:
            start = self._coarsest

        def attempt(start: Mesh) -> Candidate:
            if thorough and len(start.triangles) <= _COLLAPSE_UP_TO:
                return self._collapse(start, target, _BALANCED)
            return self._fast(start, target)

        result, whole, capped = attempt(start), self._source, np.zeros(1, bool)
        for _ in range(_CAPPING_ROUNDS if len(whole.triangles) <= _COLLAPSE_UP_TO else 0):
            if not self._needs_care(result):
                break
            if not (leaking := self._caps.leaking(result.mesh) & ~capped).any():
                break
            start = whole = self._caps.added(capped := capped | leaking)
            result = attempt(start)
        if thorough:
            result = self._best(result, start, whole, target)
        self._coarsest = result.mesh
        return result

    def _needs_care(self, lod: Candidate) -> bool:
        is_seen = lod.distance.largest > _UNSEEN * self._context.model.size
        is_seen |= len(lod.mesh.triangles) < _FOLDS_SHOW
        return is_seen and self._is_solid and not self._context.is_draft

    def mended(self, lod: Candidate) -> Candidate:
        is_due = lod.mesh is not self._source and self._needs_care(lod)
        mesh = self._mender.mend(lod.mesh, lod.distance) if is_due else lod.mesh
        return lod if mesh is lod.mesh else self._measured(mesh, f"{lod.recipe}, mended")

    def _fast(self, start: Mesh, target: int) -> Candidate:
        """meshoptimizer, unless seams stall it or it loses a part."""
        plain = shape_is_enough(self._context.model, self._context.attribute_weights, start, target)
        first = self._meshoptimizer(start, target, 0 if plain else 0.1)
        if first is None:
            return self._collapse(start, target, _BALANCED)
        is_small = len(start.triangles) <= _COLLAPSE_UP_TO
        if self._context.miss(first.mesh, target):
            can_go_on = self._context.model.drawn(first.mesh) > target and not is_small
            return self._collapse(first.mesh if can_go_on else start, target, _BALANCED)
        if is_small and first.distance.largest > self._edge_length(target) / 2:
            second = self._collapse(start, target, _BALANCED)
            return min(
                first, second, key=lambda c: (self._context.miss(c.mesh, target), c.distance.rms)
            )
        return first

    def _best(self, first: Candidate, start: Mesh, whole: Mesh, target: int) -> Candidate:
        """`start` is `whole`, or a finer lod of it."""
        tried: list[tuple[tuple[float, float], Candidate]] = []

        def enter(candidate: Candidate | None) -> Candidate:
            """Returns the winner so far."""
            if candidate:
                tried.append((self._score(candidate, target), candidate))
            return min(tried, key=lambda pair: pair[0])[1]

        enter(first)
        if len(start.triangles) > _COLLAPSE_UP_TO:
            winner = enter(self._meshoptimizer(whole, target, 0.03))
        else:
            importance = self._importance(start, first)
            enter(self._collapse(start, target, _SHAPE, importance))
            if len(self._source.triangles) <= _CHAIN_FROM:
                enter(self._collapse(start, target, _LOOKS, importance))
            winner = enter(self._meshoptimizer(whole, target, 0.1))
        if (count := len(winner.mesh.triangles)) > _REFIT_UP_TO:
            return winner
        samples = int(np.clip(12 * count, 3000, 3 * _REFIT_UP_TO))
        refitter = Refitter(self._context, self._source, self.gauge.tree, samples)
        mesh = refitter.refit(winner.mesh, rounds=4 if count < 20_000 else 2)
        return enter(self._measured(mesh, f"{winner.recipe}, refitted"))

    def _importance(self, start: Mesh, trial: Candidate) -> Array:
        """More for the triangles that a trial left far behind, such as those of a thin part."""
        tree = TriangleTree(trial.mesh.positions, trial.mesh.triangles)
        lost = tree.closest(start.positions)[0][start.triangles].mean(axis=1)
        return 1 + np.minimum((lost / (2.5 * trial.distance.rms + 1e-30)) ** 2, 20)

    def _score(self, candidate: Candidate, target: int) -> tuple[float, float]:
        """Lower is better. The floors keep an error that no one could see from deciding."""
        floor, distance = 1e-5 * self._context.model.size, candidate.distance
        looks = self._likeness.of_mesh(self._context.materials, candidate.mesh).score(_JUDGED_AT)
        score = (distance.rms + floor) * (distance.largest + floor) ** 0.3 * looks**0.5
        return self._context.miss(candidate.mesh, target), score

    def _meshoptimizer(self, start: Mesh, target: int, weight: float) -> Candidate | None:
        context = self._context
        if context.model.locked.any() and not context.library.can_weigh:
            return None
        mesh = simplify(
            context.model, context.attribute_weights, context.library, start, target, weight
        )
        return self._measured(mesh, _MESHOPTIMIZER_RECIPES[weight])

    def _collapse(
        self, start: Mesh, target: int, balance: _Balance, importance: Array | None = None
    ) -> Candidate:
        model, attribute_weights = self._context.model, self._context.attribute_weights
        values = [attribute_weights.motion[start.anchor] * 0.1]
        for name, at in model.columns.items():
            if name.startswith("TEXCOORD"):
                scale = attribute_weights.metres_per_uv(at)[start.origin, None] * balance.slide
            else:
                scale = np.array(
                    self._edge_length(target) * balance.shading * (1 if name == "NORMAL" else 3)
                )
            values.append(start.shading[:, at] * scale)
        parts = model.parts_of(start)
        costs = Costs(
            values=np.column_stack(values),
            importance=np.ones(len(parts)) if importance is None else importance,
            copies=model.copies[parts],
            two_sided=self._context.materials.two_sided[parts],
            charts=attribute_weights.charts[start.origin],
            sheets=attribute_weights.sheets[start.anchor],
            locked=model.locked[start.anchor],
            seams=balance.seams,
            outlines=balance.outlines,
            evenness=balance.evenness,
        )
        mesh = Collapser(start, costs).reduce_to(target)
        attribute_weights.keep_on_charts(mesh.shading, mesh.origin)
        return self._measured(mesh, f"edge collapse, {balance.name}")

    def _measured(self, mesh: Mesh, recipe: str) -> Candidate:
        return Candidate(mesh, recipe, lambda it: self.gauge.distance(it))

    def _edge_length(self, target: int) -> float:
        return float(np.sqrt(2 * self.gauge.area / target))

    @cached_property
    def _likeness(self) -> Likeness:
        views = Views.all_round(self._source.positions, 8, self._context.pixels(_JUDGED_AT))
        return Likeness(Photos.of(self._context.materials, self._source, views))

    @cached_property
    def _sights(self) -> Sights:
        return Sights(self._context, self._source)

    @cached_property
    def _caps(self) -> Caps:
        return Caps(self._sights, self._source)

    @cached_property
    def _mender(self) -> Mender:
        return Mender(self._sights)
