"""A tone in each packed format, by Blender's encoders."""

import bpy  # noqa: F401
import aud
import numpy as np

from tests.support.sound import tone

# Whole blocks of every codec, since Blender fills up a last block with whatever it has.
FRAMES = 46080
CODECS = {
    "ogg": (aud.CONTAINER_OGG, aud.CODEC_VORBIS),
    "opus.ogg": (aud.CONTAINER_OGG, aud.CODEC_OPUS),
    "flac": (aud.CONTAINER_FLAC, aud.CODEC_FLAC),
    "mp3": (aud.CONTAINER_MP3, aud.CODEC_MP3),
}


def encoded(folder, kind, rate=48000, channels=1):
    path = folder / f"tone.{kind}"
    samples = np.float32(
        np.repeat(tone(440, seconds=FRAMES / rate, rate=rate)[:, None], channels, axis=1)
    )
    aud.Sound.buffer(samples, rate).write(
        str(path), rate, channels, aud.FORMAT_S16, *CODECS[kind], 96000
    )
    return path
