"""The pictures of layers. Their first row is the top one, or the one at -z."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError
from engine_runtime.geometry.sampling import Values
from engine_runtime.level import Assets
from engine_runtime.png import decode_png, png_size

type Pixels = NDArray[np.uint8]  # (rows, columns, 4)

MAX_SIDE = 4097
NOISE_SPAN = 8  # How many patches the noise holds before it repeats.


def read_picture(assets: Assets, url: str) -> Pixels:
    if (side := max(png_size(content := assets.read(url)))) > MAX_SIDE:
        cause = f"The picture is {side:,} pixels across; the limit is {MAX_SIDE:,}"
        raise InputError(url, cause, "Scale it down, or export the level again")
    if (pixels := decode_png(content)) is None:
        raise InputError(url, "The picture is not a whole PNG", "Export the level again")
    return pixels


def as_bytes(shares: Values) -> Pixels:
    return (shares.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def periodic_noise(seed: int, size: int, low: float, high: float, fall: float = 1.0) -> Values:
    """Waves from `low` to `high` in each repeat. Its values are spread evenly from 0 to 1."""
    waves = np.hypot(np.fft.fftfreq(size, 1 / size)[:, None], np.fft.rfftfreq(size, 1 / size))
    strength = ((waves >= low) & (waves <= high)) / waves.clip(1) ** fall
    phases = np.random.Generator(np.random.PCG64(seed)).random(waves.shape)
    values = np.fft.irfft2(strength * np.exp(2j * np.pi * phases), (size, size))
    return 1 / (1 + np.exp(-1.7 * values / values.std()))


@cache
def noise_picture() -> Pixels:
    """Red makes a layer's patches, green chooses between two repeats, and blue shades."""
    size = 256
    channels = [periodic_noise(seed, size, NOISE_SPAN / 3, size / 4, 1.8) for seed in (1, 2, 3)]
    return as_bytes(np.dstack([*channels, np.ones((size, size))]))
