"""One character's needs, and its choice among what is on offer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import NamedTuple

from engine_runtime.level.gameplay.needs import (
    SCHEDULE,
    Choosing,
    Mind,
    MoodTier,
    Need,
    Option,
    Stop,
    Term,
)
from engine_runtime.records import Json, Point2, Record, decode, encode
from engine_runtime.rng import Draw

# What an option scores that the level does not define.
_KEEPING_TO_SCHEDULE = Option(id=SCHEDULE, base=0.5)


class Offer(NamedTuple):
    option: str
    target: str
    cost: float = 0.0


def overridden(shared: Mind, own: Mind | None) -> Mind:
    own = own or Mind()
    options = (_KEEPING_TO_SCHEDULE, *shared.options, *own.options)
    return replace(
        shared,
        needs=tuple({need.id: need for need in shared.needs + own.needs}.values()),
        options=tuple({option.id: option for option in options}.values()),
        interrupts=own.interrupts + shared.interrupts,
        mood_weights=shared.mood_weights | own.mood_weights,
        fallback=shared.fallback if own.fallback is None else own.fallback,
        reach=shared.reach if own.reach is None else own.reach,
    )


def response(term: Term, fraction: float) -> float:
    x = 1 - fraction if term.invert else fraction
    if term.curve == "threshold":
        return term.value if x <= term.at else 0.0
    span = term.to - term.from_
    t = min(max((x - term.from_) / span, 0.0), 1.0) if span else float(x > term.to)
    if term.curve == "linear":
        return 1 - t
    if term.curve == "quadratic":
        return (1 - t) ** term.exponent
    if term.curve == "logistic":
        top, here, foot = (1 / (1 + math.exp(term.steepness * (u - term.at))) for u in (0, t, 1))
    else:
        top, here, foot = (math.exp(-term.steepness * u) for u in (0, t, 1))
    return (here - foot) / (top - foot)


class _SavedAgent(Record):
    levels: dict[str, float] = field(default_factory=dict)
    option: str | None = None
    target: str | None = None
    held: float
    stop: int | None = None
    sources: dict[str, Point2] = field(default_factory=dict)


class Agent:
    def __init__(self, mind: Mind, choosing: Choosing, schedule: Sequence[Stop] = ()) -> None:
        self.mind, self._choosing = mind, choosing
        self.needs = {need.id: need for need in mind.needs}
        self.options = {option.id: option for option in mind.options}
        self._schedule = sorted(schedule, key=lambda stop: stop.hour)
        self.levels = {
            need.id: _within(need, need.max if need.start is None else need.start)
            for need in mind.needs
        }
        self.option: str | None = None
        self.target: str | None = None
        self._held = 0.0
        self._stop: int | None = None
        self._sources: dict[str, Point2] = {}  # Each a shift of the mood, and its seconds left.

    @property
    def stop(self) -> Stop | None:
        return None if self._stop is None else self._schedule[self._stop]

    def fraction(self, name: str) -> float:
        need = self.needs[name]
        return (self.levels[name] - need.min) / (need.max - need.min)

    def refill(self, amounts: Mapping[str, float], times: float = 1.0) -> None:
        for name, amount in amounts.items():
            if name in self.levels:
                self.levels[name] = _within(self.needs[name], self.levels[name] + amount * times)

    def pass_time(self, dt: float, hour: float) -> None:
        for name, need in self.needs.items():
            self.levels[name] = _within(need, self.levels[name] - need.rate * dt)
        if self._schedule:
            # Before the day's first stop, yesterday's last still holds.
            index = (sum(stop.hour <= hour for stop in self._schedule) - 1) % len(self._schedule)
            if index != self._stop:
                self._stop = index
                self.refill(self._schedule[index].refills)
        if self._sources:
            sources = self._sources.items()
            self._sources = {name: (by, left - dt) for name, (by, left) in sources if left > dt}
        self._held += dt

    def follow_schedule(self) -> None:
        """All that a far character does. With no schedule it carries on as it was."""
        if self._schedule:
            self._take(SCHEDULE, "")

    def choose(self, offers: Sequence[Offer], draw: Draw) -> None:
        scores = self._scores(offers, draw)
        pick, is_forced = self._pick(scores)
        has_vanished = self.target is not None and not any(
            offer.option == self.option and offer.target == self.target for offer in offers
        )
        if has_vanished and not is_forced and self.mind.fallback in scores:
            pick = self.mind.fallback
        self._take(pick, next((offer.target for offer in offers if offer.option == pick), None))

    def shift_mood(self, source: str, amount: float, seconds: float) -> None:
        """A source that is raised again starts afresh; it does not add up."""
        self._sources[source] = amount, seconds

    @property
    def mood(self) -> float:
        total = weighted = 0.0
        for name in self.needs:
            weight = self.mind.mood_weights.get(name, 1.0)
            total += weight
            weighted += weight * self.fraction(name)
        shift = math.fsum(amount for amount, _ in self._sources.values())
        return min(max((weighted / total if total else 0.5) + shift, 0.0), 1.0)

    def snapshot(self) -> Json:
        return encode(
            _SavedAgent(
                levels=self.levels,
                option=self.option,
                target=self.target,
                held=self._held,
                stop=self._stop,
                sources=self._sources,
            )
        )

    def restore(self, snapshot: Json) -> None:
        saved = decode(_SavedAgent, snapshot)
        self.levels = {name: _within(need, saved.levels[name]) for name, need in self.needs.items()}
        self.option, self.target, self._held = saved.option, saved.target, saved.held
        self._stop = None if saved.stop is None else range(len(self._schedule))[saved.stop]
        self._sources = saved.sources

    def _scores(self, offers: Sequence[Offer], draw: Draw) -> dict[str, float]:
        """Each offered option's best, with the first best offer's option in front of its equals."""
        own: dict[str, float] = {}
        scored = []
        for option, _, cost in offers:
            if option not in own:
                own[option] = self._score(self.options.get(option), draw)
            scored.append((option, own[option] - self._choosing.cost_weight * cost))
        best: dict[str, float] = {}
        for option, score in sorted(scored, key=lambda item: -item[1]):
            best.setdefault(option, score)
        return best

    def _score(self, option: Option | None, draw: Draw) -> float:
        score = option.base if option else 0.0
        for term in option.terms if option else ():
            if term.need in self.needs:
                score += term.weight * response(term, self.fraction(term.need))
        jitter = self._choosing.jitter
        return score + (draw() * 2 - 1) * jitter if jitter > 0 else score

    def _pick(self, scores: dict[str, float]) -> tuple[str | None, bool]:
        """The option to hold, and whether an interrupt forced it."""
        best, held = next(iter(scores), None), self.option
        is_urgent = False
        for interrupt in self.mind.interrupts:
            level = self.levels.get(interrupt.need, math.nan)
            if level <= interrupt.at if interrupt.when == "below" else level >= interrupt.at:
                if interrupt.option in scores:
                    return interrupt.option, True
                is_urgent = True
                break
        if best is None or held is None or held not in scores:
            return best, False
        lead, rules = scores[best] - scores[held], self._choosing
        if is_urgent:
            return best if lead > 0 else held, False
        gives_way = self._held >= rules.min_hold_seconds and lead > rules.switch_margin
        return best if gives_way else held, False

    def _take(self, option: str | None, target: str | None) -> None:
        if option != self.option:
            self._held = 0.0
        self.option, self.target = option, target


def mood_tier(tiers: Sequence[MoodTier], mood: float) -> MoodTier | None:
    reached = (tier for tier in tiers if tier.at <= mood)
    return max(reached, key=lambda tier: tier.at, default=None)


def _within(need: Need, level: float) -> float:
    return min(max(level, need.min), need.max)
