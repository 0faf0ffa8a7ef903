"""The offline output: the mixer's channels as a stereo WAV file."""

import functools
import wave
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from .channels import LOWPASS_Q, Channel, Mix, filters
from .clips import DecodedSound, SoundDecoder
from .files import SoundFiles

RATE = 48000

type _Planes = NDArray[np.float32]  # (1 or 2, frames)

# Sounds are resampled and filtered a stretch at a time, so a long file costs only what is heard.
_STRETCH_SECONDS = 4
_STRETCH = _STRETCH_SECONDS * RATE
_KEPT_STRETCHES = 256
_BLOCKS_A_WRITE = 30
_SILENT = (None, 0.0, 0.0)


class WavWriter:
    """Call `follow` after each tick, then `close`."""

    def __init__(self, file: BinaryIO, files: SoundFiles, decoder: SoundDecoder) -> None:
        self.frames = 0
        self.peak = 0.0  # Once closed. Above 1, the file is clipped.
        self._files, self._decoder = files, decoder
        self._seconds = 0.0
        self._blocks: list[_Planes] = []
        # By key, start and cutoff: the left and right gains at the last tick.
        self._layers: dict[tuple[str | int, float, float], tuple[Channel, float, float]] = {}
        self._stretch = functools.lru_cache(_KEPT_STRETCHES)(_stretch)
        self._writer = wave.Wave_write(file)
        self._writer.setparams((2, 2, RATE, 0, "NONE", ""))

    def follow(self, mix: Mix) -> None:
        """Each gain moves in a straight line from its value at the last tick."""
        self._seconds += mix.until - mix.since
        count = round(self._seconds * RATE) - self.frames
        before, self._layers = self._layers, {}
        for channel in mix.channels:
            for cutoff, left, right in channel.layers():
                if left or right:
                    self._layers[channel.key, channel.started, cutoff] = channel, left, right
        rows: list[_Planes] = []
        gains: list[tuple[float, float, float, float]] = []  # Left and right, before and now.
        for key, (channel, _, _) in (before | self._layers).items():
            first = round((mix.since - channel.started) * RATE)
            planes = self._samples(channel, key[2], first, count)
            if planes is None:
                continue
            _, left, right = self._layers.get(key, _SILENT)
            _, was_left, was_right = before.get(key, _SILENT)
            if first <= 0 and not channel.loops:
                was_left, was_right = left, right  # Keep a one-shot's attack.
            rows.append(planes)
            if len(planes) == 1:
                gains.append((was_left, was_right, left, right))
            else:
                gains += [(was_left, 0, left, 0), (0, was_right, 0, right)]
        if not rows:
            self._write(np.zeros((2, count), np.float32))
            return
        sums = np.array(gains, np.float32).T @ np.concatenate(rows)
        self._write(sums[:2] + (sums[2:] - sums[:2]) * _ramp(count))

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _samples(self, channel: Channel, cutoff: float, first: int, count: int) -> _Planes | None:
        clip = self._files.clip(
            channel.url, self._decoder, loops=channel.loops, reverb=channel.reverb
        )
        if clip is None or count <= 0:
            return None
        parts = []
        while count:
            index, offset = divmod(first, _STRETCH)
            start = index * _STRETCH_SECONDS * clip.rate
            start = start % len(clip.samples) if channel.loops else start
            parts.append(
                self._stretch(clip, channel.loops, cutoff, start)[:, offset : offset + count]
            )
            first, count = first + parts[-1].shape[1], count - parts[-1].shape[1]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def _write(self, block: _Planes) -> None:
        self.frames += block.shape[1]
        self._blocks.append(block)
        if len(self._blocks) >= _BLOCKS_A_WRITE:
            self._flush()

    def _flush(self) -> None:
        planes = np.concatenate(self._blocks or [np.zeros((2, 0), np.float32)], axis=1)
        self._blocks.clear()
        self.peak = float(np.abs(planes).max(initial=self.peak))
        whole = np.empty(planes.shape[::-1], np.int16)
        whole[:, 0], whole[:, 1] = np.rint(np.clip(planes, -1, 1) * 32767)
        self._writer.writeframesraw(whole.tobytes())


@functools.lru_cache(4)
def _ramp(count: int) -> NDArray[np.float32]:
    return np.linspace(0, 1, count + 1, dtype=np.float32)[1:]


def _stretch(clip: DecodedSound, loops: bool, cutoff: float, start: int) -> _Planes:
    """At the output's rate, from a frame of the clip."""
    if clip.rate == RATE and not filters(cutoff, clip.rate):
        return _excerpt(clip, start, _STRETCH, loops=loops)
    # A second on either side takes up the edge effects of the Fourier transform.
    seconds = _STRETCH_SECONDS + 2
    excerpt = _excerpt(clip, start - clip.rate, seconds * clip.rate, loops=loops)
    spectrum = np.fft.rfft(excerpt, norm="forward")
    if filters(cutoff, clip.rate):
        spectrum *= _lowpass(cutoff, clip.rate, seconds)
    return np.fft.irfft(spectrum, seconds * RATE, norm="forward")[:, RATE:-RATE].astype(np.float32)


def _excerpt(clip: DecodedSound, start: int, count: int, *, loops: bool) -> _Planes:
    samples, planes = clip.samples, np.zeros((clip.samples.shape[1], count), np.float32)
    starts = range(-(start % len(samples)), count, len(samples)) if loops else [-start]
    for at in starts:
        part = samples[max(0, -at) : max(0, count - at)]
        planes[:, max(0, at) : max(0, at) + len(part)] = part.T
    return planes


@functools.lru_cache(8)
def _lowpass(cutoff: float, rate: int, seconds: int) -> NDArray[np.complex64]:
    """The response of the second-order filter that Blender's audio library applies."""
    frequencies = np.fft.rfftfreq(seconds * rate, 1 / rate)
    s = 1j * np.tan(np.pi * frequencies / rate) / np.tan(np.pi * cutoff / rate)
    return (1 / (s * s + s / LOWPASS_Q + 1)).astype(np.complex64)
