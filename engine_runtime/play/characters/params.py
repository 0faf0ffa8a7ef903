"""The parameters that a character feeds its graph."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

from .member import Member

# Takes the character and its distance from the player.
type Feed = Callable[[Member, float], float]

_FEEDS: dict[str, Feed] = {
    # The tempo speeds up the clips themselves, so that feet do not slide.
    "speed": lambda member, _: member.body.speed / member.tempo,
    "grounded": lambda _member, _: 1.0,
    "crouched": lambda _member, _: 0.0,
    "verticalSpeed": lambda member, _: member.body.speed * member.body.step_y,
    "moveX": lambda member, _: -_along(member, math.sin),
    "moveZ": lambda member, _: _along(member, math.cos),
    "playerDistance": lambda _member, distance: distance,
    "mood": lambda member, _: member.agent.mood if member.agent else 0.5,
}


def feeds(params: Iterable[str]) -> list[tuple[str, Feed]]:
    """For those of a graph's parameters that play can supply."""
    return [(name, feed) for name in sorted(params) if (feed := _feed(name))]


def misspelt(param: str) -> str | None:
    """The parameter that was probably meant. Any other name may be one for a script to set."""
    plain = re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKC", param).casefold())
    return next((name for name in _FEEDS if name.casefold() == plain and name != param), None)


def _feed(param: str) -> Feed | None:
    kind, _, name = param.partition(".")
    if kind == "need":
        return lambda member, _: _fraction(member, name)
    if kind == "doing":
        return lambda member, _: _is_doing(member, name)
    return _FEEDS.get(param)


def _along(member: Member, part: Callable[[float], float]) -> float:
    body = member.body
    return body.speed / member.tempo * part(body.course - body.heading)


def _fraction(member: Member, need: str) -> float:
    return member.agent.fraction(need) if member.agent and need in member.agent.needs else 1.0


def _is_doing(member: Member, option: str) -> float:
    return float(member.has_arrived and member.agent is not None and member.agent.option == option)
