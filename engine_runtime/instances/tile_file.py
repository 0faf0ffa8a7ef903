"""The instances of one tile, and the file that holds them."""

import struct
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError
from engine_runtime.level.instance_sets import MAX_IN_A_TILE, InstanceTile
from engine_runtime.records import Floats

FOLDER, SUFFIX = "instances", ".inst"
LARGEST = 1e9

_MAGIC = b"FWINST01"
_HEADER = struct.Struct("<8sI")
_CURE = "Export the level again"


@dataclass(frozen=True, eq=False)
class TileInstances:
    """By species. Within one, those that are drawn furthest come first."""

    counts: NDArray[np.intp]
    transforms: NDArray[np.float32]  # (n, 3, 4): the basis, with the position as a last column.

    @classmethod
    def of(cls, species: NDArray[Any], count: int, positions: Floats, bases: Floats) -> Self:
        """From rows that are in order already. `count` is the number of species."""
        transforms = np.empty((len(species), 3, 4), np.float32)
        transforms[..., :3], transforms[..., 3] = bases, positions
        return cls(np.bincount(species, minlength=count), transforms)

    def __len__(self) -> int:
        return len(self.transforms)

    @property
    def species(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @property
    def positions(self) -> Floats:
        return self.transforms[..., 3].astype(np.float64)

    @property
    def bases(self) -> Floats:
        return self.transforms[..., :3].astype(np.float64)

    @property
    def has_mirrors(self) -> bool:
        first, second, third = np.moveaxis(self.transforms[..., :3], 1, 0)
        return bool((np.einsum("ij,ij->i", first, np.cross(second, third)) < 0).any())

    @property
    def ranks(self) -> Floats:
        """Each one's place within its species, from 0 to 1."""
        firsts = np.repeat(np.cumsum(self.counts) - self.counts, self.counts)
        return (np.arange(len(self)) - firsts + 0.5) / np.repeat(self.counts, self.counts)

    def to_bytes(self) -> bytes:
        arrays = self.counts.astype("<u4"), self.transforms.astype("<f4", copy=False)
        return b"".join([_HEADER.pack(_MAGIC, len(self.counts)), *(it.tobytes() for it in arrays)])


def read_tile(tile: InstanceTile, species: int, content: bytes) -> TileInstances:
    start = _HEADER.size + 4 * species
    if len(content) < _HEADER.size or not content.startswith(_MAGIC):
        raise InputError(tile.url, "This is not a file of instances", _CURE)
    if (found := _HEADER.unpack_from(content)[1]) != species:
        raise InputError(tile.url, f"It has {found:,} species, and its set has {species:,}", _CURE)
    counts = np.frombuffer(content.ljust(start), "<u4", species, _HEADER.size).astype(np.intp)
    if len(content) != start + 48 * counts.sum():
        raise InputError(tile.url, "The file is cut off, or has been added to", _CURE)
    if counts.sum() > MAX_IN_A_TILE:
        cause = f"It has {counts.sum():,} instances; the limit is {MAX_IN_A_TILE:,}"
        raise InputError(tile.url, cause, "Split it into several tiles")
    transforms = np.frombuffer(content, "<f4", offset=start).reshape(-1, 3, 4)
    if not np.abs(transforms).max(initial=0) <= LARGEST:
        raise InputError(tile.url, "The file is damaged", _CURE)
    return TileInstances(counts, transforms)


def tile_url(owner: str, name: str) -> str:
    return f"{FOLDER}/{owner}-{name}{SUFFIX}"
