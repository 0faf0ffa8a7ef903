"""What a level sounds like. Sounds, buses, zones and both budgets have the engine's own shapes."""

from dataclasses import field
from typing import Literal

import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.records import Floats, Point3, Record

FULL_RANGE_HZ = 22050.0
ANY_MATERIAL = "*"
OF_MESH = "material:"  # With a name, the surface of footsteps on a mesh's material.
MOST_ZONE_TRIANGLES = 2000
GREATEST_GAIN = 1000.0
FARTHEST = 1e9


def voice_limit(key: str, value: float) -> int:
    if not 0 <= value < float("inf"):
        raise InputError(key, f"{value} is not a number of voices", "Write 0 or more")
    return int(value)


def require_within(key: str, most: float, *values: float) -> None:
    if any(abs(value) > most for value in values):
        raise InputError(key, f"This is beyond {most:g}", "Write a smaller number")


class Falloff(Record):
    curve: Literal["linear", "inverse", "none"] = "linear"
    min_distance: float = 1.0
    max_distance: float = 24.0


class Duck(Record):
    """Turns buses down while a one-shot plays, or for `seconds`."""

    buses: tuple[str, ...] = ("music",)
    amount: float = 0.6
    seconds: float | None = None


class Sound(Record):
    id: str
    bus: str
    url: str | None = None
    gain: float = 1.0
    loop: bool = False
    positional: bool = True
    falloff: Falloff = Falloff()
    priority: float = 0.0
    max_voices: float | None = None
    duck: Duck | None = None

    def __post_init__(self) -> None:
        require_within("gain", GREATEST_GAIN, self.gain)
        if self.max_voices is not None:
            voice_limit("maxVoices", self.max_voices)


class Bus(Record):
    id: str
    gain: float = 1.0

    def __post_init__(self) -> None:
        require_within("gain", GREATEST_GAIN, self.gain)


class SphereShape(Record):
    kind: Literal["sphere"] = "sphere"
    center: Point3
    radius: float


class BoxShape(Record):
    kind: Literal["box"] = "box"
    min: Point3
    max: Point3


class MeshShape(Record):
    """A closed surface."""

    kind: Literal["mesh"] = "mesh"
    corners: Floats  # Nine numbers for each triangle.

    def __post_init__(self) -> None:
        if len(self.corners) % 9 or not 0 < len(self.corners) <= 9 * MOST_ZONE_TRIANGLES:
            cure = f"Write nine for each of 1 to {MOST_ZONE_TRIANGLES:,} triangles"
            raise InputError("corners", f"There are {len(self.corners):,} numbers", cure)
        require_within("corners", FARTHEST, float(np.abs(self.corners).max()))


class Interior(Record):
    """A zone takes its share before those of a lower priority, and shuts out what is outside it."""

    priority: int = 1
    outside: float = 0.25  # What is left of the level of all that is outside.

    def __post_init__(self) -> None:
        if not 0 <= self.outside <= 1:
            raise InputError("outside", f"Found {self.outside:g}", "Write a number from 0 to 1")
        if self.priority < 1:
            raise InputError("priority", f"Found {self.priority}", "Write 1 or more")


class Reverb(Record):
    preset: Literal["room", "corridor", "hall", "cave"] = "room"
    amount: float = 0.5

    def __post_init__(self) -> None:
        require_within("amount", GREATEST_GAIN, self.amount)


class Zone(Record):
    """A turned box or a zone along a curve is several of these, with the ids `<id>/<n>`."""

    id: str
    sound: str
    shape: SphereShape | BoxShape | MeshShape
    crossfade: float = 4.0
    gain: float = 1.0
    indoor_mix: Interior | None = None
    reverb_send: Reverb | None = None

    @property
    def priority(self) -> int:
        return self.indoor_mix.priority if self.indoor_mix else 0

    def __post_init__(self) -> None:
        require_within("gain", GREATEST_GAIN, self.gain)


class Speaker(Record):
    """A loop that plays at a point from the start."""

    id: str
    sound: str
    position: Point3
    gain: float = 1.0
    lowpass_hz: float = FULL_RANGE_HZ

    def __post_init__(self) -> None:
        require_within("position", FARTHEST, *self.position)


class Trigger(Record):
    """A one-shot for the player's entering or leaving a volume of the document."""

    volume: str
    sound: str
    on: Literal["enter", "leave"] = "enter"
    at: Literal["listener", "volume"] = "listener"
    once: bool = False


class Floor(Record):
    """The triangles of a model that have a material with footsteps of its own."""

    model: str
    surface: str  # Its key in `footsteps`.
    url: str


class Occlusion(Record):
    max_tests_per_tick: float = 8.0
    interval_ms: float = 150.0
    attenuation: float = 0.55
    lowpass_hz: float = 1200.0
    max_distance: float = 60.0


class VoiceBudget(Record):
    max_total: float = 64.0
    overflow: Literal["steal-lowest", "reject"] = "steal-lowest"

    def __post_init__(self) -> None:
        voice_limit("maxTotal", self.max_total)


class Audio(Record):
    sounds: dict[str, Sound] = field(default_factory=dict)
    buses: dict[str, Bus] = field(default_factory=dict)
    muted: tuple[str, ...] = ()  # Buses that start muted.
    zones: tuple[Zone, ...] = ()
    # The zones as an engine has them that knows only spheres and boxes. Play then uses these.
    fitted_zones: tuple[Zone, ...] | None = None
    speakers: tuple[Speaker, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    # Sounds that take turns, by ground material. ANY_MATERIAL stands for those not listed.
    footsteps: dict[str, tuple[str, ...]] = field(default_factory=dict)
    floors: tuple[Floor, ...] = ()
    occlusion: Occlusion | Literal[False] = Occlusion()
    voices: VoiceBudget = VoiceBudget()

    @property
    def heard_zones(self) -> tuple[Zone, ...]:
        return self.zones if self.fitted_zones is None else self.fitted_zones
