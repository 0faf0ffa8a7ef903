"""Listening to one sound of the library."""

import bpy
from bpy.props import StringProperty

from blender_addon.core.ui.base import redraw_viewports
from blender_addon.core.watching import Timer
from engine_runtime.audio.clips import decode_clip
from engine_runtime.errors import InputError

from .decoding import decode_sound
from .device import NO_DEVICE, open_device
from .library import find_sound, previewing, sound_bytes, sound_header
from .playback import stereo_sound

_POLL_SECONDS = 0.1


def stop_preview() -> None:
    for handle in previewing.values():
        handle.stop()
    previewing.clear()
    _timer.stop()


def _watch() -> float | None:
    if any(handle.status for handle in previewing.values()):
        return _POLL_SECONDS
    previewing.clear()
    redraw_viewports()
    return None


_timer = Timer(_watch, _POLL_SECONDS)


class FIELDWALK_OT_preview_sound(bpy.types.Operator):
    """Listen to the sound, or stop it"""

    bl_idname = "fieldwalk.preview_sound"
    bl_label = "Preview Sound"
    bl_options = {"INTERNAL"}

    sound: StringProperty(name="Sound")

    def execute(self, _context: bpy.types.Context) -> set[str]:
        playing = set(previewing)
        stop_preview()
        try:
            sound = find_sound(self.sound)
            if sound is None or sound.session_uid in playing:
                return {"FINISHED"}
            sound_header(sound)
            clip = decode_clip(sound_bytes(sound.session_uid), decode_sound)
        except InputError as error:
            self.report({"ERROR"}, str(error.within(self.sound)))
            return {"CANCELLED"}
        device, gain = open_device(), sound.fieldwalk_sound.gain
        if device is None:
            self.report({"WARNING"}, f"{NO_DEVICE}. Choose one in Preferences > System > Sound")
            return {"CANCELLED"}
        previewing[sound.session_uid] = device.play(stereo_sound(clip, (gain, gain)))
        _timer.start()
        return {"FINISHED"}
