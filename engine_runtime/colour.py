"""Levels store colours as sRGB hex; meshes and Blender want linear channels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .records import Floats, Point3


def srgb_to_linear(channels: ArrayLike) -> Floats:
    srgb = np.asarray(channels, dtype=np.float64)
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(channels: ArrayLike) -> Floats:
    linear = np.clip(channels, 0, 1)
    return np.where(linear < 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def hex_to_srgb(colour: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(colour[1:])]


def hex_to_linear(colour: str) -> Point3:
    red, green, blue = srgb_to_linear(hex_to_srgb(colour)).tolist()
    return red, green, blue


def linear_to_hex(colour: Sequence[float]) -> str:
    return "#" + bytes(int(channel * 255 + 0.5) for channel in linear_to_srgb(colour[:3])).hex()
