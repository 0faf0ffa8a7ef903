"""Reverb: a sound convolved with a room's echo. Both outputs play the very same samples."""

import functools
from typing import NamedTuple

import numpy as np

from engine_runtime.records import Floats

from .clips import DecodedSound

LONGEST_SOURCE = 15.0  # In seconds. A longer one-shot is music or speech, and stays dry.


class Preset(NamedTuple):
    label: str
    seconds: float  # Until the echo is 60 dB down.
    delay: float  # Until it begins.
    dull_hz: float  # Above this, it dies twice as soon.


PRESETS = {
    "room": Preset("Room", 0.5, 0.008, 3500),
    "corridor": Preset("Corridor", 1.0, 0.012, 4500),
    "hall": Preset("Hall", 1.9, 0.025, 3000),
    "cave": Preset("Cave", 3.4, 0.045, 1800),
}


def tail_seconds(preset: str) -> float:
    return PRESETS[preset].delay + PRESETS[preset].seconds


def echo_of(clip: DecodedSound, preset: str) -> DecodedSound:
    """In stereo, and without the sound itself."""
    impulse = _impulse(preset, clip.rate)
    count = len(clip.samples) + len(impulse) - 1
    size = 1 << count.bit_length()
    spectrum = np.fft.rfft(clip.samples.mean(axis=1), size)[:, None]
    samples = np.fft.irfft(spectrum * np.fft.rfft(impulse, size, axis=0), size, axis=0)
    return DecodedSound(samples[:count].astype(np.float32), clip.rate)


@functools.lru_cache(8)
def _impulse(preset: str, rate: int) -> Floats:
    """Noise that dies away. What it leaves undulled comes back with as much energy as went in."""
    _, seconds, delay, dull_hz = PRESETS[preset]
    times = np.arange(max(2, round(seconds * rate)))[:, None] / rate
    noise = np.random.default_rng(0).normal(size=(len(times), 2))
    response = 1 / (1 + (np.fft.rfftfreq(len(times), 1 / rate)[:, None] / dull_hz) ** 4)
    low = np.fft.irfft(np.fft.rfft(noise, axis=0) * response, len(times), axis=0)
    decay = 10 ** (-3 * times / seconds)
    impulse = (low + (noise - low) * decay) * decay / np.linalg.norm(decay)
    return np.pad(impulse, ((round(delay * rate), 0), (0, 0)))
