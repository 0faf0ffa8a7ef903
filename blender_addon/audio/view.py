"""Play's sound on the speakers."""

from collections.abc import Iterable

from blender_addon.game_view.view import Frame, View, ViewContext
from engine_runtime.play.sound.system import AudioSystem
from engine_runtime.play.system import HudLine

from .audition import stop_audition
from .device import NO_DEVICE
from .playback import Playback
from .preview import stop_preview


class AudioView(View):
    """Follows each tick rather than each frame, since a short sound can fall between frames."""

    def __init__(self, context: ViewContext, system: AudioSystem) -> None:
        super().__init__(context)
        stop_audition()
        stop_preview()
        self._system = system
        self.playback = Playback(system.mixer.files)
        audio = system.mixer.audio
        presets = {zone.reverb_send.preset for zone in audio.heard_zones if zone.reverb_send}
        steps = {key for keys in audio.footsteps.values() for key in keys}
        for sound in audio.sounds.values():
            if sound.url and system.mixer.files.seconds(sound):
                for reverb in ("", *presets) if sound.id in steps else ("",):
                    self.playback.prepare(sound.url, reverb)
        if self.playback.device:
            system.outputs.append(self.playback.follow)

    def update(self, frame: Frame) -> None:
        if frame.paused:
            self.playback.silence()
        self.playback.sweep()

    def hud(self) -> Iterable[HudLine]:
        return [] if self.playback.device else [HudLine("", NO_DEVICE)]

    def close(self) -> None:
        if self.playback.follow in self._system.outputs:
            self._system.outputs.remove(self.playback.follow)
        self.playback.close()


def start_audio_view(context: ViewContext) -> AudioView | None:
    system = context.game.system(AudioSystem)
    return AudioView(context, system) if system and context.live else None
