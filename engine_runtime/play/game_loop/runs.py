"""The engine's run loop: carry a haul, bank it or lose it, and start again with a change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from engine_runtime.errors import InputError
from engine_runtime.javascript import is_finite, round_half_up
from engine_runtime.records.validation import require_unique
from engine_runtime.rng import Rng, pick_weighted

type RunEnd = Literal["banked", "lost"]


class Weighted(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def weight(self) -> float: ...

    @property
    def after(self) -> float:
        """How many runs must be over before it is offered."""
        ...


@dataclass
class RunState:
    run: int = 0
    completed: int = 0
    haul: float = 0.0
    change_id: str | None = None
    banked_total: float = 0.0
    lost_total: float = 0.0
    best_haul: float = 0.0


class NextRun[C](NamedTuple):
    run: int
    change: C | None


class Settlement(NamedTuple):
    outcome: RunEnd
    haul: float
    banked: float
    lost: float


class RunLoop[C: Weighted]:
    def __init__(self, seed: str | float, changes: Sequence[C]) -> None:
        require_unique("changes", (change.id for change in changes))
        self.state = RunState()
        self._seed = seed
        self._changes = {change.id: change for change in changes}

    @property
    def is_open(self) -> bool:
        return self.state.run > self.state.completed

    def offer(self) -> NextRun[C]:
        """The open run and its change, or else the draw for the next."""
        state = self.state
        if self.is_open:
            change = None if state.change_id is None else self._changes[state.change_id]
            return NextRun(state.run, change)
        run = state.completed + 1
        return NextRun(run, next(iter(self._pick("run", run, 1)), None))

    def start(self) -> NextRun[C]:
        offer = self.offer()
        self.choose(offer.change.id if offer.change else None)
        return offer

    def carry(self, amount: float) -> float:
        self.state.haul += _positive(amount)
        return self.state.haul

    def present(self, count: float) -> list[C]:
        run = self.state.run if self.is_open else self.state.completed + 1
        return self._pick("present", run, math.floor(count) if is_finite(count) else 0)

    def choose(self, change_id: str | None) -> bool:
        state = self.state
        if change_id is not None and change_id not in self._changes:
            return False
        if not self.is_open:
            state.run, state.haul = state.completed + 1, 0.0
        state.change_id = change_id
        return True

    def settle(self, outcome: RunEnd, multiplier: float = 1.0) -> Settlement:
        state = self.state
        if not self.is_open:
            raise InputError("", "No run is open", "Start one first")
        factor = max(0, multiplier) if is_finite(multiplier) else 1
        banked = round_half_up(state.haul * factor) if outcome == "banked" else 0.0
        result = Settlement(outcome, state.haul, banked, state.haul if outcome == "lost" else 0.0)
        state.banked_total += result.banked
        state.lost_total += result.lost
        state.best_haul = max(state.best_haul, banked)
        state.completed, state.haul = state.run, 0.0
        return result

    def restore(self, saved: RunState) -> None:
        completed = math.floor(_positive(saved.completed))
        self.state = RunState(
            run=max(completed, math.floor(_positive(saved.run))),
            completed=completed,
            haul=_positive(saved.haul),
            change_id=saved.change_id if saved.change_id in self._changes else None,
            banked_total=_positive(saved.banked_total),
            lost_total=_positive(saved.lost_total),
            best_haul=_positive(saved.best_haul),
        )

    def _pick(self, stream: str, run: int, count: int) -> list[C]:
        unlocked = [change for change in self._changes.values() if change.after <= run - 1]
        pool = [change for change in unlocked if change.id != self.state.change_id] or unlocked
        rng = Rng.seeded(self._seed, f"{stream}:{run}")
        picks: list[C] = []
        while len(picks) < count:
            index = pick_weighted(rng, [change.weight for change in pool])
            if index is None:
                break
            picks.append(pool.pop(index))
        return picks


def _positive(amount: float) -> float:
    return amount if is_finite(amount) and amount > 0 else 0.0
