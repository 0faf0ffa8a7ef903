"""A last lod of three crossed planes, with a picture of the model on each side."""

from dataclasses import replace

import numpy as np

from bake.geometry.arrays import extent
from bake.geometry.mesh import Mesh
from bake.geometry.views import axes_towards
from bake.reduce.context import BakeContext

from .atlas import lay_out
from .bodies import STILL, Body
from .painting import filled, with_cards
from .rebuilder import Rebuilt
from .shape import Card, Shape
from .subject import Subject
from .writing import still_document

_EYES = ((0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0))  # None from below.
_CORNERS = np.array([(-1, 1), (-1, -1), (1, -1), (1, 1)]) / 2
_TEXELS = 200  # Along the model's longest side.


def billboard(context: BakeContext, whole: Mesh) -> Rebuilt:
    """A document of its own. `whole` has every instance in it."""
    low, high = extent(whole.positions)
    size = np.maximum(high - low, 0.01 * context.model.size)
    # The planes cross in the thick of the model, which for a tree is its crown.
    middles = whole.positions[whole.triangles].mean(axis=1)
    crossing = np.average(middles, axis=0, weights=whole.areas() + 1e-30)
    cards = []
    for axes in axes_towards(np.array(_EYES)):
        eye = axes[2]
        # The two sides stand a hair apart, for renderers that draw back faces too.
        centre = np.where(eye == 0, (low + high) / 2, crossing) + 1e-3 * size * eye
        corners = centre + _CORNERS * (np.abs(axes[:2]) @ size) @ axes[:2]
        cards.append(Card(corners, np.arange(len(whole.triangles))))
    shape = replace(Shape.of_cards("billboard", cards), two_sided=False)
    (sheet,) = lay_out([shape], _TEXELS / size.max())
    start = with_cards(Subject(context, Body(STILL), whole, size.max()), sheet)
    document = still_document(context.materials, [filled(start)], "Billboard")
    return Rebuilt(
        document, document, shape.mesh, shape.name, (sheet.width, sheet.height), sheet.density
    )
