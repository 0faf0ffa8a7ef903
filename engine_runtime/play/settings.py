"""Settings stored as JSON text, and read as the type of their fallback."""

import contextlib
import json
import math
import re
from typing import Any

from engine_runtime.errors import InputError
from engine_runtime.javascript import number_text, trim
from engine_runtime.records import Json

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_PREFIXED = re.compile(r"0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+")
_KINDS = {bool: "boolean", float: "number", int: "number", str: "string", list: "list"}


def read_setting[T: (bool, float, str)](name: str, stored: str | None, fallback: T) -> T:
    """Text that is absent, null or not JSON gives the fallback; the wrong type is an error."""
    value = _parse(stored)
    if value is None:
        return fallback
    found, wanted = _KINDS.get(type(value), "object"), _KINDS[type(fallback)]
    converted = _convert(value, found, wanted)
    if converted is None:
        cause = f"The stored {found} cannot be read as a {wanted}"
        raise InputError(name, cause, f"Store a {wanted}, such as {json.dumps(fallback)}")
    return converted


def _parse(stored: str | None) -> Json:
    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        return json.loads(stored or "null", parse_int=float, parse_constant=refuse)
    except (ValueError, RecursionError):
        return None


def _convert(value: Json, found: str, wanted: str) -> Any:
    match found, wanted:
        case "number", "number":
            return value if math.isfinite(value) else None
        case "number", "string":
            return number_text(value)
        case "string", "number":
            return _number(trim(value))
        case "string", "boolean":
            return {"true": True, "false": False}.get(value)
        case "boolean", "string":
            return json.dumps(value)
    return value if found == wanted else None


def _number(text: str) -> float | None:
    number = math.inf
    if _DECIMAL.fullmatch(text):
        number = float(text)
    elif _PREFIXED.fullmatch(text):
        with contextlib.suppress(OverflowError):
            number = float(int(text, 0))
    return number if math.isfinite(number) else None
