"""What the game, or a script, can tell a character."""

from engine_runtime.javascript import is_finite
from engine_runtime.level.gameplay.needs import FARTHEST
from engine_runtime.play.state import State
from engine_runtime.play.system import Command
from engine_runtime.records import Json

from .member import Member

_NOBODY = "no character has that id"


class Commands:
    def __init__(self, state: State, members: list[Member]) -> None:
        self._state, self._members = state, members

    def by_name(self) -> dict[str, Command]:
        return {
            "character.trigger": self._trigger,
            "character.set": self._set,
            "character.mood": self._mood,
            "character.greet": self._greet,
        }

    def _named(self, given: Json) -> list[Member]:
        """A character's id names all of its crowd."""
        wanted = given.get("id") if isinstance(given, dict) else None
        return [member for member in self._members if wanted in (member.id, member.spec.id)]

    def _trigger(self, given: Json) -> str | None:
        if not (members := self._named(given)):
            return _NOBODY
        animator, name = members[0].animator, given.get("name")
        if not (animator and isinstance(name, str) and name in animator.graph.triggers):
            return "its graph has no trigger of that name"
        for member in members:
            member.trigger(name)
        return None

    def _set(self, given: Json) -> str | None:
        if not (members := self._named(given)):
            return _NOBODY
        name, value = given.get("name"), given.get("value")
        if not (isinstance(name, str) and (isinstance(value, bool) or is_finite(value))):
            return "give a name, and a value that is a number, true or false"
        for member in members:
            member.params[name] = float(value)
        return None

    def _mood(self, given: Json) -> str | None:
        agents = [member.agent for member in self._named(given) if member.agent]
        if not agents:
            return "no character with needs has that id"
        amount, seconds = given.get("amount"), given.get("seconds", FARTHEST)
        if not (is_finite(amount) and abs(amount) <= 1 and is_finite(seconds)):
            return "give an amount from -1 to 1, and a number of seconds"
        for agent in agents:
            agent.shift_mood(str(given.get("source", "command")), float(amount), float(seconds))
        return None

    def _greet(self, given: Json) -> str | None:
        members = self._named(given)
        for member in members:
            member.greet(self._state.player.x, self._state.player.z)
        return None if members else _NOBODY
