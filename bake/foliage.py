"""Leaf cards. A simplifier would only drop them; here the survivors grow to fill the crown."""

from dataclasses import replace

import numpy as np

from .arrays import Array, extent, face_normals, length, sum_by, unit
from .closest import median_order
from .mesh import Mesh, merge
from .render import all_round, rasterise
from .workshop import Workshop

_CARD_TRIANGLES = 64
_LARGEST_GROWTH = 12.0


def find_cards(shop: Workshop) -> Array | None:
    """For each source triangle, whether it belongs to a leaf card. None if none does.

    Cards are many small separate sheets that face all ways. Windows and tiles face few ways.
    """
    model, source = shop.model, shop.model.source
    parts = model.parts_of(source)
    is_cut_out = shop.materials.cutoff > 0
    # Separate sheets have more vertices than triangles, which spares dense meshes the search.
    may_hold = is_cut_out | (np.bincount(model.part_of) > 0.75 * np.bincount(parts))
    if not model.options.foliage or not may_hold.any():
        return None
    piece = shop.guides.pieces[source.triangles[:, 0]]
    sizes, normals = np.bincount(piece), face_normals(source.positions, source.triangles)
    facing, area = sum_by(piece, normals, len(sizes)), np.bincount(piece, length(normals))
    corners = np.bincount(
        shop.guides.pieces[np.unique(model.points, return_index=True)[1]], minlength=len(sizes)
    )
    part_of = np.zeros(len(sizes), int)
    part_of[piece] = parts
    # A sheet's normals do not cancel, unless it is backed by a copy of itself, as cut-outs may be.
    is_card = (length(facing) > 0.25 * area) | is_cut_out[part_of] & (corners <= 6)
    is_card &= (sizes <= _CARD_TRIANGLES) & (area > 0) & may_hold[part_of]
    is_card &= np.bincount(shop.guides.pieces, model.locked, len(sizes)) == 0
    backed = length(facing) <= 0.25 * area
    facing[piece[backed[piece]]] = normals[backed[piece]]

    for part in np.unique(part_of[is_card]):
        cards = is_card & (part_of == part)
        count, ways = cards.sum(), unit(facing[cards])
        if is_cut_out[part]:
            is_foliage = count >= 8
        else:
            spread = np.linalg.eigvalsh(ways.T @ ways / count)[0]
            simple = sizes[cards].max() <= 4
            is_foliage = count >= 20 and (
                simple
                or (spread > 0.15 and sizes[cards].sum() > 0.8 * sizes[part_of == part].sum())
            )
        is_foliage = is_foliage and _in_many_planes(source, piece, cards, ways, model.size)
        is_card[cards] = is_foliage
    return is_card[piece] if is_card.any() else None


def _in_many_planes(source: Mesh, piece: Array, cards: Array, ways: Array, size: float) -> bool:
    point = np.zeros((len(cards), 3))
    point[piece] = source.positions[source.triangles[:, 0]]
    offsets = np.sum(point[cards] * ways, axis=1) / size
    planes = np.unique(np.round(np.column_stack([ways * 20, offsets * 1000])), axis=0)
    return len(planes) > 0.5 * min(len(ways), 400)


class Crown:
    def __init__(self, shop: Workshop, cards: Mesh) -> None:
        self._shop, self.cards = shop, cards
        model = shop.model
        # The card of each source vertex, and each card's centre.
        pieces, card = np.unique(shop.guides.pieces[cards.origin], return_inverse=True)
        self._card_of = np.zeros(len(model.part_of), int)
        self._card_of[cards.origin] = card
        self._centres = sum_by(card, cards.positions, len(pieces)) / np.bincount(card)[:, None]
        self.count = len(pieces)
        self._rank = self._spread_ranks()
        self._box = extent(model.source.positions)
        # A dense crown is many layers deep and needs few pixels; thin blades need many.
        layers = model.source.areas().sum() / model.size**2
        pixels = int(np.clip(128 / np.sqrt(layers + 1e-9), 32, 160))
        self._views = all_round(model.source.positions, 12 if shop.thorough else 8, pixels)
        self._coverage = self._covered(model.source)

    def thin(self, cards: Mesh, target: int) -> Mesh:
        """Whole cards, evenly spread, up to `target` drawn triangles; at least one card."""
        model = self._shop.model
        rank = self._rank[self._card_of[cards.origin[cards.triangles[:, 0]]]]
        totals = np.cumsum(np.bincount(rank, model.copies[model.parts_of(cards)]))
        last = max(rank.min(), np.searchsorted(totals, target, "right") - 1)
        return cards.with_triangles(cards.triangles[rank <= last])

    def grow(self, cards: Mesh, rest: Mesh) -> tuple[Mesh, float]:
        """The cards scaled until, with `rest`, they cover as much as the source. And the scale."""
        kept = cards.areas().sum() / self.cards.areas().sum()
        low, high = 1.0, _LARGEST_GROWTH
        scale = min(max(kept, 1e-3) ** -0.25, high)
        best = np.inf, cards, 1.0
        for _ in range(7):
            grown = self._scaled(cards, scale)
            share = self._covered(merge([grown, rest])) / max(self._coverage, 1)
            if abs(share - 1) < best[0]:
                best = abs(share - 1), grown, scale
            if abs(share - 1) < 0.008 or not self._coverage:
                break
            low, high = (scale, high) if share < 1 else (low, scale)
            scale /= max(share, 0.1) ** 1.5  # Cards overlap, so coverage lags behind their area.
            if not low < scale < high:
                scale = np.sqrt(low * high)
        return best[1], best[2]

    def _scaled(self, cards: Mesh, scale: float) -> Mesh:
        """Each card about its centre, then nudged back inside the model's bounds."""
        card = self._card_of[cards.origin]
        positions = self._centres[card] + (cards.positions - self._centres[card]) * scale
        under, over = np.zeros((2, self.count, 3))
        np.maximum.at(under, card, self._box[0] - positions)
        np.maximum.at(over, card, positions - self._box[1])
        return replace(cards, positions=(positions + (under - over)[card]).astype(np.float32))

    def _spread_ranks(self) -> Array:
        """An order of the cards in which every beginning is spread over the whole crown."""
        order = median_order(np.ascontiguousarray(self._centres.T, np.float32), leaf=1)
        ranks = np.empty(self.count, int)
        ranks[order] = np.argsort(np.argsort(np.arange(self.count) * 0.6180339887 % 1))
        return ranks

    def _covered(self, mesh: Mesh) -> int:
        shop = self._shop
        return sum(len(rasterise(shop.model, shop.materials, mesh, v).pixels) for v in self._views)
