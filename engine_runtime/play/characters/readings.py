"""What a play script can read of a character."""

from collections.abc import Callable, Sequence

from engine_runtime.level.gameplay.needs import MoodTier
from engine_runtime.play.player.readings import portable
from engine_runtime.play.system import Value

from .agent import mood_tier
from .member import Member

_BODY = ("x", "y", "z", "heading", "speed")


def read_member(member: Member, reading: str, tiers: Sequence[MoodTier]) -> Value:
    """Raises KeyError for a reading that this character does not have."""
    name, _, argument = reading.partition(":")
    if reading in _BODY:
        return portable(getattr(member.body, name))
    readers: dict[str, Callable[[], Value]] = {
        "walked": lambda: portable(member.walked),
        "events": lambda: member.events.get(argument, 0),
    }
    if animator := member.animator:
        layers = {"": animator.layers[0]} | {item.layer.id: item for item in animator.layers}
        readers |= {
            "state": lambda: layers[argument].state.name,
            "clip": lambda: (main := layers[argument].main()) and main.clip.name,
        }
    if agent := member.agent:
        target = member.place.id if member.place else None
        readers |= {
            "activity": lambda: agent.option,
            "target": lambda: target,
            "place": lambda: target if member.has_arrived else None,
            "need": lambda: portable(agent.levels[argument]),
            "mood": lambda: portable(agent.mood),
            "moodTier": lambda: tier.id if (tier := mood_tier(tiers, agent.mood)) else None,
        }
    return readers[name]()
