"""The live output: the mixer's channels on Blender's sound device."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass

import aud
import numpy as np

from engine_runtime.audio.channels import LOWPASS_Q, Channel, Mix, filters
from engine_runtime.audio.clips import DecodedSound
from engine_runtime.audio.files import SoundFiles

from .decoding import decode_sound
from .device import open_device

type Ears = tuple[float, float]

BOTH_EARS: Ears = (1.0, 1.0)

# OpenAL caps a handle's volume at 1, so sounds are stored this much louder and played softer.
_HEADROOM = 8.0
_FADE_IN_SECONDS = 0.02
_FADE_OUT_SECONDS = 0.5  # Longer than the device takes to ramp a volume, or to empty its buffer.
_IDLE_SECONDS = 1.0


def stereo_sound(clip: DecodedSound, ears: Ears) -> aud.Sound:
    """Devices place a mono sound by rules of their own, and leave a stereo one as it is."""
    return aud.Sound.buffer(clip.samples * np.array(ears, np.float32), clip.rate)


@dataclass
class _Strand:
    """A channel's handles: for each of its layers, one for both ears or one for each."""

    handles: list[aud.Handle]
    channel: Channel
    heard_at: float
    ends_at: float


class Playback:
    def __init__(self, files: SoundFiles) -> None:
        self.device = open_device()
        self._files = files
        self._sounds: dict[tuple[str, bool, str, Ears], aud.Sound] = {}
        self._strands: dict[tuple[object, ...], _Strand] = {}
        self._ending: list[tuple[float, aud.Handle]] = []
        self._until = 0.0

    @property
    def handles(self) -> list[aud.Handle]:
        """All that the device still holds."""
        playing = [handle for strand in self._strands.values() for handle in strand.handles]
        return playing + [handle for _, handle in self._ending]

    def prepare(self, url: str, reverb: str = "") -> None:
        """Decode now, rather than in the middle of play."""
        if self.device:
            self._files.clip(url, decode_sound, loops=False, reverb=reverb)

    def follow(self, mix: Mix) -> None:
        if not self.device:
            return
        if abs(mix.since - self._until) > 1e-6:  # A save was loaded.
            self.silence()
        self._until = mix.until
        before, self._strands = self._strands, {}
        for channel in mix.channels:
            key = (*channel[:4], channel.open_hz, channel.closed_hz)
            is_audible = bool(channel.left or channel.right)
            strand = before.get(key) or (self._start(channel, mix.since) if is_audible else None)
            if strand and is_audible:
                strand.heard_at = mix.until
            if strand and mix.until - strand.heard_at < _IDLE_SECONDS:
                before.pop(key, None)
                self._strands[key] = strand
                if channel != strand.channel:
                    strand.channel = channel
                    _set_volumes(strand.handles, _volumes(channel))
        for strand in before.values():
            # The device runs a little behind, so a one-shot that is over may still have a tail.
            self._end(strand, fade=mix.until < strand.ends_at)
        self.sweep()

    def silence(self) -> None:
        """Fade everything out. `follow` takes each sound up again where the mixer has it."""
        for strand in self._strands.values():
            self._end(strand, fade=True)
        self._strands.clear()

    def sweep(self) -> None:
        """Release the handles that have faded out."""
        while self._ending and self._ending[0][0] < time.monotonic():
            self._ending.pop(0)[1].stop()

    def close(self) -> None:
        for handle in self.handles:
            handle.stop()
        self._strands.clear()
        self._ending.clear()
        self.device = None

    def _end(self, strand: _Strand, *, fade: bool) -> None:
        if fade:
            _set_volumes(strand.handles, [0.0] * len(strand.handles))
        self._ending += [(time.monotonic() + _FADE_OUT_SECONDS, item) for item in strand.handles]

    def _start(self, channel: Channel, now: float) -> _Strand | None:
        clip = self._files.clip(
            channel.url, decode_sound, loops=channel.loops, reverb=channel.reverb
        )
        if clip is None or self.device is None:
            return None
        seconds = len(clip.samples) / clip.rate
        ends_at = float("inf") if channel.loops else channel.started + seconds
        if now >= ends_at:
            return None
        sounds = list(self._layers(channel, clip, max(0.0, now - channel.started) % seconds))
        handles: list[aud.Handle] = []
        self.device.lock()  # So that the layers start on the same sample.
        try:
            with contextlib.suppress(aud.error):  # A device with no room stays silent for this one.
                for sound, volume in zip(sounds, _volumes(channel), strict=True):
                    handles.append(self.device.play(sound))
                    _set_volumes(handles[-1:], [volume])
        finally:
            self.device.unlock()
        return _Strand(handles, channel, now, ends_at)

    def _layers(self, channel: Channel, clip: DecodedSound, offset: float) -> Iterator[aud.Sound]:
        for cutoff, _, _ in channel.layers():
            for ears in [BOTH_EARS] if channel.is_bed else [(1.0, 0.0), (0.0, 1.0)]:
                key = channel.url, channel.loops, channel.reverb, ears
                if key not in self._sounds:
                    self._sounds[key] = stereo_sound(clip, ears).volume(_HEADROOM)
                sound = whole = self._sounds[key]
                if channel.loops or offset > 1e-6:
                    sound = whole.limit(offset, len(clip.samples) / clip.rate + 1)
                    sound = sound.fadein(0, _FADE_IN_SECONDS)
                if channel.loops:
                    sound = sound.join(whole.loop(-1))
                yield sound.lowpass(cutoff, LOWPASS_Q) if filters(cutoff, clip.rate) else sound


def _volumes(channel: Channel) -> list[float]:
    ears = 1 if channel.is_bed else 2
    return [abs(gain) / _HEADROOM for layer in channel.layers() for gain in layer[1 : 1 + ears]]


def _set_volumes(handles: list[aud.Handle], volumes: list[float]) -> None:
    for handle, volume in zip(handles, volumes, strict=False):
        try:  # noqa: SIM105  suppress() would cost more than the call, hundreds of times a tick.
            handle.volume = volume
        except aud.error:  # The sound has run out.
            pass
