"""What may be asked of an export."""

from collections.abc import Callable
from dataclasses import dataclass, field

from bake import Codecs
from engine_runtime.audio.clips import SoundDecoder
from engine_runtime.errors import InputError

from .build_cache import BuildCache

TERRAIN_ERROR = 0.05  # Metres. Less than a road lies above the ground, so the tiles never hide one.
SMALLEST_TEXTURE = 16


@dataclass(frozen=True)
class GltfOptions:
    """All off by default, because many engines refuse or misread these extensions."""

    compress: bool = False  # EXT_meshopt_compression and KHR_mesh_quantization, in every GLB.
    instancing: bool = False  # EXT_mesh_gpu_instancing, in level.glb.
    lods: bool = False  # MSFT_lod, in level.glb.
    terrain_error: float | None = None  # In metres. Draws level.glb's terrain as simplified tiles.
    max_texture_size: int | None = None  # In pixels. Every target takes this one.
    collision: bool = False  # A second scene in level.glb, of all that is solid.

    def __post_init__(self) -> None:
        if self.max_texture_size is not None and self.max_texture_size < SMALLEST_TEXTURE:
            cause = f"Textures cannot be kept within {self.max_texture_size} pixels"
            raise InputError(
                "texture size", cause, f"Give {SMALLEST_TEXTURE} or more, such as 1024"
            )
        if self.terrain_error is not None and not 0 < self.terrain_error <= 1000:
            cause = f"The terrain's tiles cannot be within {self.terrain_error:g} m"
            raise InputError("terrain error", cause, "Give a distance above 0, such as 0.05")


@dataclass(frozen=True)
class Tools:
    """What the caller lends an export."""

    codecs: Codecs = field(default_factory=Codecs)
    library: str = ""  # The meshoptimizer that the user chose.
    # Keep it for the next export of the same level.
    build_cache: BuildCache = field(default_factory=BuildCache)
    decode_sound: SoundDecoder | None = None  # Plain WAV needs none.
    as_radiance: Callable[[bytes], bytes | None] | None = None  # An OpenEXR file, converted.
