"""Triangles that the rules generate, as both the viewport and the exporters draw them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Floats


class Textures(NamedTuple):
    """PNG files, as glTF takes them."""

    colour: bytes
    normal: bytes | None = None
    roughness: bytes | None = None
    repeats: bool = False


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
    textures: Textures | None = None  # For an export.
    # Of water: a share of its alpha for each vertex, and its [x, z] speed there.
    opacity: Floats | None = None
    flow: Floats | None = None

    @property
    def arrays(self) -> dict[str, Floats]:
        """Those of its fields that it has a row of for each vertex."""
        names = "positions", "colors", "normals", "uvs", "opacity", "flow"
        return {name: it for name in names if (it := getattr(self, name)) is not None}

    def but(self, **changes: Any) -> "Surface":
        return replace(self, **changes)

    def part(self, triangles: NDArray[Any]) -> "Surface":
        """With only the vertices that these use."""
        used, corners = np.unique_inverse(triangles)
        kept = {name: values[used] for name, values in self.arrays.items()}
        return self.but(triangles=corners.reshape(-1, 3).astype(np.int32), **kept)


def joined(name: str, surfaces: Sequence[Surface]) -> Surface:
    """Surfaces of one material and with the same arrays, as one."""
    starts = np.cumsum([0] + [len(part.positions) for part in surfaces]).tolist()
    triangles = [part.triangles + at for part, at in zip(surfaces, starts, strict=False)]
    arrays = {it: np.concatenate([getattr(p, it) for p in surfaces]) for it in surfaces[0].arrays}
    return surfaces[0].but(name=name, triangles=np.concatenate(triangles), **arrays)
