"""One character in play: where it goes next, and what it does when it gets there."""

import math
from dataclasses import field

from engine_runtime.geometry.placement import model_matrix
from engine_runtime.level.gameplay.characters import Character
from engine_runtime.level.gameplay.needs import WANDER, Place
from engine_runtime.play.animation.animator import Animator
from engine_runtime.play.animation.graph import Graph
from engine_runtime.play.animation.locomotion import DEATH
from engine_runtime.records import Json, Record, decode, encode
from engine_runtime.rng import Rng

from .agent import Agent, mood_tier, overridden
from .body import CharacterBody
from .footing import STRIDE, Trail
from .surroundings import Surroundings

_THINK_SECONDS = 0.5
_SHORTEST_PAUSE = 0.1
_LEAST_STROLL = 3.0  # The radius that one with no spread wanders in.
_MOST_STRIDES = 8  # In one tick.
_GREETING_SECONDS = 1.5
_GREETING_MOOD = 0.2, 30.0  # The shift, and its seconds.


class _SavedMember(Record):
    body: Json
    animator: Json = None
    waypoint: int
    direction: int
    wait: float
    is_walking: bool
    is_busy: bool
    has_arrived: bool
    place: str | None = None
    pace: float
    walked: float
    unthought: float
    params: dict[str, float] = field(default_factory=dict)
    events: dict[str, int] = field(default_factory=dict)


