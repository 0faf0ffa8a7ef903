"""Which sounds may play when there are too many."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from engine_runtime.errors import InputError
from engine_runtime.javascript import is_finite
from engine_runtime.level.audio import VoiceBudget, voice_limit
from engine_runtime.records import Json

_LARGEST_ID = 2**53 - 1


class Voice(NamedTuple):
    """Voices sort weakest first."""

    priority: float
    id: int
    sound: str


@dataclass(frozen=True)
class Grant:
    voice: int
    stolen: list[int]


class Voices:
    def __init__(self, budget: VoiceBudget) -> None:
        self.max_total, self.overflow = int(budget.max_total), str(budget.overflow)
        self.playing: list[Voice] = []
        self._next_id = 1

    def request(
        self, sound: str, priority: float = 0.0, max_voices: float | None = None
    ) -> Grant | None:
        if not is_finite(priority):
            raise InputError("priority", f"{priority} is not a priority", "Write a finite number")
        cap = self.max_total if max_voices is None else voice_limit("maxVoices", max_voices)
        if not cap or not self.max_total:
            return None
        victims = _weakest([voice for voice in self.playing if voice.sound == sound], cap - 1)
        others = [voice for voice in self.playing if voice not in victims]
        victims += _weakest(others, self.max_total - 1)
        if any(self.overflow == "reject" or voice.priority > priority for voice in victims):
            return None
        grant = Grant(self._next_id, self._remove(victims))
        self.playing.append(Voice(priority, grant.voice, sound))
        self._next_id += 1
        return grant

    def release(self, voice_id: int) -> None:
        self.playing = [voice for voice in self.playing if voice.id != voice_id]

    def retune(self, max_total: float | None = None, overflow: str | None = None) -> list[int]:
        """Gives the voices that no longer fit."""
        if max_total is not None:
            self.max_total = voice_limit("maxTotal", max_total)
        if overflow is not None:
            self.overflow = overflow
        return self._remove(_weakest(self.playing, self.max_total))

    def snapshot(self) -> Json:
        voices = [
            {"id": voice.id, "soundId": voice.sound, "priority": voice.priority}
            for voice in self.playing
        ]
        return {"nextId": self._next_id, "voices": voices}

    def restore(self, state: Json) -> None:
        next_id, voices = state.get("nextId"), state["voices"]
        ids = [voice.get("id") for voice in voices]
        if not (
            _count_up_to([next_id], _LARGEST_ID)
            and _count_up_to(ids, next_id - 1)
            and len(set(ids)) == len(ids) <= self.max_total
            and all(is_finite(voice.get("priority")) for voice in voices)
        ):
            cure = "Load a save that has not been edited"
            raise InputError("voices", "These voices cannot all be playing", cure)
        self._next_id = int(next_id)
        self.playing = [
            Voice(item["priority"], int(item["id"]), item["soundId"]) for item in voices
        ]

    def _remove(self, victims: list[Voice]) -> list[int]:
        for voice in victims:
            self.playing.remove(voice)
        return [voice.id for voice in victims]


def _weakest(voices: list[Voice], room: int) -> list[Voice]:
    """Those that must go for the rest to fit."""
    return sorted(voices)[: len(voices) - room] if len(voices) > room else []


def _count_up_to(values: Iterable[object], most: float) -> bool:
    return all(is_finite(value) and value == int(value) and 1 <= value <= most for value in values)
