"""The mixer's part of a game's snapshot."""

import dataclasses
from dataclasses import field

from engine_runtime.audio.buses import Hold
from engine_runtime.audio.mixer import Bed, Echo, Mixer, PlayingSound
from engine_runtime.audio.occlusion import OccludedLoop
from engine_runtime.audio.reverb import PRESETS
from engine_runtime.audio.voices import Voices
from engine_runtime.errors import InputError
from engine_runtime.level.audio import GREATEST_GAIN, VoiceBudget, require_within
from engine_runtime.records import Json, Point3, Record, decode, encode

_LARGEST = 1e15


class _SavedHold(Record):
    id: int
    bus: str
    amount: float
    ends_at: float | None = None


class _SavedBed(Record):
    started: float
    level: float
    muffled: float | None = None  # Absent at zero, so that a digest of release 1 holds.

    def __post_init__(self) -> None:
        require_within("", _LARGEST, self.started, self.level, self.muffled or 0)


class _SavedEcho(Record):
    voice: int
    sound: str
    preset: str
    started: float
    gain: float

    def __post_init__(self) -> None:
        require_within("", _LARGEST, self.started, self.gain)


class _SavedSound(Record):
    sound: str
    position: Point3
    started: float
    loop: str | None = None
    blocked: float

    def __post_init__(self) -> None:
        require_within("started", _LARGEST, self.started)
        require_within("blocked", 1, self.blocked)


class _SavedLoop(Record):
    position: Point3
    gain: float
    cutoff: float
    amount: float
    tested_at: float | None = None

    def __post_init__(self) -> None:
        require_within("", 1, self.gain, self.amount)


class _SavedMixer(Record):
    time: float
    listener: Point3
    heading: float
    master: float
    muted: bool
    bus_gains: dict[str, float] = field(default_factory=dict)
    bus_mutes: dict[str, bool] = field(default_factory=dict)
    bus_levels: dict[str, float] = field(default_factory=dict)
    holds: tuple[_SavedHold, ...] = ()
    next_hold: int
    beds: dict[str, _SavedBed] = field(default_factory=dict)
    echoes: tuple[_SavedEcho, ...] = ()
    voices: Json
    playing: tuple[_SavedSound, ...] = ()  # In the order of the voices.
    stolen: int
    refused: int
    loops: dict[str, _SavedLoop] = field(default_factory=dict)
    budget: float
    tests: int

    def __post_init__(self) -> None:
        gains = self.master, *self.bus_gains.values(), *self.bus_levels.values()
        require_within("", GREATEST_GAIN**2, *gains, *(hold.amount for hold in self.holds))
        require_within("time", _LARGEST, self.time)


def snapshot_mixer(mixer: Mixer) -> Json:
    buses, occluder = mixer.buses, mixer.occluder
    return encode(
        _SavedMixer(
            time=mixer.time,
            listener=mixer.listener,
            heading=mixer.heading,
            master=mixer.master,
            muted=mixer.muted,
            bus_gains=buses.gains,
            bus_mutes=buses.muted,
            bus_levels=mixer.levels,
            holds=tuple(_as(_SavedHold, hold) for hold in buses.holds),
            next_hold=buses.next_hold,
            beds={
                key: _SavedBed(started=bed.started, level=bed.level, muffled=bed.muffled or None)
                for key, bed in mixer.beds.items()
            },
            echoes=tuple(_as(_SavedEcho, echo) for echo in mixer.echoes),
            voices=mixer.voices.snapshot(),
            playing=tuple(_as(_SavedSound, playing) for playing in mixer.playing.values()),
            stolen=mixer.stolen,
            refused=mixer.refused,
            loops={key: _as(_SavedLoop, loop) for key, loop in occluder.loops.items()},
            budget=occluder.budget,
            tests=occluder.tests,
        )
    )


def restore_mixer(mixer: Mixer, snapshot: Json, path: str) -> None:
    saved = decode(_SavedMixer, snapshot, path)
    loops = [playing.loop for playing in saved.playing if playing.loop is not None]
    heard = {*saved.beds, *(playing.sound for playing in saved.playing)}
    heard |= {echo.sound for echo in saved.echoes}
    if (
        any(echo.preset not in PRESETS for echo in saved.echoes)
        or heard - mixer.audio.sounds.keys()
        or saved.bus_levels.keys() != mixer.levels.keys()
        or sorted(loops) != sorted(saved.loops)
        or len(saved.playing) != len(saved.voices["voices"])
    ):
        cure = "Load a save that was made with this level as it is now"
        raise InputError(path, "The sounds or buses are not this level's", cure)
    mixer.voices = Voices(VoiceBudget(max_total=len(saved.playing)))
    mixer.voices.restore(saved.voices)
    pairs = zip(mixer.voices.playing, saved.playing, strict=True)
    mixer.playing = {voice.id: _as(PlayingSound, playing) for voice, playing in pairs}
    mixer.stolen, mixer.refused = saved.stolen, saved.refused
    mixer.heading, mixer.master, mixer.muted = saved.heading, saved.master, saved.muted
    mixer.beds = {key: Bed(it.started, it.level, it.muffled or 0) for key, it in saved.beds.items()}
    mixer.echoes = [_as(Echo, echo) for echo in saved.echoes]
    mixer.levels = dict(saved.bus_levels)

    buses, occluder = mixer.buses, mixer.occluder
    buses.time, buses.next_hold = saved.time, saved.next_hold
    buses.gains, buses.muted = dict(saved.bus_gains), dict(saved.bus_mutes)
    buses.holds = [_as(Hold, hold) for hold in saved.holds]
    occluder.listener, occluder.budget, occluder.tests = saved.listener, saved.budget, saved.tests
    occluder.loops = {key: _as(OccludedLoop, saved.loops[key]) for key in loops}
    mixer.fit_to_level()
    mixer.weigh_zones()


def _as[T](kind: type[T], twin: object) -> T:
    """Between a part of the mixer and its stored form, whose fields have the same names."""
    names = (item.name for item in dataclasses.fields(kind))  # type: ignore[arg-type]
    return kind(**{name: getattr(twin, name) for name in names if name != "extra"})
