"""Pictures of baked files, from sides that no bake looks from."""

import numpy as np

from bake import Codecs, gltf
from bake.geometry.views import Views
from bake.measure.likeness import Likeness
from bake.measure.photos import Photos
from bake.source.materials import Materials

EYES = np.random.default_rng(7).normal(size=(10, 3))


def photos(document, source, eyes=EYES, size=128):
    box = gltf.bounds(source)
    materials, framed = (Materials.of(it, box, Codecs()) for it in (document, source))
    views = Views.framing(framed.model.with_instances(framed.model.source).positions, eyes, size)
    return Photos.of(materials, materials.model.with_instances(materials.model.source), views)


def resemblance(lod, source, eyes=EYES):
    return Likeness(photos(source, source, eyes)).of(photos(lod, source, eyes))


def at_middle(document, source, eye):
    """The surface that is seen in the middle of the picture."""
    seen = photos(document, source, [eye], 64)
    return seen.surface[seen.rows[32 * 64 + 32]]
