"""Keyframed things: doors, lifts, mills."""

from typing import Literal

import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.records import Floats, Record


class Keys(Record):
    """Poses in the world, joined by straight lines. The first is where its members are placed."""

    times: Floats  # In seconds, from 0.
    translations: Floats  # Three numbers for each.
    rotations: Floats  # Quaternions: x, y, z and w.
    scales: Floats | None = None

    def __post_init__(self) -> None:
        count = len(self.times)
        if count < 2 or self.times[0] != 0 or not (np.diff(self.times) >= 1e-4).all():
            cure = "Write two times or more, which rise from 0 by 0.0001 s at least"
            raise InputError("times", "These are not the times of keys", cure)
        for name, width in (("translations", 3), ("rotations", 4), ("scales", 3)):
            if (values := getattr(self, name)) is not None and len(values) != width * count:
                cure = f"Write {width} for each of the {count} times"
                raise InputError(name, f"There are {len(values)} numbers", cure)
        lengths = np.linalg.norm(self.rotations.clip(-2, 2).reshape(-1, 4), axis=1)
        if not np.allclose(lengths, 1, atol=0.01):
            raise InputError("rotations", "One is no rotation", "Write quaternions of length 1")
        if self.scales is not None and (self.scales[:3] != 1).any():
            raise InputError("scales", "The first key is scaled", "Start with 1, 1, 1")

    @property
    def duration(self) -> float:
        return float(self.times[-1])


class Mover(Record):
    id: str
    keys: Keys
    members: tuple[str, ...] = ()  # The ids of the placements and lamps that it carries.
    parent: str | None = None  # A mover that carries it. Its keys are as with that one at rest.
    leader: str | None = None  # A mover whose progress it shares.
    start: Literal["loop", "interact", "volume"] = "loop"
    volume: str | None = None
    bounce: bool = False  # A loop goes there and back.
    wait: float | None = None  # Seconds at the end, after which it goes on or back by itself.
    once: bool = False  # It never goes back.
    sound: str | None = None
    label: str | None = None

    def __post_init__(self) -> None:
        if self.wait is not None and self.wait < 0:
            raise InputError("wait", f"Found {self.wait:g}", "Write 0 seconds or more")
