"""The shapes that a body can be rebuilt as, and the choice between them by their pictures."""

from collections.abc import Iterator

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.mesh import Mesh
from bake.reduce.context import HIGHEST_SHARE, LOWEST_SHARE

from .atlas import lay_out
from .cloud import Leaves
from .painting import Painting, painted, with_cards
from .seen_faces import facing_out, reduced
from .shape import Shape
from .subject import Subject

# In triangles.
_PROXY_UP_TO, _PLANES_UP_TO, _CLOUD_ALONE_UP_TO, _TRUNK_FROM = 1000, 16, 40, 20
_DENSE = 4000  # With more, other shapes take long and gain little.
_CROWN = 0.65  # Its share of a tree's triangles.
_JUDGED_AT = 56  # Pixels, which is half of a sketch.


def best_shape(subject: Subject, start: Mesh, count: int, is_leaf: Array) -> Shape:
    """Of `count` triangles. `start` is the plain lod's share, and `is_leaf` is by source vertex."""

    def score(shape: Shape) -> tuple[float, float]:
        share, likeness = len(shape.mesh.triangles) / count, subject.likeness
        looks = likeness.of(sketched(subject, shape).photos(likeness.views))
        # Too few can be made up for by splitting, unless they are cards.
        short = LOWEST_SHARE - share if shape.cards else 0
        return max(0, short, share - HIGHEST_SHARE), looks.error_at(_JUDGED_AT)

    mesh = subject.mesh
    is_leaf = is_leaf[mesh.origin[mesh.triangles[:, 0]]]
    is_free = not (subject.body.deforms or subject.context.model.locked[mesh.anchor].any())
    if is_free and is_leaf.any():
        found = _clouds(subject, is_leaf, count)
    else:
        found = _solids(subject, start, count, is_free)
    shapes = [facing_out(subject, shape) for shape in found]
    return min(shapes, key=score) if len(shapes) > 1 else shapes[0]


def sketched(subject: Subject, shape: Shape, density: float = 0) -> Painting:
    """Quickly painted, with texels a little larger than a sketch's pixels unless told."""
    (sheet,) = lay_out([shape], density or 0.7 / subject.sketches.views.pixel)
    return painted(subject, with_cards(subject, sheet), subject.sketches)


def _solids(subject: Subject, start: Mesh, count: int, is_free: bool) -> Iterator[Shape]:
    if count > _DENSE and len(start.triangles):
        yield Shape("simplified mesh", reduced(subject, subject.weld(start), count))
        return
    yield Shape("visible faces", reduced(subject, subject.welded, count))
    may_be_planes = subject.is_alone and subject.two_sided and subject.context.model.options.foliage
    if is_free and may_be_planes and count <= _PLANES_UP_TO:
        everything = np.arange(len(subject.mesh.triangles))
        yield Shape.of_cards("cloud", Leaves(subject, everything).cloud(count))
    if not subject.context.thorough:
        return
    if len(start.triangles):
        yield Shape("simplified mesh", reduced(subject, subject.weld(start), count))
    if is_free and count <= _PROXY_UP_TO:
        yield Shape("closed proxy", reduced(subject, subject.proxy, count))


def _clouds(subject: Subject, is_leaf: Array, count: int) -> Iterator[Shape]:
    mesh = subject.mesh
    if is_leaf.all() or count < 5:
        yield Shape.of_cards("cloud", Leaves(subject, np.arange(len(is_leaf))).cloud(count))
        return
    leaves = Leaves(subject, np.flatnonzero(is_leaf))
    if count >= _TRUNK_FROM:
        wood = subject.weld(mesh.with_triangles(mesh.triangles[~is_leaf]))
        crown = 2 * round(_CROWN * count / 2)
        cards = leaves.cloud(max(crown, count - len(wood.triangles)))
        rest = count - sum(len(card.corners) - 2 for card in cards)
        yield Shape.of_cards("trunk and cloud", cards, reduced(subject, wood, rest))
    if count <= _CLOUD_ALONE_UP_TO:
        trunk = Leaves(subject, np.flatnonzero(~is_leaf)).crossed()
        yield Shape.of_cards("cloud", trunk + leaves.cloud(count - 4))
