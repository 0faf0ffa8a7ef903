"""The engine's rules for a death: which loot is rolled, who gets it and where it lands."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from engine_runtime.level.gameplay.combat import CommandRule, DropScatter, OnDeath, Reason, When
from engine_runtime.records import Point3
from engine_runtime.rng import Draw


class Lootable(Protocol):
    @property
    def item(self) -> str | None:
        """None for currency."""
        ...


@dataclass(frozen=True)
class Death[D]:
    drops: list[D]  # All that was rolled, delivered or not.
    command: CommandRule | None
    spawned: list[tuple[D, Point3]]
    granted: list[D]
    position: Point3


class Deaths[D: Lootable]:
    def __init__(self, ids: Iterable[str], roll: Callable[[str], Sequence[D]], draw: Draw) -> None:
        self.dead: set[str] = set()
        self._ids, self._roll, self._draw = set(ids), roll, draw

    def die(
        self, identifier: str, reason: Reason, position: Point3, rules: OnDeath
    ) -> Death[D] | Literal["already-dead", "unknown-instance"]:
        if identifier in self.dead:
            return "already-dead"
        if identifier not in self._ids:
            return "unknown-instance"
        self.dead.add(identifier)

        by_player, in_world = reason == "player_kill", rules.drop_mode == "world"
        tables = [rule for rule in rules.drop_rules if _matches(rule.when, reason)]
        for_anyone = [rule for rule in tables if rule.when and rule.when.reason == "any"]
        unowned = not by_player and in_world and bool(for_anyone)
        rolled = for_anyone if unowned else tables
        drops = [drop for rule in rolled for drop in self._roll(rule.table)]
        landing = [drop for drop in drops if in_world and drop.item is not None]
        if not (by_player or unowned):
            landing = []
        command = rules.command_rule
        return Death(
            drops,
            command if command and _matches(command.when, reason) else None,
            [(drop, self._landing(position, rules.scatter)) for drop in landing],
            [drop for drop in drops if by_player and (not in_world or drop.item is None)],
            position,
        )

    def revive(self, identifier: str) -> bool:
        was_dead = identifier in self.dead
        self.dead.discard(identifier)
        return was_dead

    def _landing(self, position: Point3, scatter: DropScatter) -> Point3:
        angle = self._draw() * math.pi * 2
        reach = scatter.min_radius + self._draw() * max(0, scatter.radius - scatter.min_radius)
        x, y, z = position
        return x + math.cos(angle) * reach, y + scatter.height, z + math.sin(angle) * reach


def _matches(when: When | None, reason: Reason) -> bool:
    return when is None or when.reason in ("any", reason)
