"""Characters: how each model is animated, who stands where, and how often they are updated."""

from dataclasses import field
from typing import Literal

import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.records import Floats, Json, Point3, Record
from engine_runtime.records.validation import require_range, require_unique

from .needs import FARTHEST, Choosing, Day, Mind, MoodTier, Place, Stop, require_near

MAX_CHARACTERS = 10_000
SHORTEST_CLIP = 1e-6


class RootTrack(Record):
    """Where a clip's root is, in the model's space: three values for each time."""

    times: Floats
    values: Floats

    def __post_init__(self) -> None:
        if len(self.values) != 3 * len(self.times):
            cause = f"There are {len(self.values)} values for {len(self.times)} times"
            raise InputError("values", cause, "Write three for each time")
        require_near("times", self.times)
        require_near("values", self.values)
        if (np.diff(self.times) < 0).any():
            raise InputError("times", "The times go backwards", "Sort them")


class ClipData(Record):
    duration: float
    root_track: RootTrack | None = None

    def __post_init__(self) -> None:
        if self.duration != 0:
            require_range(self, SHORTEST_CLIP, FARTHEST, "duration")


class Gaits(Record):
    idle: str | None = None
    walk: str | None = None
    run: str | None = None
    walk_speed: float = 0.5
    run_speed: float = 6.0
    fade_sec: float = 0.2


class Animation(Record):
    """The engine's animation config. A `graph` takes the place of the rest."""

    graph: Json = None
    states: Gaits | None = None
    one_shots: dict[str, str | tuple[str, ...]] = field(default_factory=dict)


class ClipEvent(Record):
    clip: str
    at_sec: float
    name: str


class Rig(Record):
    """How one of the level's models is animated. `clips` describes those in its GLB."""

    animation: Animation = Animation()
    clips: dict[str, ClipData] = field(default_factory=dict)
    events: tuple[ClipEvent, ...] = ()  # Besides those of a graph.
    sounds: dict[str, str] = field(default_factory=dict)  # A sound's id, by an event's name.
    root_bone: str | None = None  # Whose travel the root tracks record.


class Character(Record):
    """One character, or `count` of them with the ids `<id>/1`, `<id>/2` and so on."""

    id: str
    model: str
    position: Point3
    rotation_y: float = 0.0
    scale: float = 1.0
    count: int = 1
    spread: float = 0.0  # The radius that they start in and wander in.
    behaviour: Literal["stand", "wander", "route", "needs"] = "stand"
    route: str | None = None
    speed: float = 1.3
    variation: float = 0.0  # By how much of it one's tempo may differ.
    pause: float = 2.0  # Seconds between strolls, and at the ends of an open route.
    gesture: str | None = None  # A trigger, for when they pause.
    greeting: str | None = None  # A trigger, for when the player greets them.
    params: dict[str, float] = field(default_factory=dict)  # For the graph.
    schedule: tuple[Stop, ...] = ()
    mind: Mind | None = None  # Overrides the level's.

    def __post_init__(self) -> None:
        require_near("position", self.position)
        require_range(self, 1, MAX_CHARACTERS, "count")
        require_range(self, 0, 100, "speed")
        require_range(self, 0, 0.9, "variation")
        require_range(self, 0, 10_000, "spread", "pause", "scale")

    @property
    def member_ids(self) -> list[str]:
        return [f"{self.id}/{n + 1}" for n in range(self.count)] if self.count > 1 else [self.id]


class UpdateBand(Record):
    """Within this distance, update once in `interval` seconds."""

    max_distance: float
    interval: float


class Scheduling(Record):
    """Past the last band a character is far, and follows only its schedule."""

    bands: tuple[UpdateBand, ...]
    beyond_interval: float | None = None
    stagger: bool = True


class Characters(Record):
    rigs: dict[str, Rig] = field(default_factory=dict)  # By model.
    cast: tuple[Character, ...] = ()
    places: tuple[Place, ...] = ()
    mind: Mind = Mind()
    choosing: Choosing = Choosing()
    mood_tiers: tuple[MoodTier, ...] = ()
    day: Day = Day()
    scheduling: Scheduling = Scheduling(
        bands=(
            UpdateBand(max_distance=25, interval=0),
            UpdateBand(max_distance=60, interval=0.1),
            UpdateBand(max_distance=150, interval=0.25),
        ),
        beyond_interval=1.0,
    )

    def __post_init__(self) -> None:
        if sum(character.count for character in self.cast) > MAX_CHARACTERS:
            cause = f"There are over {MAX_CHARACTERS:,} characters"
            raise InputError("cast", cause, "Lower the counts")
        require_unique("cast", (character.id for character in self.cast))
        require_unique("cast", (key for character in self.cast for key in character.member_ids))
        require_unique("places", (place.id for place in self.places))
