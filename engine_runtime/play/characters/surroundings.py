"""What all characters share: the places, who has claimed them, and the time of day."""

import math
from collections import Counter

from engine_runtime.level.gameplay.characters import Characters
from engine_runtime.level.gameplay.needs import SCHEDULE, WANDER, Place
from engine_runtime.play.state import State
from engine_runtime.rng import Rng

from .agent import Agent, Offer
from .body import CharacterBody
from .footing import CharacterFooting

_COST_PER_METRE = 0.002
_FINISHING_BONUS = 0.5  # Keeps a character at its meal until it has had enough.
_NEARLY_FULL = 0.95


class Surroundings:
    def __init__(self, state: State, characters: Characters) -> None:
        self.state, self.characters = state, characters
        self.footing = CharacterFooting(state)
        self.draw = Rng.seeded(state.seed, "characters")  # Adding one alters no other system.
        self.places = {place.id: place for place in characters.places}
        self.claims: Counter[str] = Counter()

    @property
    def hour(self) -> float:
        day = self.characters.day
        return (day.start_hour + self.state.seconds / day.seconds * 24) % 24

    def offers(self, agent: Agent, body: CharacterBody, *, has_arrived: bool) -> list[Offer]:
        """Its own place first, so that it is kept, and then the cheapest."""
        hour, reach = self.hour, agent.mind.reach
        own, others = [], []
        for place in self.places.values():
            if place.option is None or place.option not in agent.options:
                continue
            if not place.is_open(hour):
                continue
            distance = math.hypot(place.position[0] - body.x, place.position[2] - body.z)
            cost = place.cost + distance * _COST_PER_METRE
            if place.id == agent.target:
                bonus = _FINISHING_BONUS if has_arrived and _has_more_for(place, agent) else 0.0
                own.append(Offer(place.option, place.id, cost - bonus))
            elif (reach is None or distance <= reach) and self._has_room(place):
                others.append(Offer(place.option, place.id, cost))
        offers = own + sorted(others, key=lambda offer: offer.cost)
        if agent.stop and agent.stop.place in self.places:
            offers.append(Offer(SCHEDULE, ""))
        if WANDER in agent.options:
            offers.append(Offer(WANDER, ""))
        return offers

    def destination(self, agent: Agent) -> Place | None:
        if agent.option == SCHEDULE and agent.stop and not agent.target:
            return self.places.get(agent.stop.place)
        return self.places.get(agent.target or "")

    def _has_room(self, place: Place) -> bool:
        return place.capacity is None or self.claims[place.id] < place.capacity


def _has_more_for(place: Place, agent: Agent) -> bool:
    return any(
        name in agent.needs
        and rate > agent.needs[name].rate
        and agent.fraction(name) < _NEARLY_FULL
        for name, rate in place.refills.items()
    )
