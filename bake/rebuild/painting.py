"""Paints a shape with what the source shows at the same pixels, from many sides.

That needs no cage and no rays, and filters the source's detail as the eye would. A card gets a flat
picture of its own leaves, which views would blur.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array, dot, face_normals, unit
from bake.geometry.rasteriser import Fragments, Sieve, rasterise
from bake.geometry.views import Views
from bake.measure.photos import Photos
from bake.source.materials import NORMAL, WIDTH

from .atlas import Sheet, nearest_filled
from .frames import Frames
from .subject import Subject

_NEAR = 0.05  # Of the model's size.
_OWN = 0.5  # What a card's own picture counts for, beside all the views.
_BLUR = 0.03  # How much a texel takes from each neighbour, which fills gaps between samples.


@dataclass(frozen=True)
class Painting:
    sheet: Sheet
    surface: Array  # For each texel. Normals are in the model's space, on a triangle's front.
    is_solid: Array
    is_cut_out: Array  # For each triangle: whether `is_solid` applies.

    @cached_property
    def frames(self) -> Frames:
        return Frames.of(self.sheet)

    def rasterise(self, views: Views, positions: Array | None = None) -> Fragments:
        shape = self.sheet.shape
        sieve = Sieve(self.is_cut_out, lambda seen: self.is_solid[self.sheet.texels(seen)])
        positions = shape.mesh.positions if positions is None else positions
        return rasterise(views, positions, shape.mesh.triangles, shape.two_sided, sieve)

    def photos(self, views: Views) -> Photos:
        seen = self.rasterise(views)
        surface = self.surface.take(self.sheet.texels(seen), axis=0)
        surface[:, NORMAL] = unit(surface[:, NORMAL]) * sides(seen)
        return Photos(views, seen, surface)


def sides(seen: Fragments) -> Array:
    """A column of 1 for fronts and -1 for backs."""
    return np.where(seen.is_front, np.float32(1), np.float32(-1))[:, None]


def with_cards(subject: Subject, sheet: Sheet) -> Painting:
    """Only the cards are painted."""
    shape, source, materials = sheet.shape, subject.mesh, subject.context.materials
    count, cards = sheet.width * sheet.height, shape.card_of
    surface, is_solid = np.zeros((count, WIDTH), np.float32), np.ones(count, bool)
    if shape.cards:
        charts = sheet.charts.chart_of[np.searchsorted(cards, np.arange(len(shape.cards)))]
        is_solid[np.isin(sheet.chart_at, charts)] = False
        charts = np.repeat(charts, [len(card.pictured) for card in shape.cards])
        triangles = source.triangles[np.concatenate([card.pictured for card in shape.cards])]
        pictured = replace(source, triangles=triangles)
        own = materials.sieve(pictured)

        def passes(seen: Fragments) -> Array:
            is_inside = sheet.chart_at.take(seen.pixels, mode="clip") == charts[seen.triangles]
            return is_inside & (seen.pixels < count) & (own.passes(seen) if own else True)

        everything = Sieve(np.ones(len(triangles), bool), passes)
        seen = sheet.drawn(sheet.projected(source.positions[triangles], charts), everything)
        surface[seen.pixels], is_solid[seen.pixels] = materials.surface(pictured, seen), True
    return Painting(sheet, surface, is_solid, cards >= 0)


def filled(start: Painting) -> Painting:
    """With colour spread outward so that filtering adds no rim."""
    sheet = start.sheet
    nearest = nearest_filled(start.surface.any(axis=1), sheet.chart_at, sheet.width)
    return replace(start, surface=start.surface.take(nearest, axis=0))


def painted(subject: Subject, start: Painting, photos: Photos) -> Painting:
    """From `with_cards`."""
    sheet, views, count = start.sheet, photos.views, len(start.surface)
    mesh, is_card = sheet.shape.mesh, sheet.shape.card_of >= 0
    seen = start.rasterise(views)
    rows, texels = photos.rows[seen.pixels], sheet.texels(seen)
    normals = unit(face_normals(mesh.positions, mesh.triangles)).take(seen.triangles, axis=0)
    weights = np.abs(dot(normals, views.axes_at(seen.pixels, 2))) ** 2
    # What lies far behind is seen past the source's edge, and would leave a ghost.
    apart = (photos.seen.depth_at(views)[seen.pixels] - seen.depths) / (_NEAR * subject.span)
    share = np.bincount(texels, weights * ((np.abs(apart) < 1) - 0.5), count)
    weights /= 1 + apart**2  # None where the source is not.
    surfaces = photos.surface if len(photos.seen) else np.zeros((1, WIDTH), np.float32)
    found = surfaces.take(rows, axis=0)
    found[:, NORMAL] *= sides(seen)
    totals = np.empty((WIDTH + 1, count), np.float32)
    totals[-1] = np.bincount(texels, weights, count)
    for column, values in enumerate(np.ascontiguousarray(found.T)):
        totals[column] = np.bincount(texels, values * weights, count)

    if len(own := np.flatnonzero(start.surface[:, NORMAL].any(axis=1))):
        weight = _OWN * (totals[-1, own] + 1)
        totals[:-1, own] += start.surface[own].T * weight
        totals[-1, own] += weight
    centres, nearest = _nearest(subject, sheet)
    unseen = np.flatnonzero(np.bincount(seen.triangles, weights, len(is_card)) < 1 - is_card)
    totals[:-1, centres[unseen]] += subject.context.materials.surface(
        subject.mesh, nearest[unseen]
    ).T
    totals[-1, centres[unseen]] += 1

    is_cut_out = is_card | subject.is_cut_out[nearest.triangles]
    is_solid = start.is_solid.copy()
    may_be_cut = texels[(is_cut_out & ~is_card)[seen.triangles]]
    is_solid[may_be_cut] = share[may_be_cut] >= 0
    totals += _BLUR * _neighbours(totals, sheet.width)
    surface = np.ascontiguousarray((totals[:-1] / (totals[-1] + 1e-30)).T)
    return filled(Painting(sheet, surface, is_solid, is_cut_out))


def _nearest(subject: Subject, sheet: Sheet) -> tuple[Array, Fragments]:
    """For each triangle's middle: its texel, and the nearest point of the source."""
    mesh, order = sheet.shape.mesh, np.arange(len(sheet.uvs))
    middles = Fragments(
        order, order, np.full((len(order), 3), 1 / 3, np.float32), order, order >= 0
    )
    _, triangles, weights = subject.tree.closest(mesh.positions[mesh.triangles].mean(axis=1))
    theirs = face_normals(subject.mesh.positions, subject.mesh.triangles[triangles])
    is_front = dot(theirs, face_normals(mesh.positions, mesh.triangles)) >= 0
    return sheet.texels(middles), Fragments(order, triangles, weights, order, is_front)


def _neighbours(totals: Array, width: int) -> Array:
    result = np.zeros_like(totals)
    for step in (1, width):
        result[:, step:] += totals[:, :-step]
        result[:, :-step] += totals[:, step:]
    return result
