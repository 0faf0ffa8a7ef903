"""Which distance band something is in."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


def band_indices(max_distances: Sequence[float], distances: ArrayLike) -> NDArray[np.int32]:
    """For each distance, the first band in the order given that reaches it; -1 if none does."""
    distances = np.asarray(distances)
    indices = np.full(distances.shape, -1, dtype=np.int32)
    for index in reversed(range(len(max_distances))):
        indices[distances <= max_distances[index]] = index
    return indices
