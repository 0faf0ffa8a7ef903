"""Every record inside another, with the way to it."""

import functools
from collections.abc import Iterator
from typing import Any, TypeAliasType, get_args

from .base import Record, StoredField, stored_fields

type Keys = tuple[str | int, ...]  # As the JSON spells them.


def records_in(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Record]]:
    """Parents first, in the order in which they are stored. A Table's rows are not visited."""
    if isinstance(value, Record):
        yield keys, value
        for item in nesting_fields(value):
            yield from records_in(getattr(value, item.name), (*keys, item.key))
    elif isinstance(value, dict | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from records_in(item, (*keys, key))


def nesting_fields(record: Record) -> tuple[StoredField, ...]:
    """Those that may hold records. The rest can be large: a sculpt may have a million cells."""
    kind: Any = type(record)
    return _nesting_fields(kind)


@functools.cache
def _nesting_fields(record_type: type[Record]) -> tuple[StoredField, ...]:
    return tuple(item for item in stored_fields(record_type) if _names_a_record(item.type))


def _names_a_record(hint: Any) -> bool:
    if isinstance(hint, TypeAliasType):
        return _names_a_record(hint.__value__)
    is_record = isinstance(hint, type) and issubclass(hint, Record)
    return is_record or any(map(_names_a_record, get_args(hint)))


def json_path(keys: Keys) -> str:
    return "$" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
