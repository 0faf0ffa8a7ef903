"""What a record's `__post_init__` can ask of its fields."""

import math
from collections.abc import Iterable

from engine_runtime.errors import InputError
from engine_runtime.javascript import number_text

from .base import Record, stored_fields

WORLD_REACH = 1e6


def require_range(record: Record, low: float, high: float, *names: str) -> None:
    """Refuse the first of these fields that is present and not from `low` to `high`."""
    for name in names:
        value = getattr(record, name)
        if value is not None and not (low <= value <= high and math.isfinite(value)):
            span = f"from {number_text(low)}"
            span += f" to {number_text(high)}" if high < math.inf else " up"
            raise _wrong_number(record, name, span)


def require_positive(record: Record, *names: str) -> None:
    for name in names:
        value = getattr(record, name)
        if value is not None and not 0 < value < math.inf:
            raise _wrong_number(record, name, "above 0")


def require_unique(key: str, ids: Iterable[str]) -> None:
    seen = set()
    for identifier in ids:
        if identifier in seen:
            raise InputError(key, f'"{identifier}" is listed twice', "Rename one of them")
        seen.add(identifier)


def require_in_world(key: str, *points: Iterable[float]) -> None:
    if not all(abs(part) <= WORLD_REACH for point in points for part in point):
        raise InputError(key, "This is over 1,000 km from the origin", "Move it nearer", "range")


def _wrong_number(record: Record, name: str, span: str) -> InputError:
    key = next(item.key for item in stored_fields(type(record)) if item.name == name)
    found = number_text(getattr(record, name))
    return InputError(key, f"Found {found}", f"Write a number {span}", "range")
