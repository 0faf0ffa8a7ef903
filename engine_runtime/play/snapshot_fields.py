"""A flat dataclass in a snapshot. Each field is checked on the way back, as files get edited."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

from engine_runtime.errors import InputError
from engine_runtime.records import Json, decode, encode

_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def save_fields(held: Any) -> Json:
    return {name: encode(getattr(held, name)) for name in _hints(type(held))}


def load_fields[T](kind: type[T], saved: Json, *, largest: float = 1e9) -> T:
    fields = {name: decode(hint, saved[name], name) for name, hint in _hints(kind).items()}
    for name, value in fields.items():
        parts = value if isinstance(value, tuple) else (value,)
        if any(isinstance(part, int | float) and not abs(part) <= largest for part in parts):
            raise InputError(name, f"This is beyond {largest:g}", "Write a smaller number")
    return kind(**fields)
