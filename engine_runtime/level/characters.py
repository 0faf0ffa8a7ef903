"""Characters: how each model is animated, who stands where, and what they want."""

from dataclasses import field

from ..errors import InputError
from ..records import Floats, Json, Record


class RootTrack(Record):
    """Where a clip's root is, in the model's space: three values for each time."""

    times: Floats
    values: Floats

    def __post_init__(self) -> None:
        if len(self.values) != 3 * len(self.times):
            cause = f"There are {len(self.values)} values for {len(self.times)} times"
            raise InputError("values", cause, "Write three for each time")


class ClipData(Record):
    duration: float
    root_track: RootTrack | None = None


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
