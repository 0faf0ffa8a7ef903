"""The engine is written in JavaScript. These are the places where Python's arithmetic differs."""

import math
from decimal import Decimal
from typing import TypeGuard

# What String.prototype.trim removes; str.strip uses another set.
_WHITESPACE = (
    "\t\n\v\f\r \u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
)


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_finite(value: object) -> TypeGuard[float]:
    return is_number(value) and math.isfinite(value)


def round_half_up(value: float) -> float:
    if not math.isfinite(value):
        return value
    whole = math.floor(value)
    return float(whole + (value - whole >= 0.5))


def divide(top: float, bottom: float) -> float:
    """Division that gives an infinity or NaN where Python's raises."""
    if bottom != 0:
        return top / bottom
    if top == 0 or math.isnan(top):
        return math.nan
    return math.copysign(math.inf, top) * math.copysign(1, bottom)


def to_uint32(value: float) -> int:
    return int(value) & 0xFFFFFFFF if math.isfinite(value) else 0


def to_int32(value: float) -> int:
    return (to_uint32(value) ^ 0x80000000) - 0x80000000


def trim(text: str) -> str:
    return text.strip(_WHITESPACE)


def is_name(value: object) -> TypeGuard[str]:
    """Text that is not blank."""
    return isinstance(value, str) and bool(trim(value))


def number_text(value: float) -> str:
    value = float(value)
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    if value == 0:
        return "0"
    return format(Decimal(repr(value)).normalize(), "f" if 1e-6 <= abs(value) < 1e21 else "e")
