"""References in a game loop that lead nowhere, and the loop as it plays without them."""

from collections.abc import Container, Iterable
from dataclasses import replace

from engine_runtime.errors import Problem
from engine_runtime.level import Level
from engine_runtime.level.gameplay.combat import DamageType
from engine_runtime.level.gameplay.game_loop import Ability, Bank, GameLoop, Hazard, Placed, Target
from engine_runtime.level.gameplay.shots import Damage

COMMANDS = ("run.bank", "run.lose", "player.heal", "ability.refill")  # That a death can run.


def loop_problems(level: Level) -> list[Problem]:
    return Mended(level, level.game_loop).problems if level.game_loop else []


class Mended:
    def __init__(self, level: Level, loop: GameLoop) -> None:
        self.problems: list[Problem] = []
        self._level = level
        self._changes = {change.id for change in loop.changes}
        self._groups = {group.id for group in loop.groups}
        self._abilities = {ability.id for ability in loop.abilities}
        self._tables = {table.id for table in loop.loot}
        self._listed_types = {kind.id for kind in loop.damage.types}
        self._types = {kind.id: kind for kind in loop.damage.types}
        self._volumes = {volume.id for volume in level.document.volumes}
        for table in loop.loot:
            for drop in table.drops:
                self._known(table.id, "model", drop.model, level.models)
        for hazard in loop.hazards:
            self._damage(hazard.volume, hazard.damage)
        self.loop = replace(
            loop,
            pickups=tuple(map(self._placed, loop.pickups)),
            targets=tuple(map(self._target, loop.targets)),
            banks=self._in_volumes(loop.banks),
            hazards=self._in_volumes(loop.hazards),
            abilities=tuple(map(self._ability, loop.abilities)),
            damage=replace(loop.damage, types=tuple(self._types.values())),
        )

    def _known(self, owner: str, kind: str, name: str | None, known: Container[str]) -> str | None:
        if name is None or name in known:
            return name
        place, cause = self._level.name_of(owner), f'There is no {kind} "{name}"'
        self.problems.append(Problem("warning", place, cause, "Add it, or choose another", owner))
        return None

    def _damage(self, owner: str, damage: Damage | None) -> None:
        """An unknown type, like none, does plain damage."""
        if damage:
            self._known(owner, "damage type", damage.type or None, self._listed_types)
            self._types.setdefault(damage.type, DamageType(id=damage.type))

    def _part[P: Placed | Bank | Hazard](self, owner: str, part: P) -> P:
        sound = self._known(owner, "sound", part.sound, self._level.audio.sounds)
        only_in = self._known(owner, "change", part.only_in, self._changes)
        return replace(part, sound=sound, only_in=only_in)

    def _placed[P: Placed](self, placed: P) -> P:
        model = self._known(placed.id, "model", placed.model, self._level.models)
        return replace(self._part(placed.id, placed), model=model)

    def _in_volumes[P: Bank | Hazard](self, parts: Iterable[P]) -> tuple[P, ...]:
        found = (
            part for part in parts if self._known(part.volume, "volume", part.volume, self._volumes)
        )
        return tuple(self._part(part.volume, part) for part in found)

    def _target(self, target: Target) -> Target:
        self._damage(target.id, target.blast.damage if target.blast else None)
        death, command = target.on_death, target.on_death.command_rule
        drops = tuple(
            rule
            for rule in death.drop_rules
            if self._known(target.id, "loot table", rule.table, self._tables)
        )
        if command and not self._known(target.id, "command for a death", command.name, COMMANDS):
            command = None
        if command and isinstance(command.args, dict) and "id" in command.args:
            self._known(target.id, "ability", str(command.args["id"]), self._abilities)
        return replace(self._placed(target), on_death=replace(death, drops=drops, command=command))

    def _ability(self, ability: Ability) -> Ability:
        self._damage(ability.id, ability.shot.contact.damage if ability.shot else None)
        groups = (
            name for name in ability.groups if self._known(ability.id, "group", name, self._groups)
        )
        sound = self._known(ability.id, "sound", ability.sound, self._level.audio.sounds)
        return replace(ability, groups=tuple(groups), sound=sound)