class Member:
    def __init__(
        self,
        surroundings: Surroundings,
        spec: Character,
        index: int,
        graph: Graph | None,
        trail: Trail | None,
    ) -> None:
        self.id = f"{spec.id}/{index + 1}" if spec.count > 1 else spec.id
        self.spec, self._surroundings, self._trail = spec, surroundings, trail
        # What it is born with depends on its id alone, so a save fits a game with any seed.
        trait = Rng.seeded(self.id, "traits")
        self.tempo = 1 + (trait() * 2 - 1) * spec.variation
        self._model_scale = (
            spec.scale * model_matrix(surroundings.state.level.models[spec.model])[0, 0].item()
        )
        self._lane = trait() if spec.count > 1 else 0.0
        self.animator = Animator(graph, surroundings.draw) if graph else None
        self.agent: Agent | None = None
        if spec.behaviour == "needs":
            mind = overridden(surroundings.characters.mind, spec.mind)
            self.agent = Agent(mind, surroundings.characters.choosing, spec.schedule)
        self.params = dict(spec.params)
        self.events: dict[str, int] = {}  # How often each has fired.
        self.place: Place | None = None  # Where it is bound, or has arrived.
        self.is_walking = self.has_arrived = False
        self.is_busy = False  # With a clip that plays once.
        self.walked = 0.0
        self._pace = spec.speed * self.tempo
        self._waypoint, self._direction = 0, 1
        self._unthought = trait() * _THINK_SECONDS
        self._wait = trait() * spec.pause if spec.count > 1 and not trail else 0.0
        self.body = self._start_on(trail, index) if trail else self._start_at_home(trait)
        if self.animator and spec.count > 1:
            self.animator.advance(trait() * 2, self.params)  # So that a crowd is not in step.

    @property
    def is_dead(self) -> bool:
        return self.animator is not None and self.animator.layers[0].state.name == DEATH

    def move(self, dt: float) -> None:
        body, animator = self.body, self.animator
        if self.is_busy:
            body.ease(0.0, dt)
        elif self._wait > 0 or not self.is_walking:
            body.ease(0.0, dt)
            self._wait -= dt
            if self._wait <= 0 and not self.is_walking:
                self._set_out()
        else:
            body.ease(self._pace, dt)
            if not (animator and animator.root_motion):
                self._walk(body.speed * dt)

    def animate(self, animator: Animator, dt: float, params: dict[str, float]) -> None:
        animator.advance(dt * self.tempo, params)
        base = animator.layers[0]
        state = base.state
        self.is_busy = not state.loop and (
            base.time == 0 or base.progress() < 1 or self.is_dead or not state.exits
        )
        if animator.root_motion:
            x, _, z = animator.root_delta
            across, forward = x * self._model_scale, z * self._model_scale
            if self.is_walking and not self.is_busy and self._wait <= 0:
                self._walk(math.hypot(across, forward))
            elif across or forward:
                self.body.shift(across, forward, self._surroundings.footing)

    def is_due_to_think(self, dt: float) -> bool:
        """Needs change slowly, so they are weighed twice a second at most."""
        self._unthought += dt
        return self._unthought >= _THINK_SECONDS

    def think(self, agent: Agent, *, is_far: bool) -> None:
        surroundings, dt, self._unthought = self._surroundings, self._unthought, 0.0
        agent.pass_time(dt, surroundings.hour)
        if self.place and self.has_arrived:
            agent.refill(self.place.refills, dt)
            if self.place.mood:
                agent.shift_mood("place", self.place.mood, 2 * dt)
        before = agent.option
        if is_far:
            agent.follow_schedule()
        else:
            agent.choose(
                surroundings.offers(agent, self.body, has_arrived=self.has_arrived),
                surroundings.draw,
            )
        tier = mood_tier(surroundings.characters.mood_tiers, agent.mood)
        self._pace = self.spec.speed * self.tempo * (tier.pace if tier else 1.0)
        place = surroundings.destination(agent)
        if place is not self.place or (place is None and agent.option != before):
            self._claim(place)
            self.body.halt()
            self.is_walking, self.has_arrived, self._wait = False, False, 0.0

    def trigger(self, name: str | None) -> None:
        if self.animator and name:
            self.animator.trigger(name)

    def greet(self, x: float, z: float) -> None:
        self.body.face(x, z)
        self.body.left = 0.0
        self._wait = max(self._wait, _GREETING_SECONDS)
        self.trigger(self.spec.greeting)
        if self.agent:
            self.agent.shift_mood("greeted", *_GREETING_MOOD)

    def snapshot(self) -> Json:
        return encode(
            _SavedMember(
                body=self.body.snapshot(),
                animator=self.animator and self.animator.snapshot(),
                waypoint=self._waypoint,
                direction=self._direction,
                wait=self._wait,
                is_walking=self.is_walking,
                is_busy=self.is_busy,
                has_arrived=self.has_arrived,
                place=self.place.id if self.place else None,
                pace=self._pace,
                walked=self.walked,
                unthought=self._unthought,
                params=self.params,
                events=self.events,
            )
        )

    def restore(self, snapshot: Json) -> None:
        saved = decode(_SavedMember, snapshot)
        self.body.restore(saved.body)
        if self.animator:
            self.animator.restore(saved.animator)
        self._waypoint = range(len(self._trail))[saved.waypoint] if self._trail else 0
        self._direction = 1 if saved.direction > 0 else -1
        self._wait, self._pace, self._unthought = saved.wait, saved.pace, saved.unthought
        self.is_walking, self.is_busy = saved.is_walking, saved.is_busy
        self.has_arrived, self.walked = saved.has_arrived, saved.walked
        self.params, self.events = saved.params, saved.events
        self._claim(None if saved.place is None else self._surroundings.places[saved.place])

    def _start_at_home(self, trait: Rng) -> CharacterBody:
        spec = self.spec
        radius = spec.spread if spec.count > 1 else 0.0
        x, y, z = self._surroundings.footing.spot(spec.position, radius, trait)
        is_turned = spec.count > 1 and spec.behaviour != "stand"
        heading = trait() * math.tau if is_turned else spec.rotation_y
        return CharacterBody(x, y, z, heading, heading)

    def _start_on(self, trail: Trail, index: int) -> CharacterBody:
        """One walks to its route from where it was put. Several start spread along it."""
        spec, footing = self.spec, self._surroundings.footing
        if spec.count == 1:
            x, y, z = spec.position
            self._waypoint = trail.nearest(x, y, z)
            return CharacterBody(x, footing.floor(x, y, z), z, spec.rotation_y, spec.rotation_y)
        self._waypoint = int((index + 0.5) / spec.count * len(trail))
        self._direction = -1 if index % 2 and not trail.closed else 1
        x, y, z = trail.point(self._waypoint, self._lane * self._direction)
        body = CharacterBody(x, footing.floor(x, y, z), z, 0.0)
        ahead = trail.point((self._waypoint + self._direction) % len(trail), self._lane)
        body.face(ahead[0], ahead[2])
        body.heading = body.course
        return body

    def _claim(self, place: Place | None) -> None:
        if self.place:
            self._surroundings.claims[self.place.id] -= 1
        if place:
            self._surroundings.claims[place.id] += 1
        self.place = place

    def _set_out(self) -> None:
        """A pause is over."""
        spec, surroundings = self.spec, self._surroundings
        if self._trail:
            self.body.go(self._trail.point(self._waypoint, self._lane * self._direction))
        elif self.place and not self.has_arrived:
            self.body.go(
                surroundings.footing.spot(self.place.position, self.place.radius, surroundings.draw)
            )
        elif spec.behaviour == "wander" or (self.agent and self.agent.option == WANDER):
            radius = spec.spread or _LEAST_STROLL
            self.body.go(surroundings.footing.spot(spec.position, radius, surroundings.draw))
        else:
            self._pause()
            return
        self.is_walking, self._wait = True, 0.0

    def _pause(self) -> None:
        self.body.halt()
        self.is_walking = False
        self._wait = max(self.spec.pause * (0.5 + self._surroundings.draw()), _SHORTEST_PAUSE)
        self.trigger(self.place.trigger if self.place and self.has_arrived else self.spec.gesture)

    def _walk(self, distance: float) -> None:
        body = self.body
        if distance < body.left:
            body.walk(distance)
            self.walked += distance
            return
        for _ in range(_MOST_STRIDES):
            left_over = body.walk(distance)
            self.walked += distance - left_over
            distance = left_over
            if distance <= 0:
                return
            if not self._next_stride():
                self._stop()
                return

    def _next_stride(self) -> bool:
        body, trail, footing = self.body, self._trail, self._surroundings.footing
        if body.stride_on(footing):
            return True
        if trail is None:
            return False
        body.halt()
        x, y, z = trail.point(self._waypoint, self._lane * self._direction)
        if math.hypot(x - body.x, z - body.z) < 0.01:
            if not trail.closed and not 0 <= self._waypoint + self._direction < len(trail):
                self._direction = -self._direction
                return False
            self._waypoint = (self._waypoint + self._direction) % len(trail)
            x, y, z = trail.point(self._waypoint, self._lane * self._direction)
        body.stride_to(*footing.stride_along(body.position, (x, y, z)))
        return True

    def _stop(self) -> None:
        """At the goal, or as near as it can get."""
        if place := self.place:
            x, _, z = place.position
            distance = math.hypot(x - self.body.x, z - self.body.z)
            is_level = self._surroundings.footing.is_level_with(self.body.position, place.position)
            self.has_arrived = is_level and distance <= place.radius + 2 * STRIDE
            self.body.face(x, z)
        self._pause()
