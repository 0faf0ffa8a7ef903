"""How loud a sound is at a distance, and in each ear."""

import math
import sys

from ..level.audio import Falloff, Sound
from ..records import Point3

_WIDEST_PAN = 0.9  # A sound that is wholly in one ear seems to come from inside it.


def distance_factor(falloff: Falloff, distance: float) -> float:
    near = max(0.0, falloff.min_distance)
    far = max(near + sys.float_info.epsilon, falloff.max_distance)
    if falloff.curve == "none" or distance <= near:
        return 1.0
    if distance >= far:
        return 0.0
    if falloff.curve == "linear":
        return 1 - (distance - near) / (far - near)
    return min(1.0, max(0.0, (near / distance - near / far) / (1 - near / far)))


def emitter_gain(sound: Sound, distance: float, bus_gain: float) -> float:
    factor = distance_factor(sound.falloff, distance) if sound.positional else 1.0
    return sound.gain * factor * bus_gain


def ear_gains(listener: Point3, heading: float, source: Point3) -> tuple[float, float]:
    """Left and right factors of constant power: both 1 ahead, behind and within reach."""
    rightwards = (source[2] - listener[2]) * math.sin(heading)
    rightwards -= (source[0] - listener[0]) * math.cos(heading)
    # Inside a metre the pan narrows, so that walking through a source does not flip it.
    pan = _WIDEST_PAN * rightwards / max(1.0, math.dist(listener, source))
    return math.sqrt(1 - pan), math.sqrt(1 + pan)
