"""All of a level's characters, a tick at a time."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import field

from engine_runtime.collision.solids import HEIGHT
from engine_runtime.errors import InputError
from engine_runtime.level.audio import Sound
from engine_runtime.level.gameplay.characters import Characters, Rig
from engine_runtime.lod.scheduler import Scheduler
from engine_runtime.play.animation.animator import Animator
from engine_runtime.play.animation.graph import Graph
from engine_runtime.play.events import PlaySound
from engine_runtime.play.player.readings import portable
from engine_runtime.play.state import State
from engine_runtime.play.system import Command, HudLine, Prompt, Readout, System, Value
from engine_runtime.records import Json, Record, decode, encode

from .checks import character_problems
from .commands import Commands
from .footing import Trail
from .member import Member
from .params import feeds
from .readings import read_member
from .rigs import playable_graph
from .surroundings import Surroundings

_GREETING_REACH = 2.5


class _Agents(Record):
    version: int = 1
    members: dict[str, Json] = field(default_factory=dict)


class _SavedCrowd(Record):
    rng: int
    pending: dict[str, float] = field(default_factory=dict)
    members: dict[str, Json] = field(default_factory=dict)
    agents: _Agents


class Crowd(System):
    name = "characters"

    def __init__(self, state: State, characters: Characters) -> None:
        super().__init__(state)
        for problem in character_problems(state.level):
            state.report(problem)
        self.surroundings = Surroundings(state, characters)
        cast = [spec for spec in characters.cast if spec.model in state.level.models]
        models = dict.fromkeys(spec.model for spec in cast)
        self._rigs = {model: characters.rigs.get(model, Rig()) for model in models}
        self.graphs: dict[str, Graph | None] = {
            model: playable_graph(rig)[0] for model, rig in self._rigs.items()
        }
        self._feeds = {model: feeds(graph.params) for model, graph in self.graphs.items() if graph}
        followed = {spec.route for spec in cast if spec.behaviour == "route"}
        trails = {
            route.id: Trail(route, self.surroundings.footing)
            for route in state.level.routes
            if route.id in followed
        }
        self.members: list[Member] = []
        for spec in cast:
            trail = trails.get(spec.route or "") if spec.behaviour == "route" else None
            graph = self.graphs[spec.model]
            self.members += [
                Member(self.surroundings, spec, n, graph, trail) for n in range(spec.count)
            ]
        self._by_id = {member.id: member for member in self.members}
        self._greeters = [member for member in self.members if member.spec.greeting]
        state.people.append(lambda: [member.body.position for member in self.members])
        timing = characters.scheduling
        self.scheduler = Scheduler(timing.bands, timing.beyond_interval, stagger=timing.stagger)
        self._absent_agents: dict[str, Json] = {}  # Saved for members that this level lacks.

    def tick(self, dt: float) -> None:
        """Everyone's legs move in every tick. The scheduler rations graphs and minds."""
        player, step = self.state.player.position, self.scheduler.step
        for member in self.members:
            member.move(dt)
            body, animator = member.body, member.animator
            distance = math.dist(player, (body.x, body.y, body.z))
            owed = step(member.id, distance, dt)
            if animator and animator.root_motion:  # Its legs are its graph.
                self._animate(member, animator, dt, distance)
            elif animator and owed:
                self._animate(member, animator, owed, distance)
            if owed and member.agent and member.is_due_to_think(owed):
                member.think(member.agent, is_far=self.scheduler.band_index(distance) < 0)

    def lag(self, member: Member) -> float:
        """By how many of its own seconds a character's graph is behind the game."""
        if member.animator is None or member.animator.root_motion:
            return 0.0
        return self.scheduler.pending.get(member.id, 0.0) * member.tempo

    def snapshot(self) -> Json:
        agents = {member.id: member.agent.snapshot() for member in self.members if member.agent}
        return encode(
            _SavedCrowd(
                rng=self.surroundings.draw.state,
                pending=self.scheduler.pending,
                members={member.id: member.snapshot() for member in self.members},
                agents=_Agents(members=agents | self._absent_agents),
            )
        )

    def restore(self, saved: Json) -> None:
        crowd = decode(_SavedCrowd, saved)
        if crowd.agents.version != 1:
            raise InputError("$.agents.version", "This is another version", "Update Fieldwalk")
        self.surroundings.draw.state, self.scheduler.pending = crowd.rng, crowd.pending
        for absent in crowd.pending.keys() - self._by_id.keys():
            self.scheduler.remove(absent)
        self._absent_agents = crowd.agents.members
        for member in self.members:
            member.restore(crowd.members[member.id])
            if member.agent:
                member.agent.restore(self._absent_agents.pop(member.id))

    def commands(self) -> Mapping[str, Command]:
        return Commands(self.state, self.members).by_name()

    def readings(self) -> Mapping[str, Readout]:
        return {
            "characters": lambda _: len(self.members),
            "character": self._read,
            "visitors": lambda place: self._visitors(self.surroundings.places[place].id),
            "hour": lambda _: portable(self.surroundings.hour),
        }

    def prompts(self) -> Iterator[Prompt]:
        player = self.state.player
        for member in self._greeters:
            body = member.body
            is_near = math.dist(player.position, body.position) < _GREETING_REACH
            chest = body.x, body.y + HEIGHT / 2, body.z
            if is_near and not member.is_dead and self.state.can_reach(chest):
                label = f"Greet {self.state.level.name_of(member.id)}"
                command = "character.greet", {"id": member.id}
                yield Prompt(member.id, label, body.position, _GREETING_REACH, *command, -1.0)

    def hud(self) -> Iterable[HudLine]:
        walking = sum(member.is_walking for member in self.members)
        yield HudLine(
            "Characters", "Characters", f"{len(self.members)}, {walking} walking", overview=True
        )
        agents = [member.agent for member in self.members if member.agent]
        if not agents:
            return
        hours, minutes = divmod(int(self.surroundings.hour * 60), 60)
        yield HudLine("Characters", "Time of day", f"{hours:02}:{minutes:02}")
        options = [agent.option or "idle" for agent in agents]
        for option in sorted(set(options)):
            yield HudLine("Characters", option.capitalize(), str(options.count(option)))
        mood = sum(agent.mood for agent in agents) / len(agents)
        yield HudLine("Characters", "Mood", f"{mood:.0%}", mood)

    def _animate(self, member: Member, animator: Animator, dt: float, distance: float) -> None:
        params = {name: feed(member, distance) for name, feed in self._feeds[member.spec.model]}
        member.animate(animator, dt, params | member.params if member.params else params)
        for name, _ in animator.events:
            member.events[name] = member.events.get(name, 0) + 1
            state, position = self.state, member.body.position
            sound = state.level.audio.sounds.get(self._rigs[member.spec.model].sounds.get(name, ""))
            if sound and _is_in_earshot(sound, math.dist(state.camera.position, position)):
                state.emit(PlaySound(sound.id, position))

    def _read(self, reading: str) -> Value:
        identifier, _, rest = reading.partition(":")
        return read_member(self._by_id[identifier], rest, self.surroundings.characters.mood_tiers)

    def _visitors(self, place: str) -> int:
        here = (member.place for member in self.members if member.has_arrived)
        return sum(item is not None and item.id == place for item in here)


def _is_in_earshot(sound: Sound, distance: float) -> bool:
    """A crowd's footsteps must not take voices where they would be silent."""
    falloff = sound.falloff
    return not sound.positional or falloff.curve == "none" or distance < falloff.max_distance


def start_characters(state: State) -> Crowd | None:
    characters = state.level.characters
    return Crowd(state, characters) if characters and characters.cast else None
