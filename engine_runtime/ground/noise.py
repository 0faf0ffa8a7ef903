"""The engine's value noise, and the mottle of its ground colours.

Pass x as a row, shaped (1, n), and z as a column, shaped (m, 1), to sample a grid: the result is
the same to the last bit, and many times faster.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from engine_runtime.geometry.blending import ease, mix
from engine_runtime.javascript import to_int32, to_uint32
from engine_runtime.records import Floats
from engine_runtime.rng import fnv

type Bits = NDArray[np.uint32]
type Lattice = Callable[[Bits, Bits], Floats]

_TOP = 2.0**32 - 1
_FEW = 1500


def noise_seed(seed: str | float | None) -> int:
    if seed is None:
        return 1337
    return to_int32(fnv(seed) if isinstance(seed, str) else seed)


def lattice(seed: int | Bits, i: Bits, j: Bits) -> Floats:
    bits = ((seed if isinstance(seed, np.ndarray) else np.uint32(to_uint32(seed))) ^ i) * np.uint32(
        0x27D4EB2D
    )
    bits = (bits ^ j) * np.uint32(0x85EBCA6B)
    bits = (bits ^ (bits >> 15)) * np.uint32(0x2C1B3C6D)
    return (bits ^ (bits >> 12)) / _TOP


def value_noise(x: Floats, z: Floats, seed: int | Bits) -> Floats:
    return _interpolate(partial(lattice, seed), x, z) * 2 - 1


@dataclass(frozen=True, kw_only=True)
class Fractal:
    seed: int
    frequency: float
    octaves: float
    ridged: bool = False
    lacunarity: float = 2.0
    persistence: float = 0.5

    def layers(self) -> tuple[list[tuple[int, float, float]], float]:
        """Each octave's seed, frequency and amplitude, and the sum of the amplitudes."""
        layers, frequency, amplitude, norm = [], self.frequency, 1.0, 0.0
        for octave in range(math.ceil(self.octaves)):
            layers.append((self.seed + 1013 * octave, frequency, amplitude))
            norm += amplitude
            frequency, amplitude = frequency * self.lacunarity, amplitude * self.persistence
        return layers, norm

    def __call__(self, x: Floats, z: Floats) -> Floats:
        layers, norm = self.layers()
        total = np.zeros(np.broadcast_shapes(x.shape, z.shape))
        if norm == 0:
            return total
        for noise, (_, _, amplitude) in zip(_octaves(layers, x, z), layers, strict=True):
            total += (1 - 2 * np.abs(noise) if self.ridged else noise) * amplitude
        return total / norm


def mottle(x: Floats, z: Floats) -> Floats:
    broad = _interpolate(_mottle_lattice, x * 0.12, z * 0.12)
    fine = _interpolate(_mottle_lattice, (x + 41.7) * 0.372, (z - 19.3) * 0.372)
    return 0.65 * broad + 0.35 * fine


def is_grid(x: Floats, z: Floats) -> bool:
    return x.ndim == z.ndim == 2 and x.shape[0] == z.shape[1] == 1


def _octaves(layers: list[tuple[int, float, float]], x: Floats, z: Floats) -> Iterable[Floats]:
    """For few points all at once, since the calls then cost more than the arithmetic."""
    shape = np.broadcast_shapes(x.shape, z.shape)
    if math.prod(shape) > _FEW:
        return (value_noise(x * frequency, z * frequency, seed) for seed, frequency, _ in layers)
    seeds = np.array([to_uint32(seed) for seed, _, _ in layers], dtype=np.uint32)
    scales = np.array([frequency for _, frequency, _ in layers]).reshape(-1, 1, 1)
    x, z = np.atleast_2d(x, z)
    return value_noise(x * scales, z * scales, seeds.reshape(-1, 1, 1)).reshape(len(layers), *shape)


def _mottle_lattice(i: Bits, j: Bits) -> Floats:
    bits = np.uint32(1) ^ (i * np.uint32(374761393)) ^ (j * np.uint32(668265263))
    bits = (bits ^ (bits >> 13)) * np.uint32(1274126177)
    return (bits ^ (bits >> 16)) / _TOP


def _interpolate(values: Lattice, x: Floats, z: Floats) -> Floats:
    left, top = np.floor(x), np.floor(z)
    across, down = ease(x - left), ease(z - top)
    i, j = _bits(left), _bits(top)

    def rows(at: Bits) -> Floats:
        return mix(values(i, at), values(i + 1, at), across)

    if is_grid(x, z):
        distinct, which = np.unique(np.concatenate([j, j + 1]).ravel(), return_inverse=True)
        blended = rows(distinct[:, None])
        return mix(blended[which[: len(j)]], blended[which[len(j) :]], down)
    return mix(rows(j), rows(j + 1), down)


def _bits(whole: Floats) -> Bits:
    if not np.abs(whole).max(initial=0) < 2.0**62:
        whole = np.fmod(np.where(np.isfinite(whole), whole, 0), 2.0**32)
    return whole.astype(np.int64).astype(np.uint32)
