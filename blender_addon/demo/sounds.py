"""The demo's sounds. Noise is shaped in the frequency domain, so that loops are seamless."""

import math
import wave
from collections.abc import Callable
from pathlib import Path

import numpy as np

from engine_runtime.records import Floats

RATE = 24_000
_LOOP_SECONDS = 8


def write_sounds(folder: Path) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = {}
    for seed, (name, (synthesise, peak)) in enumerate(_SOUNDS.items()):
        samples = synthesise(np.random.default_rng(seed))
        paths[name] = folder / f"{name}.wav"
        with wave.open(str(paths[name]), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples * peak / np.abs(samples).max() * 32767).astype("<i2"))
    return paths


def _times(seconds: float) -> Floats:
    return np.arange(round(seconds * RATE)) / RATE


def _noise(random: np.random.Generator, hertz: float, octaves: float, seconds: float) -> Floats:
    count = len(_times(seconds))
    frequencies = np.maximum(np.fft.rfftfreq(count, 1 / RATE), 1e-3)
    band = np.exp(-0.5 * (np.log2(frequencies / hertz) / octaves) ** 2)
    samples = np.fft.irfft(np.fft.rfft(random.normal(size=count)) * band, count)
    return samples / samples.std()


def _mix_in(loop: Floats, samples: Floats, second: float) -> None:
    loop[(np.arange(len(samples)) + round(second * RATE)) % len(loop)] += samples


def _glide(start: float, end: float, seconds: float) -> Floats:
    pitch = np.geomspace(start, end, len(_times(seconds)))
    return np.sin(math.tau * np.cumsum(pitch) / RATE) * np.hanning(len(pitch))


def _wind(random: np.random.Generator) -> Floats:
    gusts = 1 + 0.35 * _noise(random, 0.25, 0.8, _LOOP_SECONDS)
    whistle = _noise(random, 900, 0.4, _LOOP_SECONDS) * gusts**2
    return _noise(random, 240, 1.0, _LOOP_SECONDS) * gusts + 0.15 * whistle


def _forest(random: np.random.Generator) -> Floats:
    loop = 0.03 * _wind(random) + 0.012 * _noise(random, 4000, 0.8, _LOOP_SECONDS)
    for second in np.arange(9) * _LOOP_SECONDS / 9 + random.uniform(0, 0.5, 9):
        pitch, slide = random.uniform(2200, 4200), random.uniform(0.7, 1.35)
        length, loudness = random.uniform(0.05, 0.13), random.uniform(0.08, 0.35)
        for note in range(random.integers(2, 7)):
            chirp = _glide(pitch * 0.98**note, pitch * slide, length)
            _mix_in(loop, loudness * chirp, second + note * length * 1.5)
    return loop


def _river(random: np.random.Generator) -> Floats:
    ripple = 1 + 0.25 * _noise(random, 7, 1, _LOOP_SECONDS)
    loop = 0.2 * _noise(random, 1100, 1.3, _LOOP_SECONDS) * ripple
    for second in random.uniform(0, _LOOP_SECONDS, 500):
        pitch = random.uniform(350, 1600)
        _mix_in(loop, random.uniform(0.1, 0.5) * _glide(pitch, pitch * 1.6, 0.035), second)
    return loop


def _bell(hertz: float, seconds: float) -> Floats:
    time = _times(seconds)
    partials = [(1, 1), (2.76, 0.4), (5.4, 0.15)]
    ring = sum(
        level * np.sin(math.tau * hertz * ratio * time) * np.exp(-time * ratio * 5 / seconds)
        for ratio, level in partials
    )
    return ring * np.minimum(time * 400, 1) * (1 - time / seconds)


def _chimes(random: np.random.Generator) -> Floats:
    loop = np.zeros(_LOOP_SECONDS * RATE)
    for second in random.uniform(0, _LOOP_SECONDS, 12):
        pitch = 660 * 2 ** (random.choice([0, 2, 4, 7, 9, 12]) / 12)
        _mix_in(loop, random.uniform(0.3, 1) * _bell(pitch, 2.5), second)
    return loop


def _step(random: np.random.Generator) -> Floats:
    time = _times(0.2)
    thud, crunch = _noise(random, 140, 0.8, 0.2), _noise(random, 2200, 1, 0.2)
    return (thud * np.exp(-time * 40) + 0.35 * crunch * np.exp(-time * 28)) * np.tanh(time * 250)


_SOUNDS: dict[str, tuple[Callable[[np.random.Generator], Floats], float]] = {
    "meadow": (_wind, 0.35),
    "forest": (_forest, 0.45),
    "river": (_river, 0.45),
    "chimes": (_chimes, 0.35),
    "step": (_step, 0.22),
    "bell": (lambda _random: _bell(440, 2.5), 0.4),
}
