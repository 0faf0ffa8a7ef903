"""A level's sound files. One that cannot be used is named once, and is silent."""

from collections.abc import Callable, Mapping

from engine_runtime.errors import InputError, Problem
from engine_runtime.level import Assets
from engine_runtime.level.audio import Sound

from .clips import DecodedSound, SoundDecoder, decode_clip, seamless
from .formats import read_header
from .reverb import echo_of


class SoundFiles:
    def __init__(
        self, sounds: Mapping[str, Sound], assets: Assets, report: Callable[[Problem], None]
    ) -> None:
        self._assets, self._report = assets, report
        self._seconds: dict[str, float | None] = {}
        self._clips: dict[tuple[str, bool, str], DecodedSound | None] = {}
        for sound in sounds.values():
            if sound.url is not None and sound.url not in self._seconds:
                self._seconds[sound.url] = self._try(sound.url, lambda d: read_header(d).seconds)
            elif sound.url is None and "synth" in sound.extra:
                cause = "Only the engine can play a synthesised sound"
                report(Problem("warning", sound.id, cause, "Give it a file to hear it here"))

    def seconds(self, sound: Sound) -> float | None:
        """None for a sound that cannot play."""
        return None if sound.url is None else self._seconds[sound.url]

    def clip(
        self, url: str, decoder: SoundDecoder, *, loops: bool, reverb: str = ""
    ) -> DecodedSound | None:
        """With a `reverb` preset, its echo."""
        if (key := (url, loops, reverb)) not in self._clips:
            if not (loops or reverb):
                self._clips[key] = self._try(url, lambda data: decode_clip(data, decoder))
            elif whole := self.clip(url, decoder, loops=False):
                self._clips[key] = seamless(whole) if loops else echo_of(whole, reverb)
        return self._clips.get(key)

    def _try[T](self, url: str, use: Callable[[bytes], T]) -> T | None:
        try:
            return use(self._assets.read(url))
        except InputError as error:
            self._report(Problem.of(error, place=error.place or url))
        except OSError as error:
            cause = error.strerror or "The file cannot be read"
            self._report(Problem("error", url, cause, "Check that you may read it"))
        return None
