"""Every record inside another, with the way to it."""

from collections.abc import Iterator
from typing import Any

from .base import Record, stored_fields

type Keys = tuple[str | int, ...]  # As the JSON spells them.


def records_in(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Record]]:
    """Parents first, in the order in which they are stored. A Table's rows are not visited."""
    if isinstance(value, Record):
        yield keys, value
        for item in stored_fields(type(value)):
            yield from records_in(getattr(value, item.name), (*keys, item.key))
    elif may_hold_records(value):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from records_in(item, (*keys, key))


def may_hold_records(value: Any) -> bool:
    """For a list or a mapping. Looks at types alone, since a sculpt may have a million cells."""
    if not isinstance(value, dict | tuple):
        return False
    kinds = set(map(type, value.values() if isinstance(value, dict) else value))
    return any(issubclass(kind, Record | dict | tuple) for kind in kinds)


def json_path(keys: Keys) -> str:
    return "$" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
