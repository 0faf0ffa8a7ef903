"""When a held action fires."""

import re
from collections.abc import Collection, Iterable, Iterator

from .system import Action
from .walking.box_walker import MOVES

PLAYER_ACTIONS = tuple(map(Action, (*MOVES, "jump", "sprint", "crouch", "interact")))

_WITHOUT_COMMAND = re.compile(
    "|".join((*MOVES, "turnLeft|turnRight|sprint|jump|tabTarget|clearTarget|useAbility|interact"))
    + "|(?i:(hotbar)?slot[0-9]+)",
    re.ASCII,
)


def runs_command(action: str) -> bool:
    return not _WITHOUT_COMMAND.fullmatch(action)


class Bindings:
    def __init__(self, actions: Iterable[Action]) -> None:
        self.actions: dict[str, Action] = {}
        for action in actions:
            self.actions.setdefault(action.id, action)
        self.fired_at: dict[str, float] = {}  # In milliseconds, for each action now held.

    def fire(self, held: Collection[str], now: float) -> Iterator[str]:
        for name, action in self.actions.items():
            if name not in held:
                self.fired_at.pop(name, None)
            elif name not in self.fired_at or 0 < action.repeat_ms <= now - self.fired_at[name]:
                self.fired_at[name] = now
                yield name
