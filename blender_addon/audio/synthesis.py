"""The ready sounds. Noise is shaped in the frequency domain, so that loops are seamless."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine_runtime.audio.clips import DecodedSound, wav_bytes
from engine_runtime.records import Floats

RATE = 24_000
_LOOP_SECONDS = 8


class ReadySound(NamedTuple):
    label: str
    synthesise: Callable[[np.random.Generator], Floats]
    peak: float
    loops: bool = True


def ready_wav(name: str) -> bytes:
    sound = READY_SOUNDS[name]
    samples = sound.synthesise(np.random.default_rng(list(READY_SOUNDS).index(name)))
    return wav_bytes(DecodedSound((samples * sound.peak / np.abs(samples).max())[:, None], RATE))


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


def _room(random: np.random.Generator) -> Floats:
    air = _noise(random, 110, 0.9, _LOOP_SECONDS) + 0.08 * _noise(random, 700, 1, _LOOP_SECONDS)
    return air + 0.25 * np.sin(math.tau * 100 * _times(_LOOP_SECONDS))


def _cave(random: np.random.Generator) -> Floats:
    loop = 0.08 * _noise(random, 70, 0.7, _LOOP_SECONDS)
    for second in random.uniform(0, _LOOP_SECONDS, 7):
        pitch = random.uniform(700, 1500)
        for echo in range(4):
            _mix_in(loop, 0.5 * 0.4**echo * _glide(pitch, pitch * 1.9, 0.05), second + 0.21 * echo)
    return loop


def _fire(random: np.random.Generator) -> Floats:
    flicker = 1 + 0.4 * _noise(random, 3, 1, _LOOP_SECONDS)
    loop = 0.1 * _noise(random, 130, 1, _LOOP_SECONDS) * flicker
    for second in random.uniform(0, _LOOP_SECONDS, 160):
        snap = _noise(random, random.uniform(1200, 5000), 0.8, 0.03) * np.exp(-_times(0.03) * 260)
        _mix_in(loop, 0.6 * random.random() ** 3 * snap, second)
    return loop


def _knock(random: np.random.Generator, hertz: float, decay: float, click: float) -> Floats:
    time = _times(0.2)
    body = _noise(random, hertz, 0.35, 0.2) * np.exp(-time * decay)
    return (body + click * _noise(random, 3200, 0.8, 0.2) * np.exp(-time * 140)) * np.tanh(
        time * 900
    )


def _creak(random: np.random.Generator) -> Floats:
    """A hinge sticks and slips, faster and then slower."""
    time = _times(0.9)
    rate = 55 + 45 * np.sin(np.pi * time / 0.9) + 6 * _noise(random, 9, 1, 0.9)
    slips = np.diff(np.floor(np.cumsum(rate) / RATE), prepend=0)
    ring = sum(np.sin(math.tau * it * time[:400]) for it in (520, 870, 1490))
    return np.convolve(slips, ring * np.exp(-time[:400] * 320), "same") * np.hanning(len(time))


# Each one's place is its seed, so new ones go last.
READY_SOUNDS = {
    "meadow": ReadySound("Meadow", _wind, 0.35),
    "forest": ReadySound("Forest", _forest, 0.45),
    "river": ReadySound("River", _river, 0.45),
    "chimes": ReadySound("Wind Chimes", _chimes, 0.35),
    "step": ReadySound("Step on Earth", _step, 0.22, loops=False),
    "bell": ReadySound("Bell", lambda _random: _bell(440, 2.5), 0.4, loops=False),
    "room": ReadySound("Quiet Room", _room, 0.15),
    "cave": ReadySound("Cave", _cave, 0.35),
    "step-wood": ReadySound("Step on Wood", lambda it: _knock(it, 190, 30, 0.25), 0.3, loops=False),
    "step-stone": ReadySound("Step on Stone", lambda it: _knock(it, 420, 70, 1), 0.25, loops=False),
    "door": ReadySound("Door", _creak, 0.35, loops=False),
    "fire": ReadySound("Fire", _fire, 0.5),
}
