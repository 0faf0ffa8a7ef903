"""Simplification of a bare triangle mesh, such as a terrain tile."""

import numpy as np

from bake.geometry.arrays import Array, extent
from bake.native import meshopt


def simplify_mesh(
    positions: Array,
    triangles: Array,
    *,
    ratio: float = 0.0,
    error: float = np.inf,
    lock_borders: bool = True,
    attributes: Array | None = None,
    attribute_weight: float = 0.1,
    library: str = "",
) -> Array:
    """Fewer (n, 3) triangles over the same vertices, which never move.

    Stops at `ratio` of the triangles, or before the library's estimate of the distance from the
    source passes `error`, in the positions' units. `attributes` (vertices, columns), such as
    colours, are kept too: a difference of 1 counts as `attribute_weight` of the mesh's size.
    """
    low, high = extent(positions)
    result = meshopt.load(library).simplify(
        positions,
        triangles,
        max(1, round(ratio * len(triangles))),
        attributes=attributes,
        weights=None if attributes is None else np.full(attributes.shape[1], attribute_weight),
        options=meshopt.Simplify.LOCK_BORDER if lock_borders else meshopt.Simplify.NONE,
        error_limit=min(1.0, error / max(float((high - low).max()), 1e-30)),
    )[0]
    return result if len(result) else triangles
