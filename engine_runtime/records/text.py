"""JSON as people save it, and as version control likes it."""

import codecs
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path

from engine_runtime.errors import InputError

from .base import Json

MAX_BYTES = 128 * 2**20
MAX_CONTAINERS = 3_000_000
MAX_VALUES = 16_000_000
MAX_DEPTH = 64


def read_json(path: Path) -> Json:
    try:
        with path.open("rb") as file:
            return parse_json(file.read(MAX_BYTES + 1))
    except FileNotFoundError:
        raise InputError(str(path), "There is no such file", "Check the path") from None
    except InputError as error:
        raise error.within(path) from None


def parse_json(content: bytes | str) -> Json:
    """Strict JSON in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    if len(content) > MAX_BYTES:
        raise InputError("", f"The text is over {MAX_BYTES >> 20} MB", "Split it into several")
    text = (content if isinstance(content, str) else _to_text(content)).lstrip("\ufeff")
    if not text.strip():
        raise InputError("", "The file is empty", "Export or save it again")
    if text.count("[") + text.count("{") > MAX_CONTAINERS:
        cause = f"There are over {MAX_CONTAINERS:,} lists and objects"
        raise InputError("", cause, "Split the data into several files")
    if text.count(",") > MAX_VALUES:
        raise InputError(
            "", f"There are over {MAX_VALUES:,} values", "Split the data into several files"
        )
    try:
        value = json.loads(text, parse_constant=_finite, parse_float=_finite, parse_int=_whole)
        _check_depth(value)
    except json.JSONDecodeError as error:
        raise _syntax_error(error) from None
    except RecursionError:
        raise InputError("", f"The data is nested over {MAX_DEPTH} deep", "Flatten it") from None
    except _NotFinite as error:
        found = re.search(rf"(?<![\w\"]){re.escape(str(error))}", text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        cause = f"{str(error)[:24]} is not a finite number"
        raise InputError(f"line {line}", cause, "Write an ordinary number") from None
    return value


def format_json(value: Json) -> str:
    """Indented, but with each flat row on one line, so that a small edit is a small diff."""
    return "".join(_pieces(value, "\n")) + "\n"


class _NotFinite(Exception):
    pass


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise _NotFinite(text)
    return number


def _whole(text: str) -> int | float:
    return int(text) if len(text) < 19 else _finite(text)


def _to_text(content: bytes) -> str:
    try:
        return codecs.decode(content, json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}", "This is not UTF-8 text", "Save it as UTF-8") from None


def _syntax_error(error: json.JSONDecodeError) -> InputError:
    place = f"line {error.lineno}, column {error.colno}"
    if "trailing comma" in error.msg:
        return InputError(place, "JSON allows no comma before a closing bracket", "Remove it")
    if error.doc.startswith(("//", "/*", "#", "```"), error.pos):
        return InputError(place, "JSON allows no comments and no Markdown fence", "Remove it")
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return InputError(place, "The JSON is cut off", "Copy or export the file again")
    return InputError(place, f"This is not JSON ({error.msg})", "Correct the text there")


def _check_depth(value: Json) -> None:
    layer = [value]
    for _ in range(MAX_DEPTH):
        layer = [child for item in layer for child in _children(item) if _is_container(child)]
    if layer:
        raise RecursionError


def _is_container(value: Json) -> bool:
    return isinstance(value, dict | list)


def _children(value: Json) -> Json:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


_NUMBERS = frozenset((int, float))
_one_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _is_flat(value: Json) -> bool:
    if isinstance(value, dict):
        return len(value) <= 8 and all(
            _is_flat(item) if isinstance(item, list) else not isinstance(item, dict)
            for item in value.values()
        )
    return not isinstance(value, list) or {dict, list}.isdisjoint(map(type, value))


def _pieces(value: Json, newline: str) -> Iterator[str]:
    if _is_flat(value):
        yield _one_line(value)
        return
    is_object = isinstance(value, dict)
    if not is_object and all(
        type(it) is list and _NUMBERS.issuperset(map(type, it)) for it in value
    ):
        inner = newline + "  "  # Roads have many points, and one call for all is far quicker.
        yield f"[{inner}{_one_line(value)[1:-1].replace('], [', f'],{inner}[')}{newline}]"
        return
    yield "{" if is_object else "["
    for index, item in enumerate(value):
        yield f"{',' if index else ''}{newline}  {f'{_one_line(item)}: ' if is_object else ''}"
        yield from _pieces(value[item] if is_object else item, newline + "  ")
    yield newline + ("}" if is_object else "]")
