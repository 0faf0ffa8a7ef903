"""The game loop as scripts read it and as the HUD shows it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from engine_runtime.level.gameplay.game_loop import Change
from engine_runtime.play.player.readings import plain, portable
from engine_runtime.play.system import HudLine, Readout, Value

if TYPE_CHECKING:
    from .system import GameLoopSystem

_ENDING_SECONDS = 5.0


def loop_readings(loop: GameLoopSystem) -> dict[str, Readout]:
    arena, abilities, settings = loop.arena, loop.abilities, loop.settings
    items = {drop.item for table in settings.loot for drop in table.drops}

    def item(name: str) -> Value:
        if name not in items:
            raise KeyError(name)
        return loop.items[name]

    def target(reading: str) -> Value:
        name, _, part = reading.rpartition(":")
        life = arena.lives.get(arena.targets[name].id)
        health = portable(life.health) if life else 0
        return {"health": health, "alive": arena.is_standing(name)}[part]

    def ability(reading: str) -> Value:
        name, _, part = reading.rpartition(":")
        view = abilities.kit.view(name)
        values: dict[str, Value] = {"charges": view.charges, "state": view.state}
        return (values | {"cooldown": portable(view.cooldown_remaining_ms / 1000)})[part]

    return {
        "haul": plain(lambda: portable(loop.runs.state.haul)),
        "banked": plain(lambda: loop.runs.state.banked_total),
        "lost": plain(lambda: portable(loop.runs.state.lost_total)),
        "best": plain(lambda: loop.runs.state.best_haul),
        "run": plain(lambda: loop.runs.state.run),
        "completed": plain(lambda: loop.runs.state.completed),
        "change": plain(lambda: loop.runs.state.change_id),
        "offered": plain(lambda: ", ".join(change.id for change in loop.offered)),
        "health": plain(lambda: portable(arena.health)),
        "energy": plain(lambda: portable(abilities.energy.amount)),
        "pickups": plain(lambda: int(loop.pickups.present.sum())),
        "loot": plain(lambda: len(loop.pickups.loot)),
        "targets": plain(lambda: len(arena.standing())),
        "shots": plain(lambda: len(abilities.ballistics.flights)),
        "item": item,
        "target": target,
        "ability": ability,
    }


def hud_lines(loop: GameLoopSystem) -> Iterator[HudLine]:
    run, ending, arena = loop.runs.state, loop.ending, loop.arena
    if ending and (not loop.runs.is_open or loop.state.seconds < ending.at + _ENDING_SECONDS):
        yield HudLine("", f"Run {run.completed} {ending.outcome}", _amount(ending.amount))
    if loop.runs.is_open:
        yield HudLine("", f"Run {run.run}", run.change_id or "")
        yield HudLine("", "Haul", _amount(run.haul))
    yield HudLine("", "Total banked", _amount(run.banked_total))
    for index, change in enumerate(loop.offered):
        yield HudLine("", f"Press {index + 1}: {change.id}", _summary(change))
    if arena.health < (full := loop.settings.player.health):
        yield HudLine("", "Health", f"{arena.health:.0f}", arena.health / full)
    if loop.runs.is_open:
        yield from loop.abilities.hud()
    yield HudLine("Game", "Best haul", _amount(run.best_haul))
    yield HudLine("Game", "Total lost", _amount(run.lost_total))
    yield HudLine("Game", "Pickups left", str(loop.pickups.present.sum()))
    yield HudLine("Game", "Targets standing", f"{len(arena.standing())} of {len(arena.lives)}")
    for name, count in loop.items.items():
        yield HudLine("Game", name, str(count))


def _amount(value: float) -> str:
    return f"{value:,.1f}".removesuffix(".0")


def _summary(change: Change) -> str:
    factors = {name: value for name, value in vars(change.value).items() if name != "extra"}
    changed = [f"{name.replace('_', ' ')} ×{by:g}" for name, by in factors.items() if by != 1]
    return ", ".join(changed[:2]) + (", …" if len(changed) > 2 else "")
