"""Heightmaps that are bare samples, row after row, with no header to give their layout."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError

SAMPLES = {".r16": "u2", ".r32": "f4", ".hgt": "i2", ".raw": ""}  # By suffix, as NumPy names them.

_JUDGED = 200_000  # How many samples are compared to judge a layout.


class RawLayout(NamedTuple):
    """What the designer has stated. The rest is worked out."""

    width: int = 0
    sample: str = ""
    order: str = ""  # "<" or ">".


def read_raw(
    content: bytes, suffix: str, stated: RawLayout
) -> tuple[NDArray[Any], list[tuple[str, str]]]:
    """The rows, and the cause and the cure of each doubt about their layout."""
    sample = stated.sample or SAMPLES[suffix] or _sample(len(content), stated.width)
    count, spare = divmod(len(content), int(sample[1]))
    width, bits = stated.width or math.isqrt(count), 8 * int(sample[1])
    if spare or not 1 < width <= count / 2 or (count % width if stated.width else count - width**2):
        shape = f"rows of {width}" if stated.width else "a square of"
        cause = f"Its {len(content):,} bytes are not {shape} {bits}-bit samples"
        raise InputError("", cause, "Set Width and Samples, or export the file again")

    doubts = []
    little, big = (np.frombuffer(content, order + sample) for order in "<>")
    values = big if (stated.order or (">" if suffix == ".hgt" else "<")) == ">" else little
    if not stated.order and suffix != ".hgt" and little.tobytes() != little.byteswap().tobytes():
        as_little, as_big = (_roughness(it, 1) + _roughness(it, width) for it in (little, big))
        if as_big * 2 < as_little:
            values = big
            doubts.append(("It is read as big-endian, which is smoother", "Set Byte Order"))
        elif as_little * 2 >= as_big:
            cause = "It is read as little-endian, but nothing shows that this is right"
            doubts.append((cause, "Set Byte Order"))
    if not stated.width:
        others = [it for it in range(max(2, width // 8), width * 8 + 1) if count % it == 0]
        best = min(others, key=lambda it: _roughness(values, it) if it * 2 < count else math.inf)
        if max(_roughness(values, best) * 4, _rounding(values)) < _roughness(values, width):
            cause = f"It is read as a square, but looks like rows of {best} samples"
            doubts.append((cause, "Set Width"))
    return values.reshape(-1, width), doubts


def _sample(length: int, width: int) -> str:
    """16 bits are usual. A square of bytes with an even side is also one of floats."""
    side = math.isqrt(length)
    if side**2 != length or side < 2 or (width and width not in (side, side / 2)):
        return "u2"
    if side % 2:
        return "u1"
    cause = f"Its {length:,} bytes could be 8-bit, 16-bit or float samples"
    raise InputError("", cause, "Set Samples, and Width unless it is square")


def _rounding(values: NDArray[Any]) -> float:
    """The most roughness that rounding alone gives an even slope, which fits many widths."""
    some = values[:: len(values) // _JUDGED | 1]
    levels = np.unique(some[np.isfinite(some)]).astype(float)
    if len(levels) < 2:
        return 0.0
    step = min(np.diff(levels).min(), np.ptp(levels) / 255)  # As when 8 bits were stretched to 16.
    if values.dtype.kind != "f":
        return 2 * max(float(step), 1)
    return math.log1p(2 * max(step, np.median(np.abs(levels)) * 1e-6))


def _roughness(values: NDArray[Any], stride: int) -> float:
    """How far samples lie from the line between their neighbours at this distance."""
    count = len(values) - 2 * stride
    if count <= 0:
        return 0.0
    at = np.arange(0, count, count // _JUDGED | 1)
    with np.errstate(all="ignore"):
        before, own, after = (values[at + stride * step].astype(float) for step in range(3))
        bends = np.nan_to_num(np.abs(before - 2 * own + after), nan=1e9).clip(0, 1e9)
        bends[(own != 0) & (np.abs(own) < 1e-20)] = 1e9  # Round floats, with their bytes reversed.
    return float(np.log1p(bends).mean() if values.dtype.kind == "f" else bends.mean())
