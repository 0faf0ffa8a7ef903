"""How loud a sound is at a distance, and in each ear."""

import math
import sys

from engine_runtime.level.audio import Falloff, Sound

_WIDEST_PAN = 0.9  # A sound that is wholly in one ear seems to come from inside it.


def distance_factor(falloff: Falloff, distance: float) -> float:
    near, far = falloff.min_distance, falloff.max_distance
    if not 0 <= near < far - sys.float_info.epsilon:  # Rarely, so as to spare two calls a voice.
        near = max(0.0, near)
        far = max(near + sys.float_info.epsilon, far)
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


def ear_gains(rightwards: float, distance: float) -> tuple[float, float]:
    """Left and right factors of constant power, both 1 for a source that is to neither side."""
    # Inside a metre the pan narrows, so that walking through a source does not flip it.
    pan = _WIDEST_PAN * rightwards / (distance if distance > 1 else 1)
    return math.sqrt(1 - pan), math.sqrt(1 + pan)
