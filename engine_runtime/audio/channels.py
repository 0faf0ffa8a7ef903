"""What the mixer tells an output."""

from typing import NamedTuple

from engine_runtime.level.audio import FULL_RANGE_HZ

LOWPASS_Q = 0.5**0.5


class Channel(NamedTuple):
    """One sound that is playing, with all its gains multiplied out."""

    key: str | int  # A bed's sound, a voice, or a voice's negative for its echo.
    url: str
    loops: bool
    started: float  # In the mixer's time.
    left: float
    right: float
    # Outputs cannot sweep a filter, so they blend the sound as filtered at these two cutoffs.
    open_hz: float = FULL_RANGE_HZ
    closed_hz: float = FULL_RANGE_HZ
    closed: float = 0.0  # From 0 to 1.
    reverb: str = ""  # A preset, for the echo of the sound in place of the sound.

    @property
    def is_bed(self) -> bool:
        """A bed is always the same in both ears."""
        return isinstance(self.key, str)

    def layers(self) -> list[tuple[float, float, float]]:
        """The cutoff, left gain and right gain of each part of the blend."""
        if self.open_hz == self.closed_hz:
            return [(self.open_hz, self.left, self.right)]
        shares = ((self.open_hz, 1 - self.closed), (self.closed_hz, self.closed))
        return [(cutoff, self.left * share, self.right * share) for cutoff, share in shares]


class Mix(NamedTuple):
    """The channels at the end of one tick."""

    since: float
    until: float
    channels: list[Channel]


def filters(cutoff: float, rate: int) -> bool:
    """Whether a low-pass takes anything from a sound of this rate."""
    return 0 < cutoff < min(FULL_RANGE_HZ, 0.49 * rate)
