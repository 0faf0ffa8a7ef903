"""What happened in a run, and its digest."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass

from engine_runtime.javascript import is_number, number_text
from engine_runtime.records import Json
from engine_runtime.rng import fnv

MAX_EVENTS = 1000


@dataclass
class Row:
    tick: int
    kind: str  # "step", "command", "event" or "check".
    label: str
    values: dict[str, Json] | None = None

    def to_json(self) -> list[Json]:
        return [self.tick, self.kind, self.label, self.values]


class Timeline:
    """Rows whose ticks count from `origin`, the game's tick when the run began."""

    def __init__(self, origin: int = 0) -> None:
        self.origin = origin
        self.rows: list[Row] = []
        self._events = 0

    def write(self, tick: int, kind: str, label: str, values: dict[str, Json] | None) -> Row:
        row = Row(tick - self.origin, kind, label, values)
        if kind == "event":
            self._events += 1
            if self._events > MAX_EVENTS + 1:
                return row
            if self._events > MAX_EVENTS:
                row.label, row.values = "timeline truncated", {"maxEvents": MAX_EVENTS}
        self.rows.append(row)
        return row


def timeline_text(rows: Iterable[Row]) -> str:
    return _stringify([row.to_json() for row in rows])


def digest(rows: Iterable[Row]) -> str:
    return f"{fnv(timeline_text(rows)):08x}"


def _stringify(value: Json) -> str:
    if isinstance(value, dict):
        pairs = (f"{_stringify(key)}:{_stringify(item)}" for key, item in value.items())
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_stringify, value))}]"
    if is_number(value):
        return number_text(value) if math.isfinite(value) else "null"
    return json.dumps(value, ensure_ascii=False)
