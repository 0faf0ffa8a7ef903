"""One lod for each target: by count or by error, with or without foliage."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from bake.geometry.mesh import Mesh, merge
from bake.geometry.views import Views
from bake.measure.error import Gauge
from bake.measure.likeness import Likeness
from bake.measure.photos import Photos
from bake.options import LodTarget

from .context import HIGHEST_SHARE, BakeContext, Candidate
from .foliage import Crown, find_cards
from .recipes import Reducer

_FAST_SAMPLES, _BEST_SAMPLES, _ERROR_SAMPLES = 2000, 8000, 20_000
_TRIANGLES_PER_CARD = 4  # Cards of many triangles are simplified this far before any is dropped.
_GIANT = 2.5  # Times a card's own size.
_GIANT_LEAVES = "Its far levels have giant leaves. An atlas would give them a cloud of planes."


class LodMaker:
    def __init__(self, context: BakeContext) -> None:
        self._context = context
        model, source = context.model, context.model.source
        self._full = model.drawn(source)
        samples = min(_BEST_SAMPLES, 2000 + 2 * self._full) if context.thorough else _FAST_SAMPLES
        samples //= 4 if context.is_draft else 1
        if any(target.error for target in model.options.targets):
            samples = _ERROR_SAMPLES
        self._samples = samples
        cards = find_cards(context)
        self._crown, self._solid = None, source
        self._has_loose_cards = cards is not None and not model.options.foliage
        self.leaves = cards if model.options.foliage else None  # A mark for each triangle.
        if cards is not None and model.options.foliage:
            self._crown = Crown(context, source.with_triangles(source.triangles[cards]))
            self._solid = source.with_triangles(source.triangles[~cards])

    def make(self, target: LodTarget) -> tuple[Candidate, str | None]:
        """The lod, and why it misses the target if it does. It is not yet `mended`."""
        if target.error is not None:
            return self._within(target.error)
        wanted = target.count(self._full)
        lod = self._reduce(max(1, round(wanted)), thorough=self._context.thorough)
        return lod, self._why_missed(lod, wanted)

    def mended(self, lod: Candidate) -> Candidate:
        """This may run beside the making of the next lod. A tree's trunk is mended already."""
        return lod if self._crown else self._solids.mended(lod)

    @cached_property
    def gauge(self) -> Gauge:
        if self._crown is None:
            return self._solids.gauge
        return Gauge(self._context.model, self._context.model.source, self._samples)

    @cached_property
    def _solids(self) -> Reducer:
        return Reducer(
            self._context, self._solid, self._samples, is_solid=not self._has_loose_cards
        )

    def _reduce(self, wanted: int, *, thorough: bool) -> Candidate:
        if wanted >= self._full:
            return Candidate(self._context.model.source, "source")
        if self._crown is None:
            return self._solids.reduce(wanted, thorough=thorough)
        crown, share = self._crown, 0.5
        if thorough and len(self._solid.triangles):

            def error(share: float) -> float:
                mesh = self._with_foliage(crown, wanted, share, False).mesh
                return self._likeness.of_mesh(self._context.materials, mesh).errors[0]

            share = min((0.3, 0.5, 0.8), key=error)
        return self._with_foliage(crown, wanted, share, thorough)

    @cached_property
    def _likeness(self) -> Likeness:
        source = self._context.model.source
        views = Views.all_round(source.positions, 6, 128)
        return Likeness(Photos.of(self._context.materials, source, views))

    def _with_foliage(self, crown: Crown, wanted: int, share: float, thorough: bool) -> Candidate:
        """The trunk goes first, down to `share` of its fair part; the leaves pay the rest."""
        model, cards, solid, steps = self._context.model, crown.cards, self._solid, []
        solid_count = self._full - model.drawn(cards)
        least = min(solid_count, max(8, round(share * solid_count * wanted / self._full)))
        if (budget := max(1, wanted - least)) < model.drawn(cards):
            copies = model.drawn(cards) / len(cards.triangles)
            allowed = max(budget, round(_TRIANGLES_PER_CARD * crown.count * copies))
            if allowed < model.drawn(cards):
                cards = self._simpler(cards, allowed, thorough)
            cards = crown.thin(cards, budget)
            if not solid_count and self._context.miss(cards, wanted):  # Whole cards are too coarse.
                cards = self._simpler(crown.thin(crown.cards, 2 * wanted), wanted, False)
        if solid_count:
            trunk = self._solids.reduce(max(1, wanted - model.drawn(cards)), thorough=thorough)
            trunk = self._solids.mended(trunk) if thorough == self._context.thorough else trunk
            solid, steps = trunk.mesh, [trunk.recipe]
        if cards is crown.cards:
            steps.append("leaves kept")
        else:
            cards, scale = crown.grow(cards, solid)
            if thorough == self._context.thorough and scale > _GIANT and not model.options.atlas:
                model.notes.append(_GIANT_LEAVES)
            steps.append(f"leaves thinned and grown {scale:.2f} times")
        whole = merge([solid, cards])
        return Candidate(whole, "; ".join(steps), self.gauge.distance)

    def _simpler(self, cards: Mesh, wanted: int, thorough: bool) -> Mesh:
        reducer = Reducer(self._context, cards, _FAST_SAMPLES, is_solid=False)
        return reducer.reduce(wanted, thorough=thorough).mesh

    def _within(self, error: float) -> tuple[Candidate, str | None]:
        """The fewest triangles whose measured distance stays under `error`."""

        def fits(lod: Candidate) -> bool:
            return lod.distance.largest <= 0.9 * error  # Samples may miss the very worst point.

        def made(count: int, thorough: bool = False) -> Candidate:
            return self.mended(self._reduce(count, thorough=thorough))

        lod = _fewest(made, fits, self._full)
        count = self._context.model.drawn(lod.mesh)
        for share in (0.85, 0.85, 0.85) if self._context.thorough else ():
            if not fits(better := made(count := max(1, int(share * count)), thorough=True)):
                break
            lod = better
        if lod.mesh is self._context.model.source:
            return lod, f"No triangle can go without an error above {error:g} m."
        return lod, None

    def _why_missed(self, lod: Candidate, wanted: float) -> str | None:
        model = self._context.model
        if not self._context.miss(lod.mesh, wanted):
            return None
        count = model.drawn(lod.mesh)
        if wanted > self._full:
            reason = "the source has no more"
        elif count > HIGHEST_SHARE * wanted + 1 and model.locked.any():
            reason = "locked borders or protected vertices hold the rest"
        elif count > HIGHEST_SHARE * wanted + 1 and model.copies.max() > 1:
            reason = "instances are never removed, and each must draw something"
        elif count > HIGHEST_SHARE * wanted + 1 or wanted < 1:
            reason = "any fewer would leave nothing to draw"
        else:
            reason = "no nearer count can be made of whole triangles, cards and instances"
        return f"It has {count:,} triangles, not {round(wanted, 1):,.10g}: {reason}."


def _fewest(
    make: Callable[[int], Candidate], fits: Callable[[Candidate], bool], full: int
) -> Candidate:
    """Bisects the count's logarithm, to within 5 %."""
    low, high, best = 0.5, float(full), make(full)
    while high > 1.05 * low and high - low > 1:
        middle = np.sqrt(low * high)
        if fits(lod := make(max(1, round(middle)))):
            high, best = middle, lod
        else:
            low = middle
    return best
