"""Gaps that a lod opens where its source is solid."""

from dataclasses import replace

import numpy as np

from bake.geometry.arrays import Array, join
from bake.geometry.mesh import Mesh
from bake.geometry.views import Views
from bake.source.materials import Materials


def solid_pixels(materials: Materials, source: Mesh, views: Views) -> Array:
    """Those that it covers all over. An opening's rim that has moved by a hair is no hole."""
    fine = materials.coverage(source, replace(views, size=2 * views.size))
    return fine[:, ::2, ::2] & fine[:, ::2, 1::2] & fine[:, 1::2, ::2] & fine[:, 1::2, 1::2]


def holes(is_solid: Array, is_covered: Array) -> Array:
    """The pixels of a stack where the source is solid and the lod has a gap that it encloses."""
    missing = np.flatnonzero(is_solid & ~is_covered)
    # Runs of empty pixels go on from the end of one row to the next, which joins the margins.
    empty, width = ~is_covered.ravel(), is_covered.shape[-1]
    is_start = empty.copy()
    is_start[1:] &= ~empty[:-1]
    starts = np.flatnonzero(is_start)
    if not len(missing):
        return missing
    beside = np.concatenate([starts - width, starts + width]).clip(0, len(empty) - 1)
    touches = np.flatnonzero(empty[beside])

    def run_at(pixels: Array) -> Array:
        return np.searchsorted(starts, pixels, "right") - 1

    region = join(len(starts), touches % len(starts), run_at(beside[touches]))
    margin = np.arange(0, len(empty), width)
    return missing[~np.isin(region[run_at(missing)], region[run_at(margin[empty[margin]])])]
