"""A level's assets: every record field named `url`, wherever it lies."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from engine_runtime.records import Record
from engine_runtime.records.walk import Keys, nesting_fields, records_in


def urls_in(level: Record) -> dict[str, Keys]:
    """Each url, with the way to the first record that names it."""
    found: dict[str, Keys] = {}
    for keys, record in records_in(level):
        if isinstance(url := vars(record).get("url"), str):
            found.setdefault(url, keys)
    return found


def with_urls[T](value: T, renamed: Mapping[str, str]) -> T:
    """The same data with other urls. Parts that hold none are shared."""
    changed: Any = value
    if isinstance(value, Record):
        parts: dict[str, Any] = {}
        if isinstance(url := vars(value).get("url"), str) and url in renamed:
            parts["url"] = renamed[url]
        for item in nesting_fields(value):
            held = getattr(value, item.name)
            if (new := with_urls(held, renamed)) is not held:
                parts[item.name] = new
        changed = replace(value, **parts) if parts else value
    elif isinstance(value, dict | tuple):
        old = list(value.values() if isinstance(value, dict) else value)
        items = [with_urls(item, renamed) for item in old]
        if any(new is not held for new, held in zip(items, old, strict=True)):
            is_mapping = isinstance(value, dict)
            changed = dict(zip(value, items, strict=True)) if is_mapping else tuple(items)
    return changed
