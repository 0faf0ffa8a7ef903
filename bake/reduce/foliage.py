"""Leaf cards. A simplifier would only drop them; here the survivors grow to fill the crown."""

from dataclasses import replace

import numpy as np

from bake.geometry.arrays import Array, dot, extent, face_normals, length, sum_by, unit
from bake.geometry.closest import median_order
from bake.geometry.mesh import Mesh, merge
from bake.geometry.views import Views

from .context import BakeContext

_CARD_TRIANGLES = 64
_LARGEST_GROWTH = 12.0


def find_cards(context: BakeContext) -> Array | None:
    """For each source triangle, whether it belongs to a leaf card. None if none does.

    Cards are many small separate sheets that face all ways. Windows and tiles face few ways.
    """
    model, source = context.model, context.model.source
    parts = model.parts_of(source)
    is_cut_out = context.materials.is_cut_out
    # Separate sheets have more vertices than triangles, which spares dense meshes the search.
    may_hold = is_cut_out | (np.bincount(model.part_of) > 0.75 * np.bincount(parts))
    if not may_hold.any():
        return None
    piece = context.attribute_weights.pieces[source.triangles[:, 0]]
    sizes, normals = np.bincount(piece), face_normals(source.positions, source.triangles)
    area = np.bincount(piece, length(normals))
    sample = np.zeros(len(sizes), int)  # One triangle of each piece.
    sample[piece] = np.arange(len(piece))
    part_of, way = parts[sample], unit(normals[sample])
    # A sheet's normals do not cancel, unless it is flat and backed by a copy of itself.
    total = sum_by(piece, normals, len(sizes))
    is_open = length(total) > 0.25 * area
    is_flat = np.bincount(piece, np.abs(dot(normals, way[piece]))) > 0.9 * area
    way[is_open] = unit(total[is_open])
    is_card = (is_open | is_flat) & (sizes <= _CARD_TRIANGLES) & may_hold[part_of]
    is_card &= np.bincount(context.attribute_weights.pieces, model.locked, len(sizes)) == 0

    offset = dot(way, source.positions[source.triangles[sample, 0]]) / model.size
    planes = np.round(np.column_stack([way * 20, offset * 1000]))
    leaves = []
    for part in np.flatnonzero(np.bincount(part_of, is_card) >= np.where(is_cut_out, 8, 20)):
        cards = np.flatnonzero(is_card & (part_of == part))
        count, triangles = len(cards), sizes[cards].sum()
        scattered = len(np.unique(planes[cards], axis=0)) > 0.5 * min(count, 400)
        if is_cut_out[part] or sizes[cards].max() <= 4:
            is_leaf = scattered or bool(triangles > 0.9 * len(piece))
        else:  # Blades of grass, but not stones with open undersides.
            spread = np.linalg.eigvalsh(way[cards].T @ way[cards] / count)[0]
            is_leaf = scattered and spread > 0.15 and triangles > 0.8 * sizes[part_of == part].sum()
        if is_leaf:
            leaves.append(cards)
    return np.isin(piece, np.concatenate(leaves)) if leaves else None


class Crown:
    def __init__(self, context: BakeContext, cards: Mesh) -> None:
        self._context, self.cards = context, cards
        model = context.model
        # The card of each source vertex, and each card's centre.
        pieces, card = np.unique(
            context.attribute_weights.pieces[cards.origin], return_inverse=True
        )
        self._card_of = np.zeros(len(model.part_of), int)
        self._card_of[cards.origin] = card
        self._centres = sum_by(card, cards.positions, len(pieces)) / np.bincount(card)[:, None]
        self.count = len(pieces)
        self._rank = self._spread_ranks()
        self._box = extent(model.source.positions)
        # A dense crown is many layers deep and needs few pixels; thin blades need many.
        layers = model.source.areas().sum() / model.size**2
        pixels = int(np.clip(110 / np.sqrt(layers + 1e-9), 32, 144))
        self._views = Views.all_round(
            model.source.positions, 28 if context.thorough else 14, pixels
        )
        self._coverage = self._covered(model.source)

    def thin(self, cards: Mesh, target: int) -> Mesh:
        """Whole cards, evenly spread, up to `target` drawn triangles; at least one card."""
        model = self._context.model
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
        for _ in range(2 if self._context.is_draft else 7):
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
        return int(self._context.materials.coverage(mesh, self._views).sum())
