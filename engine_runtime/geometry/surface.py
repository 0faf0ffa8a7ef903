"""Triangles that the rules generate, as both the viewport and the exporters draw them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Floats


@dataclass(frozen=True, eq=False)
class Surface:
    name: str
    positions: Floats  # (n, 3), in engine space.
    triangles: NDArray[np.int32]  # (m, 3), anticlockwise seen from the front.
    colors: Floats | None = None  # (n, 3), linear; multiplies `base_color`.
    normals: Floats | None = None
    uvs: Floats | None = None
    base_color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)  # Linear, and alpha.
    roughness: float = 1.0
    look: str = ""  # Names what the level may draw it with, in place of its colours.
    texture: bytes | None = None  # A PNG that multiplies `base_color`, for an export.
