"""Decides every gain and cutoff. The speakers and the offline render only follow it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from engine_runtime.level.audio import FULL_RANGE_HZ, Audio, Sound
from engine_runtime.records import Point3

from .beds import Ambience, Weights, bed_targets
from .buses import Buses
from .channels import Channel, Mix
from .falloff import ear_gains, emitter_gain
from .files import SoundFiles
from .occlusion import LineTest, Occluder
from .reverb import LONGEST_SOURCE, tail_seconds
from .voices import Voices

BED_SECONDS = 0.08
DUCK_SECONDS = 0.03
OCCLUSION_SECONDS = 0.02
_SETTLED = 1e-6
_MOST_ECHOES = 32
_THROUGH_AN_OPENING = 0.7  # What an interior gives back of a speaker that is in plain sight.


@dataclass(slots=True)
class Bed:
    """All the zones of one sound. They play in step, so that their levels add."""

    started: float
    level: float = 0.0
    muffled: float = 0.0  # The part of that level.


@dataclass(slots=True)
class Echo:
    """It outlasts its one-shot, and takes no voice."""

    voice: int
    sound: str
    preset: str
    started: float
    gain: float


@dataclass(slots=True)
class PlayingSound:
    sound: str
    position: Point3
    started: float
    loop: str | None = None  # Its key among the occluder's loops. None for a one-shot.
    blocked: float = 0.0  # The loop's occlusion, smoothed.


class Mixer:
    def __init__(
        self,
        audio: Audio,
        files: SoundFiles,
        listener: Point3,
        line_test: LineTest | None = None,
    ) -> None:
        self.audio, self.files = audio, files
        self.buses = Buses(audio.buses.values(), audio.muted)
        self.master, self.muted = 1.0, False
        self.voices = Voices(audio.voices)
        self.playing: dict[int, PlayingSound] = {}  # By voice.
        self.stolen = self.refused = 0
        self.beds: dict[str, Bed] = {}
        self.echoes: list[Echo] = []
        self.heading = 0.0
        self.occluder = Occluder(audio.occlusion)
        self.occluder.listen_from(listener, self.time)
        self.occluder.install(line_test, self.time)
        used = [*audio.buses, *(sound.bus for sound in audio.sounds.values())]
        self.levels = {bus: self.buses.level(bus) for bus in used}  # Smoothed, with the master.
        self._ambience = Ambience(audio.heard_zones)
        has_interiors = any(zone.indoor_mix for zone in audio.heard_zones)
        self._muffled_hz = self.occluder.config.lowpass_hz if has_interiors else FULL_RANGE_HZ
        self.weigh_zones()
        for speaker in audio.speakers:
            self.start_loop(
                speaker.id,
                speaker.sound,
                speaker.position,
                gain=speaker.gain,
                lowpass_hz=speaker.lowpass_hz,
            )

    @property
    def time(self) -> float:
        return self.buses.time

    @property
    def listener(self) -> Point3:
        return self.occluder.listener

    def take_over(self, old: "Mixer") -> None:
        """Go on, with no break in the sound, from the level as it was before an edit."""
        self.buses.time = old.time
        self.beds = {key: bed for key, bed in old.beds.items() if key in self.audio.sounds}
        self.levels = {bus: old.levels.get(bus, level) for bus, level in self.levels.items()}

    def fit_to_level(self) -> None:
        """After a load, since the level may have fewer voices by now, or a speaker elsewhere."""
        self._steal(self.voices.retune(self.audio.voices.max_total, self.audio.voices.overflow))
        for speaker in self.audio.speakers:
            if (loop := self.occluder.loops.get(speaker.id)) and loop.position != speaker.position:
                self.occluder.move(speaker.id, speaker.position, self.time)
        for playing in self.playing.values():
            if playing.loop is not None:
                playing.position = self.occluder.loops[playing.loop].position

    def play(self, sound_id: str, position: Point3 | None = None) -> bool:
        """Start a one-shot, and say whether it got a voice."""
        sound = self.audio.sounds.get(sound_id)
        if not sound or not self._start(
            sound, PlayingSound(sound_id, position or self.listener, 0)
        ):
            return False
        self.buses.cue(sound.duck, self.files.seconds(sound) or 0.0)
        self._start_echo(sound, position or self.listener)
        return True

    def start_loop(
        self,
        key: str,
        sound_id: str,
        position: Point3,
        *,
        gain: float = 1.0,
        lowpass_hz: float = FULL_RANGE_HZ,
    ) -> None:
        sound, playing = self.audio.sounds.get(sound_id), PlayingSound(sound_id, position, 0, key)
        if sound and key not in self.occluder.loops and self._start(sound, playing):
            self.occluder.start(key, position, self.time, gain=gain, lowpass_hz=lowpass_hz)
            playing.blocked = self.occluder.loops[key].amount

    def tick(self, dt: float, listener: Point3, heading: float) -> None:
        for voice in [voice for voice, playing in self.playing.items() if self._is_over(playing)]:
            self.voices.release(voice)
            del self.playing[voice]
        self.echoes = [echo for echo in self.echoes if self.time < self._end_of(echo)]
        self.heading = heading
        if listener != self.listener:
            self.occluder.listen_from(listener, self.time + dt)
            self.weigh_zones()
        self._smooth(dt)
        self.buses.advance(dt)

    def weigh_zones(self) -> None:
        self.weights: Weights = self._ambience.weights(self.listener)
        self._targets: dict[str, float] = {}
        self._muffled_targets: dict[str, float] = {}
        for zone, level in bed_targets(self.weights, self.audio.sounds):
            self._targets[zone.sound] = self._targets.get(zone.sound, 0.0) + level
        shares = zip(self.weights, self._ambience.muffled, strict=True)
        muffled = [(zone, weight * share) for (zone, weight), share in shares if share]
        for zone, level in bed_targets(muffled, self.audio.sounds):
            self._muffled_targets[zone.sound] = self._muffled_targets.get(zone.sound, 0.0) + level

    def mix(self, dt: float) -> Mix:
        """What to sound for the tick that has just run."""
        sounds = self.audio.sounds
        channels = list(self._voice_channels())
        for key, bed in self.beds.items():
            sound = sounds[key]
            if bed.level and sound.url and self.files.seconds(sound):
                gain = bed.level * self.levels[sound.bus]
                closed = min(1.0, max(0.0, bed.muffled / bed.level))
                filtering = FULL_RANGE_HZ, self._muffled_hz, closed
                channels.append(Channel(key, sound.url, True, bed.started, gain, gain, *filtering))
        for echo in self.echoes:
            sound = sounds[echo.sound]
            gain, url = echo.gain * self.levels[sound.bus], sound.url or ""
            channels.append(
                Channel(-echo.voice, url, False, echo.started, gain, gain, reverb=echo.preset)
            )
        return Mix(self.time - dt, self.time, channels)

    def _start(self, sound: Sound, playing: PlayingSound) -> bool:
        if self.files.seconds(sound) is None:
            return False
        grant = self.voices.request(playing.sound, sound.priority, sound.max_voices)
        if grant is None:
            self.refused += 1
            return False
        self._steal(grant.stolen)
        playing.started = self.time
        self.playing[grant.voice] = playing
        return True

    def _start_echo(self, sound: Sound, position: Point3) -> None:
        """For the newest voice, in the room that the listener is most in."""
        shares, sends = zip(self.weights, self._ambience.muffled, strict=True), dict[str, float]()
        for (zone, weight), muffled in shares:
            if (reverb := zone.reverb_send) and muffled < 1:
                send = weight * (1 - muffled) * reverb.amount
                sends[reverb.preset] = sends.get(reverb.preset, 0) + send
        if not (sends and sound.positional) or (self.files.seconds(sound) or 0) > LONGEST_SOURCE:
            return
        preset = max(sends, key=sends.__getitem__)
        gain = emitter_gain(sound, math.dist(self.listener, position), sends[preset])
        if gain := gain * self._ambience.shut_out(position)[0]:
            echo = Echo(next(reversed(self.playing)), sound.id, preset, self.time, gain)
            self.echoes = [*self.echoes[1 - _MOST_ECHOES :], echo]

    def _end_of(self, echo: Echo) -> float:
        seconds = self.files.seconds(self.audio.sounds[echo.sound]) or 0.0
        return echo.started + seconds + tail_seconds(echo.preset)

    def _steal(self, voices: list[int]) -> None:
        for voice in voices:
            self.stolen += 1
            if (key := self.playing.pop(voice).loop) is not None:
                self.occluder.stop(key)

    def _is_over(self, playing: PlayingSound) -> bool:
        if playing.loop is not None:
            return False
        seconds = self.files.seconds(self.audio.sounds[playing.sound]) or 0.0
        return self.time >= playing.started + seconds

    def _smooth(self, dt: float) -> None:
        for key in self._targets:
            if key not in self.beds:
                self.beds[key] = Bed(self.time)
        kept = math.exp(-dt / BED_SECONDS)
        for key, bed in self.beds.items():
            if bed.level or key in self._targets:
                bed.level = _approach(bed.level, self._targets.get(key, 0.0), kept)
                bed.muffled = _approach(bed.muffled, self._muffled_targets.get(key, 0.0), kept)
        kept, master = math.exp(-dt / DUCK_SECONDS), 0.0 if self.muted else self.master
        for bus, level in self.levels.items():
            self.levels[bus] = _approach(level, self.buses.level(bus) * master, kept)
        kept, loops = math.exp(-dt / OCCLUSION_SECONDS), self.occluder.loops
        for playing in self.playing.values():
            if playing.loop is not None and playing.blocked != loops[playing.loop].amount:
                playing.blocked = _approach(playing.blocked, loops[playing.loop].amount, kept)

    def _voice_channels(self) -> Iterator[Channel]:
        sounds, levels, occluder = self.audio.sounds, self.levels, self.occluder
        x, y, z = self.listener
        right_x, right_z = -math.cos(self.heading), math.sin(self.heading)
        for voice, playing in self.playing.items():
            sound, (far_x, far_y, far_z) = sounds[playing.sound], playing.position
            distance = math.hypot(far_x - x, far_y - y, far_z - z)
            left = right = gain = emitter_gain(sound, distance, levels[sound.bus])
            if gain and sound.positional:
                left, right = ear_gains((far_x - x) * right_x + (far_z - z) * right_z, distance)
                left, right = left * gain, right * gain
            url, started, blocked = sound.url or "", playing.started, playing.blocked
            is_placed = gain and sound.positional
            gain, closed = self._ambience.shut_out(playing.position) if is_placed else (1.0, 0.0)
            open_hz, closed_hz = FULL_RANGE_HZ, self._muffled_hz
            if playing.loop is not None:  # The wall that blocks it is also the interior's.
                loop = occluder.loops[playing.loop]
                if closed and occluder.can_tell(loop):
                    let_in = _THROUGH_AN_OPENING * (1 - blocked)
                    gain, closed = gain + (1 - gain) * let_in, closed * (1 - let_in)
                gain = min(gain * loop.gain, occluder.gain(loop, blocked))
                open_hz, closed_hz = loop.cutoff, occluder.cutoff(loop, 1.0)
            ears, filtering = (
                (left * gain, right * gain),
                (open_hz, closed_hz, max(closed, blocked)),
            )
            yield Channel(voice, url, playing.loop is not None, started, *ears, *filtering)


def _approach(level: float, target: float, kept: float) -> float:
    gap = (level - target) * kept
    return target + gap if abs(gap) > _SETTLED else target
