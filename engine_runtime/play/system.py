"""What a part of the game implements. Every method is optional."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

from engine_runtime.records import Json, Point3

from .state import State

# Takes the command's input (None from a key), and gives None or the reason for refusing.
type Command = Callable[[Json], str | None]
type Value = float | str | bool | None
# Takes what follows the first colon of a script's `read`. Raises KeyError for an unknown one.
type Readout = Callable[[str], Value]


class Phase(IntEnum):
    """The order within a tick. The player walks between the first two."""

    EARLY = 0
    AFTER_MOVEMENT = 1
    GAME = 2
    ENTITIES = 3
    LATE = 4


@dataclass(frozen=True)
class Action:
    """Is in `State.held` while its key is down, and on a press runs the command of its name.

    `key` is a Blender event type. The preferences give the keys of `fire` and the player's own
    actions. Play keeps C, E, F, G, P, R, T and WASD for itself; Q, V, X, Z and the digits are free.
    """

    id: str
    key: str = ""
    label: str = ""  # For the HUD's list of keys.
    repeat_ms: float = 0.0


@dataclass(frozen=True)
class Prompt:
    """Offered on the HUD while in reach. `interact` runs its command."""

    id: str
    label: str
    position: Point3
    radius: float
    command: str
    input: Json = None
    priority: float = 0.0


@dataclass(frozen=True)
class HudLine:
    page: str  # "Audio", "World" or a new one. The page "" is always shown.
    label: str
    value: str = ""
    bar: float | None = None  # Drawn as a meter from 0 to 1.
    overview: bool = False  # Also shown on the first page.


class System:
    """Depends only on the level, the seed and the input, so that a replay is exact."""

    name: ClassVar[str]  # Its key in a snapshot.
    phase: ClassVar[Phase] = Phase.ENTITIES

    def __init__(self, state: State) -> None:
        self.state = state

    def tick(self, dt: float) -> None:
        """Never called while the game is paused."""

    def snapshot(self) -> Json:
        """All that changes, as plain JSON: lists rather than tuples, and only finite numbers."""
        return None

    def restore(self, saved: Json) -> None:
        """`saved` may come from an edited file, so `decode` it. If this raises, the game undoes."""

    def actions(self) -> Sequence[Action]:
        return ()

    def commands(self) -> Mapping[str, Command]:
        return {}

    def readings(self) -> Mapping[str, Readout]:
        """By the part of a script's `read` before its first colon, as in `haul` or `car:a:x`."""
        return {}

    def prompts(self) -> Iterable[Prompt]:
        return ()

    def hud(self) -> Iterable[HudLine]:
        """Called once a drawn frame at most. Changes nothing."""
        return ()
