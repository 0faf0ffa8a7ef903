"""The sound device."""

import functools
import sys

import bpy
import aud

NO_DEVICE = "No sound device"


def open_device() -> aud.Device | None:
    """One of our own, of the kind that Blender is set to use.

    Blender closes its own while the timeline is still, and `aud.Device()` ignores the preference.
    """
    system, options = bpy.context.preferences.system, sys.argv
    forced = options[options.index("-setaudio") + 1 :][:1] if "-setaudio" in options else []
    if not forced and (bpy.app.background or "-noaudio" in options):
        return None
    frames = int(system.audio_mixing_buffer.removeprefix("SAMPLES_"))
    try:
        device = _open(forced[0] if forced else system.audio_device, frames)
    except (aud.error, RuntimeError):
        return None
    return device if device.rate > 0 else None


def close_device() -> None:
    """Call it once every handle has been stopped."""
    _open.cache_clear()


@functools.lru_cache(1)
def _open(kind: str, frames: int) -> aud.Device:
    return aud.Device(kind, buffer_size=frames)
