"""The engine's text hash, random stream and picks."""

from collections.abc import Callable, Sequence

from .javascript import number_text, to_int32, to_uint32

type Draw = Callable[[], float]

FNV_BASIS = 2166136261
FNV_PRIME = 16777619
_BITS = 0xFFFFFFFF


def fnv(text: str) -> int:
    """32-bit FNV-1a over UTF-16 code units."""
    encoded = text.encode("utf-16-le", "surrogatepass")
    digest = FNV_BASIS
    for low, high in zip(encoded[::2], encoded[1::2], strict=True):
        digest = ((digest ^ (low | high << 8)) * FNV_PRIME) & _BITS
    return digest


def roll(text: str) -> float:
    return fnv(text) / 2**32


def seed_text(seed: str | float) -> str:
    return seed if isinstance(seed, str) else number_text(seed)


class Rng:
    """Mulberry32. Call it for a draw in [0, 1)."""

    def __init__(self, state: float) -> None:
        self._state = to_uint32(state)

    @classmethod
    def seeded(cls, seed: str | float, stream: str | None = None) -> "Rng":
        return cls(fnv(seed_text(seed) if stream is None else f"{seed_text(seed)}:{stream}"))

    @property
    def state(self) -> int:
        """The cursor, signed as the engine saves it."""
        return to_int32(self._state)

    @state.setter
    def state(self, state: float) -> None:
        self._state = to_uint32(state)

    def __call__(self) -> float:
        state = self._state = (self._state + 0x6D2B79F5) & _BITS
        first = ((state ^ (state >> 15)) * (state | 1)) & _BITS
        second = ((first + (first ^ (first >> 7)) * (first | 61)) & _BITS) ^ first
        return (second ^ (second >> 14)) / 2**32


def pick_uniform(draw: Draw, count: int) -> int | None:
    return min(count - 1, int(draw() * count)) if count else None


def pick_weighted(draw: Draw, weights: Sequence[float]) -> int | None:
    """An index, or None (and no draw) when no weight is above zero."""
    total = 0.0
    for weight in weights:  # Not sum(), whose compensation changes the last bit.
        total += weight if weight > 0 else 0
    if total <= 0:
        return None
    remaining = draw() * total
    for index, weight in enumerate(weights):
        if weight > 0:
            remaining -= weight
            if remaining <= 0:
                return index
    return len(weights) - 1
