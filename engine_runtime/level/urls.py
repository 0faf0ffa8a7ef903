"""A level's assets: every record field named `url`, wherever it lies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..records import Record
from ..records.base import stored_fields


@dataclass(frozen=True)
class UrlUse:
    url: str
    keys: tuple[str | int, ...]  # The way to the record that holds it, as level.json spells it.

    @property
    def path(self) -> str:
        steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys)
        return f"${''.join(steps)}.url"


def url_uses(value: Any, keys: tuple[str | int, ...] = ()) -> Iterator[UrlUse]:
    if isinstance(value, Record):
        for item in stored_fields(type(value)):
            held = getattr(value, item.name)
            if item.name == "url" and held is not None:
                yield UrlUse(held, keys)
            else:
                yield from url_uses(held, (*keys, item.key))
    elif _holds_records(value):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from url_uses(item, (*keys, key))


def with_urls[T](value: T, renamed: Mapping[str, str]) -> T:
    """The same data with other urls. Parts that hold none are shared."""
    changed: Any = value
    if isinstance(value, Record):
        parts: dict[str, Any] = {}
        for item in stored_fields(type(value)):
            held = getattr(value, item.name)
            new = renamed.get(held, held) if item.name == "url" else with_urls(held, renamed)
            if new is not held:
                parts[item.name] = new
        changed = replace(value, **parts) if parts else value
    elif isinstance(value, dict | tuple) and _holds_records(value):
        old = list(value.values() if isinstance(value, dict) else value)
        items = [with_urls(item, renamed) for item in old]
        if any(new is not held for new, held in zip(items, old, strict=True)):
            is_mapping = isinstance(value, dict)
            changed = dict(zip(value, items, strict=True)) if is_mapping else tuple(items)
    return changed


def _holds_records(value: Any) -> bool:
    """Looks at types alone, since a sculpt may have a million cells."""
    if not isinstance(value, dict | tuple):
        return False
    kinds = set(map(type, value.values() if isinstance(value, dict) else value))
    return any(issubclass(kind, Record | dict | tuple) for kind in kinds)
