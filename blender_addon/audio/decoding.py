"""Blender's audio library as the runtime's decoder."""

import tempfile
from pathlib import Path

import aud
import numpy as np

from engine_runtime.audio.clips import DecodedSound
from engine_runtime.audio.formats import Header
from engine_runtime.errors import InputError


def decode_sound(data: bytes, header: Header) -> DecodedSound:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, f"sound{header.suffix}")
        path.write_bytes(data)
        try:
            sound = aud.Sound(str(path)).limit(0, header.seconds + 1)
            rate, channels = sound.specs
            samples = (sound.rechannel(2) if channels > 2 else sound).data()
        except aud.error:
            raise InputError("", "The file cannot be decoded", "Save it again") from None
    if len(samples) < (header.seconds - 0.25) * rate:
        raise InputError("", "The file is damaged or cut off", "Copy or save it again")
    return DecodedSound(
        np.array(samples, dtype=np.float32).reshape(-1, min(2, channels)), round(rate)
    )
