"""What a bake made and measured: the contents of `<stem>.lods.json`."""

import json
from dataclasses import asdict, dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

from engine_runtime.errors import InputError
from engine_runtime.files import digest_of

from .options import LodTarget, Options

FORMAT, VERSION = "fieldwalk-lods", 1

_KINDS: dict[Any, Any] = {float: Real, int: Integral, float | None: Real | None}
_KINDS[list[list[float]] | None] = list | None

type Point = tuple[float, float, float]


@dataclass(frozen=True)
class LodReport:
    file: str  # A name in the report's folder.
    triangles: int  # As drawn: every instance counts.
    bytes: int
    sha256: str
    rms_error: float  # Surface distance to the source, both ways, in metres.
    max_error: float
    recipe: str
    switch_distance: float  # Suggested: draw this lod from here outward. 0 for the first.
    target: LodTarget | None = None  # None for the full lod and the billboard.
    missed: str | None = None  # Why the target was not met.
    # Reports of release 1 lack the rest.
    draws: int | None = None
    screen_size: float | None = None  # Pixels across the model, at the switch distance.
    image_error: float | None = None  # RMS sRGB steps from the source, at that size.
    errors_by_size: list[list[float]] | None = None  # Pairs of the last two, largest first.
    good_from: float | None = None  # Where its looks alone would let it take over, in metres.
    overdraw: float | None = None  # Cut-out layers for each covered pixel, if it has any.
    atlas: str | None = None  # A rebuilt lod's, such as "256x128".

    def __post_init__(self) -> None:
        for item in fields(self):
            if not isinstance(getattr(self, item.name), _KINDS.get(item.type, item.type)):
                raise TypeError(f"a level's {item.name} is {getattr(self, item.name)!r}")


@dataclass(frozen=True)
class Rung:
    """A lod that `--auto` would make."""

    triangles: int
    ratio: float  # Of the full model's.
    good_from: float  # In metres.


@dataclass(frozen=True)
class SharedImage:
    file: str
    bytes: int
    sha256: str


@dataclass(frozen=True)
class Report:
    source: str  # The model's file name.
    levels: tuple[LodReport, ...]  # The full lod first.
    bounds: tuple[Point, Point]  # Of the full lod, in glTF's axes.
    quality: str  # The one that ran: "fast" or "best".
    library: str  # Which meshoptimizer, and what it lacks.
    options: Options
    notes: tuple[str, ...] = ()  # What the user should know, one sentence or two each.
    resources: tuple[str, ...] = ()  # Files that the model refers to, relative to it.
    key: str = ""  # Hash of everything that decides the output.
    cached: bool = field(default=False, compare=False)  # This run found the work done. Not saved.
    is_intact: bool = field(default=True, compare=False)  # It was read as written. Not saved.
    images: tuple[SharedImage, ...] = ()  # Those that the lods refer to, beside them.
    hysteresis: float | None = None  # One that suits the switch distances.

    @property
    def files(self) -> tuple[LodReport | SharedImage, ...]:
        return self.levels + self.images

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"format": FORMAT, "version": VERSION} | asdict(self)
        del data["cached"], data["is_intact"]
        for entry, lod in zip(data["levels"], self.levels, strict=True):
            entry["target"] = lod.target and lod.target.to_json()
        data = json.loads(json.dumps(data | {"options": self.options.to_json()}))
        return data | {"checksum": _checksum(data)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        if (data["format"], data["version"]) != (FORMAT, VERSION):
            raise ValueError("another format or version")
        lods = tuple(
            LodReport(**lod | {"target": lod["target"] and LodTarget(**lod["target"])})
            for lod in data["levels"]
        )
        images = tuple(SharedImage(**image) for image in data.get("images", ()))
        if not all(Path(it.file).name == it.file for it in lods + images):
            raise ValueError("a level's file is outside the folder")
        low, high = data["bounds"]
        return cls(
            source=data["source"],
            levels=lods,
            bounds=(tuple(low), tuple(high)),
            quality=data["quality"],
            library=data["library"],
            options=Options.from_json(data["options"]),
            notes=tuple(data["notes"]),
            resources=tuple(map(str, data["resources"])),
            key=data["key"],
            is_intact=data.get("checksum") == _checksum(data),
            images=images,
            hysteresis=data.get("hysteresis"),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a `<stem>.lods.json`."""
        try:
            return cls.from_json(json.loads(path.read_bytes()))
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
        ) as error:
            cause = f"It cannot be read as a bake report of version {VERSION} ({error})"
            raise InputError(str(path), cause, "Bake the model again") from None


def _checksum(data: dict[str, Any]) -> str:
    rest = {key: value for key, value in data.items() if key != "checksum"}
    return digest_of(json.dumps(rest, sort_keys=True).encode())
