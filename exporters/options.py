"""What may be asked of an export."""

from collections.abc import Callable
from dataclasses import dataclass, field

from bake import Codecs

from .memo import Memo

type Progress = Callable[[str, float], None]  # A label, and the fraction done. May raise to cancel.


@dataclass(frozen=True)
class GltfOptions:
    """All off by default, because many engines refuse or misread these extensions."""

    compress: bool = False  # EXT_meshopt_compression and KHR_mesh_quantization, in every GLB.
    instancing: bool = False  # EXT_mesh_gpu_instancing, in level.glb.
    lods: bool = False  # MSFT_lod, in level.glb.
    terrain_error: float | None = None  # In metres. Draws level.glb's terrain as simplified tiles.


@dataclass(frozen=True)
class Tools:
    """What the caller lends an export."""

    codecs: Codecs = field(default_factory=Codecs)
    library: str = ""  # The meshoptimizer that the user chose.
    memo: Memo = field(default_factory=Memo)  # Keep it for the next export of the same level.
