"""What the background Blender is asked to bake, and what it gives back."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from engine_runtime.records import Floats, Point3

# A material's channels, by their names in the Principled BSDF.
COLOUR, METALLIC, ROUGHNESS = "Base Color", "Metallic", "Roughness"
NORMAL, EMISSION, ALPHA = "Normal", "Emission Color", "Alpha"
UNDEFORMED = "Fieldwalk Undeformed"  # An attribute: positions, for Generated coordinates.
NUMBERS = (ALPHA, ROUGHNESS, METALLIC)  # One bake holds all three, as red, green and blue.
# The image that holds each channel, and its part of that image, as glTF lays them out.
HOMES = {
    COLOUR: ("colour", "Color"),
    ALPHA: ("colour", "Alpha"),
    ROUGHNESS: ("finish", "Green"),
    METALLIC: ("finish", "Blue"),
    EMISSION: ("emission", "Color"),
    NORMAL: ("normal", "Color"),
}


@dataclass(frozen=True)
class Stand:
    """How a mesh stands in the scene, as far as a material can tell."""

    matrix: tuple[float, ...] = tuple(np.eye(4).ravel().tolist())
    name: str = ""  # Object Info's Random follows it. Empty where many placements share a bake.
    colour: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    index: int = 0
    properties: tuple[tuple[str, tuple[float, ...]], ...] = ()  # As RGBA, for Attribute nodes.

    @property
    def placing(self) -> Floats:
        return np.reshape(self.matrix, (4, 4))


@dataclass(frozen=True)
class Order:
    file: Path  # A .blend with one mesh, and one node group that has an output for each channel.
    channels: tuple[str, ...]
    stand: Stand
    faces: np.typing.NDArray[np.bool_]  # Those that have the material.
    tile_size: tuple[int, int] | None  # With it, the mesh is a flat tile that fills the image.
    pixels_per_unit: float
    largest: int


@dataclass
class Baked:
    factors: dict[str, Point3] = field(default_factory=dict)  # By channel.
    varying: tuple[str, ...] = ()  # The channels whose factor multiplies an image.
    images: dict[str, bytes] = field(default_factory=dict)  # As PNG.
    uvs: Floats | None = None  # For each corner of the faces. None if the mesh's own serve.
    is_cut_out: bool = False  # Its alpha is all or nothing.

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {"varying": self.varying, "is_cut_out": self.is_cut_out}
        arrays |= {f"factor:{name}": it for name, it in self.factors.items()}
        arrays |= {f"image:{name}": np.frombuffer(it, np.uint8) for name, it in self.images.items()}
        arrays |= {} if self.uvs is None else {"uvs": self.uvs}
        np.savez(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Baked":
        arrays = np.load(io.BytesIO(content))

        def named(kind: str) -> dict[str, Any]:
            return {it.partition(":")[2]: arrays[it] for it in arrays if it.startswith(f"{kind}:")}

        return cls(
            {name: tuple(it.tolist()) for name, it in named("factor").items()},
            tuple(arrays["varying"].tolist()),
            {name: it.tobytes() for name, it in named("image").items()},
            arrays.get("uvs"),
            bool(arrays["is_cut_out"]),
        )
