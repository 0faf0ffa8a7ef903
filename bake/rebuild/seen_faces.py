"""Reduces a surface by shape alone, spending its triangles on what can be seen."""

from dataclasses import replace

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.mesh import Mesh
from bake.geometry.rasteriser import rasterise
from bake.geometry.views import Views
from bake.native.meshopt import Vertex
from bake.reduce.collapse import Collapser, Costs

from .shape import Shape, bare
from .subject import Subject

_HIDDEN = 0.01  # How much what is never seen counts.
_NEGLIGIBLE = 0.08  # Of a typical triangle's pixels.
_COVERED = 0.2
_CULLED_AT = (2, 1.4, 1.1)  # Times the target.


def reduced(subject: Subject, mesh: Mesh, target: int) -> Mesh:
    """Of a welded mesh."""
    mesh = _roughly(subject, mesh, max(3000, 3 * target))
    count = len(mesh.triangles)
    if count <= target:
        return mesh
    shares = _shares(subject, mesh, _pixels(subject, mesh))
    costs = Costs(
        values=subject.motion[mesh.anchor] * 0.1,
        importance=_HIDDEN + np.sqrt(shares.clip(0, 1.5)),
        copies=np.ones(count, int),
        two_sided=np.full(count, subject.two_sided),
        charts=np.zeros(len(mesh.positions), int),
        sheets=subject.sheets[mesh.anchor],
        locked=subject.context.model.locked[mesh.anchor],
        seams=0,
        outlines=0.4,
        evenness=0.15,
    )
    collapser = Collapser(mesh, costs)
    for times in _CULLED_AT:
        if times * target > 1.2 * count:
            continue
        mesh = collapser.reduce_to(round(times * target))
        pixels = _pixels(subject, mesh)
        pixels[subject.context.model.locked[mesh.anchor][mesh.triangles].any(axis=1)] = np.inf
        is_covered = _shares(subject, mesh, pixels) < _COVERED  # Or a sliver would leave a crack.
        hidden = np.flatnonzero(is_covered & (pixels < _NEGLIGIBLE * np.median(pixels)))
        collapser.drop(hidden[np.argsort(pixels[hidden])][: max(0, len(pixels) - target)])
    return collapser.reduce_to(target)


def facing_out(subject: Subject, shape: Shape) -> Shape:
    """With each triangle turned so that its front is the side that is seen more."""
    if not subject.two_sided:
        return replace(shape, two_sided=False)
    triangles = shape.mesh.triangles
    seen = rasterise(subject.sketches.views, shape.mesh.positions, triangles)
    votes = np.bincount(seen.triangles, seen.is_front - 0.3, len(triangles))
    is_turned = (votes < 0) & (shape.card_of < 0)
    return shape.but(triangles=np.where(is_turned[:, None], triangles[:, ::-1], triangles))


def _roughly(subject: Subject, mesh: Mesh, target: int) -> Mesh:
    """meshoptimizer takes the first, long part of the way."""
    context, locked = subject.context, subject.context.model.locked[mesh.anchor]
    if len(mesh.triangles) <= 1.2 * target or (locked.any() and not context.library.can_weigh):
        return mesh
    motion = subject.motion[mesh.anchor]
    triangles, positions, *_ = context.library.simplify(
        mesh.positions,
        mesh.triangles,
        target,
        attributes=motion,
        weights=np.full(motion.shape[1], 0.2 / context.model.size),
        flags=locked * int(Vertex.LOCK),
        update=True,
        error_limit=0.005,
    )
    if not len(triangles) or not np.isfinite(positions).all():
        return mesh
    return bare(positions, triangles, mesh.anchor).with_triangles(triangles)


def _shares(subject: Subject, mesh: Mesh, pixels: Array) -> Array:
    """Of those that each triangle would have in the open. A tiny one may be missed by chance."""
    views = subject.sketches.views
    return (pixels + 0.5) / (mesh.areas() * (len(views) / 4 / views.pixel**2) + 1)


def _pixels(subject: Subject, mesh: Mesh) -> Array:
    """How much of each triangle is seen, at rest or in the pose that shows it best."""
    photos, count = subject.sketches, len(mesh.triangles)
    seen = rasterise(photos.views, mesh.positions, mesh.triangles, subject.two_sided)
    # The source may have leaves in front.
    ahead = photos.seen.depth_at(photos.views)[seen.pixels] - seen.depths
    pixels = np.bincount(seen.triangles, ahead < 0.08 * photos.views.span, count) * 1.0
    for number, points in enumerate(subject.posed(mesh.positions, mesh.anchor)):
        views = Views.all_round(points, len(photos.views) // 2, photos.views.size, turn=number)
        posed = np.bincount(rasterise(views, points, mesh.triangles).triangles, minlength=count)
        pixels = np.maximum(pixels, 1.5 * posed)
    return pixels
