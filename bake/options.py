"""What to bake. Plain data: hashable, picklable, and JSON through `to_json` and `from_json`."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from engine_runtime.errors import InputError

type Quality = Literal["auto", "fast", "best"]

BEST_UP_TO_TRIANGLES = 20_000  # Where "auto" changes from "best" to "fast".
MAX_LODS = 16
# Of the JSON when unset, since files of release 1 hold digests of it without them.
_LEFT_OUT = ("atlas", "keep", "auto", "share_images")


@dataclass(frozen=True)
class LodTarget:
    """One lod, asked for in exactly one way."""

    ratio: float | None = None  # Share of the drawn triangles to keep.
    triangles: int | None = None
    error: float | None = None  # Largest allowed surface distance, in metres.

    def __post_init__(self) -> None:
        if len(self.to_json()) != 1:
            cure = "Give one of ratio, triangles and error"
            raise InputError("target", "It must be asked for in exactly one way", cure)
        if self.ratio is not None and not 0 < self.ratio <= 1:
            cure = "Give a share above 0 and at most 1, such as 0.5"
            raise InputError("ratio", f"{self.ratio:g} is out of range", cure)
        if self.triangles is not None and self.triangles < 1:
            raise InputError("triangles", f"{self.triangles} is too few", "Give 1 or more")
        if self.error is not None and not 0 < self.error < math.inf:
            cure = "Give a distance in metres above 0, such as 0.01"
            raise InputError("error", f"{self.error:g} is out of range", cure)

    def count(self, full: int) -> float:
        """Of a target by ratio or by triangles, for a source of `full` triangles."""
        return self.triangles or full * (self.ratio or 1)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Options:
    # The lods after the full one, finest first.
    targets: tuple[LodTarget, ...] = (
        LodTarget(ratio=0.5),
        LodTarget(ratio=0.25),
        LodTarget(ratio=0.1),
    )
    quality: Quality = "auto"  # "best" takes seconds even on a small model; "fast" does not.
    lock_borders: bool = False  # Open edges stay put, so that kit pieces still meet.
    protect: str = ""  # A vertex attribute. Vertices where it is above 0.5 stay.
    foliage: bool = True  # Thin and grow leaf cards.
    billboard: bool = False  # One more lod after the targets, of textured planes.
    halve_textures: bool = False
    compress: bool = False  # KHR_mesh_quantization and EXT_meshopt_compression.
    html: bool = False  # Also write <stem>.lods.html.
    pixel_error: float = 4.0  # Switch where a lod's largest error shrinks to this many pixels.
    hysteresis: float = 6.0  # The first switch distance lies beyond it.
    library: str = ""  # Path of meshoptimizer; empty to look for it.
    atlas: bool = False  # A lod may be rebuilt, with one material and baked textures.
    keep: tuple[str, ...] = ()  # Nodes that stay separate in a rebuilt lod. * and ? match any.
    auto: bool = False  # Choose the lods and their distances by looks. `targets` is ignored.
    share_images: bool = False  # Write the model's images once, beside the lods.

    def __post_init__(self) -> None:
        object.__setattr__(self, "targets", tuple(self.targets))
        object.__setattr__(self, "keep", tuple(self.keep))
        if self.keep and not self.atlas:
            cure = "Add --atlas, or leave it out: without it every node stays separate"
            raise InputError("keep", "It applies only to levels with an atlas", cure)
        if len(self.targets) > MAX_LODS:
            cause = f"{len(self.targets)} levels are too many"
            raise InputError("targets", cause, f"Ask for at most {MAX_LODS}")
        if self.quality not in ("auto", "fast", "best"):
            raise InputError("quality", f"{self.quality!r} is unknown", "Use fast, best or auto")
        if not 0 < self.pixel_error < math.inf:
            raise InputError("pixel error", "It must be a number above 0", "Try 4")
        if not 0 <= self.hysteresis < math.inf:
            raise InputError("hysteresis", "It must be a distance of 0 or more", "Try 6")
        for kind, falling in (("ratio", True), ("triangles", True), ("error", False)):
            values = [value for target in self.targets if (value := getattr(target, kind))]
            if values != sorted(values, reverse=falling):
                listed = ", ".join(f"{value:g}" for value in values)
                raise InputError(kind, f"{listed} are out of order", "List the finest level first")

    def to_json(self) -> dict[str, Any]:
        data = asdict(self) | {"targets": [target.to_json() for target in self.targets]}
        return {name: value for name, value in data.items() if value or name not in _LEFT_OUT}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        targets: dict[str, Any] = {"targets": [LodTarget(**target) for target in data["targets"]]}
        return cls(**data | targets)
