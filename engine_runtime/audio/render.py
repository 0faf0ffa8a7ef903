"""The offline output: the mixer's channels as a stereo WAV file."""

import functools
import wave
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from .channels import LOWPASS_Q, Channel, Mix, filters
from .clips import Clip, Decoder
from .files import SoundFiles

RATE = 48000

type _Planes = NDArray[np.float32]  # (1 or 2, frames)
type _Layer = tuple[Channel, float, float, float]  # With its cutoff and its two gains.

# Sounds are resampled and filtered a stretch at a time, so a long file costs only what is heard.
_STRETCH_SECONDS = 4
_STRETCH = _STRETCH_SECONDS * RATE
_KEPT_STRETCHES = 160


class Recorder:
    """Call `follow` after each tick, then `close`."""

    def __init__(self, file: BinaryIO, files: SoundFiles, decoder: Decoder) -> None:
        self.frames = 0
        self.peak = 0.0  # Above 1, the file is clipped.
        self._files, self._decoder = files, decoder
        self._seconds = 0.0
        self._layers: dict[tuple[str | int, float, float], _Layer] = {}
        self._stretch = functools.lru_cache(_KEPT_STRETCHES)(self._make_stretch)
        self._writer = wave.Wave_write(file)
        self._writer.setparams((2, 2, RATE, 0, "NONE", ""))

    def follow(self, mix: Mix) -> None:
        """Each gain moves in a straight line from its value at the last tick."""
        self._seconds += mix.until - mix.since
        count = round(self._seconds * RATE) - self.frames
        block = np.zeros((2, count), np.float32)
        before, self._layers = self._layers, {}
        for channel in mix.channels:
            for cutoff, left, right in channel.layers():
                if left or right:
                    key = (channel.key, channel.started, cutoff)
                    self._layers[key] = channel, cutoff, left, right
        for key in {**before, **self._layers}:
            old, new = before.get(key), self._layers.get(key)
            channel, cutoff, _, _ = new or before[key]
            first = round((mix.since - channel.started) * RATE)
            start, end = old[2:] if old else (0.0, 0.0), new[2:] if new else (0.0, 0.0)
            if first <= 0 and not channel.loops:
                start = end  # Keep a one-shot's attack.
            self._add(block, channel, cutoff, first, start, end)
        self._write(block)

    def close(self) -> None:
        self._writer.close()

    def _add(
        self,
        block: _Planes,
        channel: Channel,
        cutoff: float,
        first: int,
        start: tuple[float, float],
        end: tuple[float, float],
    ) -> None:
        count, done = block.shape[1], 0
        gains = np.array(start, np.float32)[:, None]
        if start != end:
            gains = gains + (np.array(end, np.float32)[:, None] - gains) * _ramp(count)
        while done < count:
            index, offset = divmod(first + done, _STRETCH)
            stretch = self._stretch(channel.url, channel.loops, cutoff, index)
            if stretch is None:
                return
            part = slice(done, min(count, done + _STRETCH - offset))
            samples = stretch[:, offset : offset + part.stop - done]
            block[:, part] += samples * (gains if start == end else gains[:, part])
            done = part.stop

    def _make_stretch(self, url: str, loops: bool, cutoff: float, index: int) -> _Planes | None:
        clip = self._files.clip(url, self._decoder, loops=loops)
        if clip is None:
            return None
        second = index * _STRETCH_SECONDS
        if clip.rate == RATE and not filters(cutoff, clip.rate):
            return _excerpt(clip, second, _STRETCH_SECONDS, loops=loops)
        # A second on either side takes up the edge effects of the Fourier transform.
        seconds = _STRETCH_SECONDS + 2
        spectrum = np.fft.rfft(_excerpt(clip, second - 1, seconds, loops=loops), norm="forward")
        if filters(cutoff, clip.rate):
            spectrum *= _lowpass(cutoff, clip.rate, seconds)
        resampled = np.fft.irfft(spectrum, seconds * RATE, norm="forward")
        return resampled[:, RATE:-RATE].astype(np.float32)

    def _write(self, block: _Planes) -> None:
        self.frames += block.shape[1]
        self.peak = float(np.abs(block).max(initial=self.peak))
        whole = np.rint(np.clip(block, -1, 1) * 32767).astype(np.int16)
        self._writer.writeframesraw(whole.T.tobytes())


@functools.lru_cache(4)
def _ramp(count: int) -> NDArray[np.float32]:
    return np.linspace(0, 1, count + 1, dtype=np.float32)[1:]


def _excerpt(clip: Clip, second: int, seconds: int, *, loops: bool) -> _Planes:
    frames = np.arange(second * clip.rate, (second + seconds) * clip.rate)
    samples = clip.samples.take(frames % len(clip.samples), axis=0)
    if not loops:
        samples[(frames < 0) | (frames >= len(clip.samples))] = 0
    return np.ascontiguousarray(samples.T)


@functools.lru_cache(8)
def _lowpass(cutoff: float, rate: int, seconds: int) -> NDArray[np.complex64]:
    """The response of the second-order filter that Blender's audio library applies."""
    frequencies = np.fft.rfftfreq(seconds * rate, 1 / rate)
    s = 1j * np.tan(np.pi * frequencies / rate) / np.tan(np.pi * cutoff / rate)
    return (1 / (s * s + s / LOWPASS_Q + 1)).astype(np.complex64)
