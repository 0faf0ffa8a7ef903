"""Fits a shape to pictures of the source, and moves its triangles to where they do most."""

from dataclasses import replace

from bake.geometry.arrays import Array

from .choosing import sketched
from .fitting import Fit, Fitter
from .seen_faces import facing_out, reduced
from .shape import Shape
from .splitting import split
from .subject import Subject

_VIEWS = 48
_COARSE = 100  # Triangles. Such a shape has large gaps that show from few sides.
_LARGE = 180  # Pixels. For a finer lod, pictures must be larger to show what is wrong.
_STRIDE = 0.5  # In pixels of the size at which the lod is seen.
_CROWDED = 4000  # Triangles. With more, each vertex has few pixels to go by, and steps shrink.
_SPLIT_UP_TO = (400, 1500)  # Triangles, for each round of splitting and collapsing.
_EXTRA = 0.25  # How many more triangles are tried, as a share.
_STEPS = 24


def refined(subject: Subject, shape: Shape, count: int, size: float) -> Shape:
    """With `count` triangles. It is about a pixel wrong when the model is `size` pixels across."""
    if not _free(subject, shape).any():
        return shape
    thorough, may_split = (
        subject.context.thorough,
        not (shape.cards or subject.context.model.locked.any()),
    )
    pixels = 192 if thorough and size > _LARGE and not shape.cards else 128
    stride = _STRIDE * subject.span / max(size, 40) / (1 + count / _CROWDED)
    is_draft = subject.context.is_draft
    views = _VIEWS * (2 if thorough and count <= _COARSE and not shape.cards else 1)
    photos = subject.sketches if is_draft else subject.photos(views, pixels)
    fitter = Fitter(
        photos, stride, None if shape.cards or is_draft else subject.is_solid(photos.views)
    )

    def fit(shape: Shape, steps: int) -> Fit:
        painting = sketched(subject, shape, 0.7 / fitter.views.pixel)
        return fitter.fit(painting, _free(subject, shape), steps)

    def grown(shape: Shape, count: int) -> Shape:
        found = fit(shape, _STEPS)
        return replace(
            shape, mesh=split(subject, found.mesh, found.strains, count - len(shape.mesh.triangles))
        )

    for _ in range(sum(count <= it for it in _SPLIT_UP_TO) if thorough and may_split else 0):
        more = fit(grown(shape, round((1 + _EXTRA) * count)), _STEPS).mesh
        shape = facing_out(subject, replace(shape, mesh=reduced(subject, more, count)))
    if may_split and len(shape.mesh.triangles) < 0.97 * count:  # A last collapse took too many.
        shape = grown(shape, count)
    points = fit(
        shape, _STEPS * (1 if is_draft else 3 if thorough and count < _CROWDED else 2)
    ).mesh.positions
    if not is_draft:
        solid = shape.mesh.triangles[shape.card_of < 0]
        points = subject.contacts.joined(points, solid, _free(subject, shape))
    anchors = subject.anchors_for(points, shape.mesh.anchor[:, None])
    return facing_out(subject, shape.but(positions=points, origin=anchors, anchor=anchors))


def _free(subject: Subject, shape: Shape) -> Array:
    """The vertices that may move. A card must stay flat."""
    is_free = ~subject.context.model.locked[shape.mesh.anchor]
    is_free[shape.mesh.triangles[shape.card_of >= 0]] = False
    return is_free
