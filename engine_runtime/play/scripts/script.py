"""Play scripts: what to press on which tick, and what to expect."""

import math
import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from engine_runtime.errors import InputError
from engine_runtime.javascript import is_name, is_number
from engine_runtime.play.runner import TICK_SECONDS
from engine_runtime.play.system import Value
from engine_runtime.records import Json, Record, decode
from engine_runtime.records.text import read_json

MAX_TICKS = 10_000_000
MAX_DT = 3600.0

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "<=": operator.le,
}
_NEEDS = {"move": "move", "use": "actionId", "aim": "yaw", "command": "name"}


def _require_count(key: str, value: int, least: int) -> None:
    if value < least:
        raise InputError(key, f"Found {value}", f"Write a whole number from {least}")


def _require_name(key: str, value: str) -> None:
    if not is_name(value):
        raise InputError(key, "This is blank", "Write a name")


def _angle(value: float) -> str:
    exact = Context(prec=400, rounding=ROUND_HALF_UP)
    return str(exact.quantize(Decimal(value + 0.0), Decimal("0.001")))


class Step(Record):
    tick: int
    action: Literal["move", "fire", "use", "wait", "aim", "command"]
    move: Literal["forward", "back", "left", "right"] | None = None
    action_id: str | None = None
    yaw: float | None = None
    pitch: float | None = None
    name: str | None = None
    input: Json = None
    ticks: int = 1
    label: str | None = None

    def __post_init__(self) -> None:
        _require_count("tick", self.tick, 0)
        _require_count("ticks", self.ticks, 1)
        if key := _NEEDS.get(self.action):
            value = self.action_id if self.action == "use" else getattr(self, key)
            if value is None:
                raise InputError(key, f'The action "{self.action}" needs this key', "Add it")
            if isinstance(value, str):
                _require_name(key, value)

    @property
    def holds(self) -> str | None:
        if self.action == "move":
            return f"move{(self.move or '').title()}"
        return {"fire": "fire", "use": self.action_id}.get(self.action)

    @property
    def title(self) -> str:
        """Its label in the timeline."""
        if self.label is not None:
            return self.label
        match self.action:
            case "move":
                return f"move {self.move} ×{self.ticks}"
            case "use":
                return f"use {self.action_id}"
            case "aim":
                pitch = "" if self.pitch is None else f" pitch={_angle(self.pitch)}"
                return f"aim yaw={_angle(self.yaw or 0.0)}{pitch}"
            case "command":
                return f"command {self.name}"
        return f"{self.action} ×{self.ticks}"

    @property
    def values(self) -> dict[str, Json]:
        """Its values in the timeline."""
        return {"action": self.action, "ticks": self.ticks}


class Comparison(Record):
    op: Literal[">", "<", ">=", "<=", "==", "!="]
    value: float | str | bool | None = None


class Expectation(Record):
    id: str
    at: int | None = None
    read: str | None = None
    test: Comparison | None = None

    def __post_init__(self) -> None:
        _require_name("id", self.id)
        _require_count("at", self.at or 0, 0)

    def check(self, value: Value, initial: Value) -> dict[str, Json]:
        """The values of its row in the timeline."""
        return {"value": value, "initial": initial, "pass": self._passes(value, initial)}

    def _passes(self, value: Value, initial: Value) -> bool:
        if self.test is None:
            return bool(value) and not (is_number(value) and math.isnan(value))
        other = initial if self.test.value is None else self.test.value
        alike = (is_number(value) and is_number(other)) or type(value) is type(other)
        if self.test.op in _ORDERINGS:
            return alike and value is not None and _ORDERINGS[self.test.op](value, other)
        return (alike and value == other) == (self.test.op == "==")


class Recorded(Record):
    """How the walk that a script was recorded from came out."""

    digest: str
    end: Json


class Script(Record):
    seed: str | float
    dt: float = TICK_SECONDS
    ticks: int = 0
    steps: tuple[Step, ...] = ()
    expect: tuple[Expectation, ...] = ()
    # Our own additions, which a recording writes. The snapshot to begin from replaces the spawn.
    start: Json = None
    recorded: Recorded | None = None

    def __post_init__(self) -> None:
        if not 0 < self.dt <= MAX_DT:
            raise InputError("dt", f"Found {self.dt:g}", "Write a tick's seconds, such as 0.02")

    @cached_property
    def ordered_steps(self) -> list[Step]:
        return sorted(self.steps, key=lambda step: step.tick)

    @cached_property
    def total_ticks(self) -> int:
        ends = (step.tick + step.ticks for step in self.steps)
        return max(1, self.ticks, *ends, *(item.at or 0 for item in self.expect))


def load_script(path: Path) -> Script:
    data = read_json(path)
    try:
        script = decode(Script, data)
    except InputError as error:
        raise error.within(path) from None
    if script.total_ticks > MAX_TICKS:
        cause = f"The script lasts over {MAX_TICKS:,} ticks"
        raise InputError(str(path), cause, "Shorten it, or split it into several")
    return script
