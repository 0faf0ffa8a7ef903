"""One level for each target: by count or by error, with or without foliage."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from bake.geometry.mesh import merge
from bake.measure.error import Distance, Gauge, Likeness
from bake.options import LodTarget

from .context import HIGHEST_SHARE, BakeContext, Candidate
from .foliage import Crown, find_cards
from .recipes import Reducer

_FAST_SAMPLES, _BEST_SAMPLES, _ERROR_SAMPLES = 2000, 8000, 20_000
_TRIANGLES_PER_CARD = 4  # Cards of many triangles are simplified this far before any is dropped.


class LevelMaker:
    def __init__(self, shop: BakeContext) -> None:
        self._shop = shop
        model, source = shop.model, shop.model.source
        self._full = model.drawn(source)
        samples = min(_BEST_SAMPLES, 2000 + 2 * self._full) if shop.thorough else _FAST_SAMPLES
        if any(target.error for target in model.options.targets):
            samples = _ERROR_SAMPLES
        self._samples = samples
        cards = find_cards(shop)
        self._crown, self._solid = None, source
        if cards is not None:
            self._crown = Crown(shop, source.with_triangles(source.triangles[cards]))
            self._solid = source.with_triangles(source.triangles[~cards])

    def make(self, target: LodTarget) -> tuple[Candidate, str | None]:
        """The level, and why it misses the target if it does."""
        if target.error is not None:
            return self._within(target.error)
        wanted = target.triangles or self._full * (target.ratio or 1)
        level = self._reduce(max(1, round(wanted)), thorough=self._shop.thorough)
        return level, self._why_missed(level, wanted)

    @cached_property
    def gauge(self) -> Gauge:
        if self._crown is None:
            return self._solids.gauge
        return Gauge(self._shop.model, self._shop.model.source, self._samples)

    @cached_property
    def _solids(self) -> Reducer:
        return Reducer(self._shop, self._solid, self._samples)

    def _reduce(self, wanted: int, *, thorough: bool) -> Candidate:
        if wanted >= self._full:
            return Candidate(self._shop.model.source, "source", Distance())
        if self._crown is None:
            return self._solids.reduce(wanted, thorough=thorough)
        crown, share = self._crown, 0.5
        if thorough and len(self._solid.triangles):
            likeness = Likeness(self._shop.model, self._shop.materials, self._shop.model.source)
            share = min(
                (0.3, 0.5, 0.8),
                key=lambda s: likeness.error(self._with_foliage(crown, wanted, s, False).mesh),
            )
        return self._with_foliage(crown, wanted, share, thorough)

    def _with_foliage(self, crown: Crown, wanted: int, share: float, thorough: bool) -> Candidate:
        """The trunk goes first, down to `share` of its fair part; the leaves pay the rest."""
        model, cards, solid, steps = self._shop.model, crown.cards, self._solid, []
        solid_count = self._full - model.drawn(cards)
        least = min(solid_count, max(8, round(share * solid_count * wanted / self._full)))
        if (budget := max(1, wanted - least)) < model.drawn(cards):
            copies = model.drawn(cards) / len(cards.triangles)
            plain = max(budget, round(_TRIANGLES_PER_CARD * crown.count * copies))
            if plain < model.drawn(cards):
                cards = (
                    Reducer(self._shop, cards, _FAST_SAMPLES).reduce(plain, thorough=thorough).mesh
                )
            cards = crown.thin(cards, budget)
            if not solid_count and self._shop.miss(cards, wanted):  # Whole cards are too coarse.
                cards = crown.thin(crown.cards, 2 * wanted)
                cards = (
                    Reducer(self._shop, cards, _FAST_SAMPLES).reduce(wanted, thorough=False).mesh
                )
        if solid_count:
            trunk = self._solids.reduce(max(1, wanted - model.drawn(cards)), thorough=thorough)
            solid, steps = trunk.mesh, [trunk.recipe]
        if cards is crown.cards:
            steps.append("leaves kept")
        else:
            cards, scale = crown.grow(cards, solid)
            steps.append(f"leaves thinned and grown {scale:.2f} times")
        whole = merge([solid, cards])
        return Candidate(whole, "; ".join(steps), self.gauge.distance(whole))

    def _within(self, error: float) -> tuple[Candidate, str | None]:
        """The fewest triangles whose measured distance stays under `error`."""

        def fits(level: Candidate) -> bool:
            return level.distance.largest <= 0.9 * error  # Samples may miss the very worst point.

        level = _fewest(lambda count: self._reduce(count, thorough=False), fits, self._full)
        count = self._shop.model.drawn(level.mesh)
        for share in (0.85, 0.85, 0.85) if self._shop.thorough else ():
            if not fits(better := self._reduce(count := max(1, int(share * count)), thorough=True)):
                break
            level = better
        if level.mesh is self._shop.model.source:
            return level, f"No triangle can go without an error above {error:g} m."
        return level, None

    def _why_missed(self, level: Candidate, wanted: float) -> str | None:
        model = self._shop.model
        if not self._shop.miss(level.mesh, wanted):
            return None
        count = model.drawn(level.mesh)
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
        if fits(level := make(max(1, round(middle)))):
            high, best = middle, level
        else:
            low = middle
    return best
