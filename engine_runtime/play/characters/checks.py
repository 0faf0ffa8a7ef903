"""References among a level's characters that lead nowhere. Play goes on without them."""

from collections.abc import Collection, Iterable, Iterator

from engine_runtime.errors import Problem, Severity
from engine_runtime.level import Level
from engine_runtime.level.gameplay.characters import Character, Characters, Rig
from engine_runtime.level.gameplay.needs import SCHEDULE, WANDER, Mind
from engine_runtime.play.animation.graph import Graph

from .agent import overridden
from .params import misspelt
from .rigs import playable_graph

MAX_GRAPH_FAULTS = 50  # Listed for one graph.


def character_problems(level: Level) -> list[Problem]:
    return (
        list(dict.fromkeys(_References(level, level.characters).run())) if level.characters else []
    )


class _References:
    def __init__(self, level: Level, characters: Characters) -> None:
        self.level, self.characters = level, characters
        self.graphs: dict[str, Graph | None] = {}

    def run(self) -> Iterator[Problem]:
        for character in self.characters.cast:
            if character.model not in self.graphs:
                rig = self.characters.rigs.get(character.model, Rig())
                yield from self._rig(character, rig)
            yield from self._character(character)
        shared = self.characters.mind
        yield from self._mind("", shared, shared)
        minds = [shared, *(item.mind for item in self.characters.cast if item.mind)]
        needs = {need.id for mind in minds for need in mind.needs}
        options = {option.id for mind in minds for option in mind.options}
        triggers = {name for graph in self.graphs.values() if graph for name in graph.triggers}
        for place in self.characters.places:
            yield from self._unknown(place.id, "need", place.refills, needs)
            yield from self._unknown(place.id, "activity", [place.option], options)
            if self.graphs:
                yield from self._unknown(place.id, "one-shot or trigger", [place.trigger], triggers)

    def _rig(self, owner: Character, rig: Rig) -> Iterator[Problem]:
        graph, faults = playable_graph(rig)
        self.graphs[owner.model] = graph
        for fault in faults[:MAX_GRAPH_FAULTS]:
            cause = f"Animation graph, at {fault.place or 'the top'}: {fault.cause}"
            yield self._problem(owner.id, cause, fault.cure, "error")
        used = [*(graph.clips if graph else ()), *(event.clip for event in rig.events)]
        yield from self._unknown(owner.id, "clip", used, rig.clips)
        yield from self._unknown(owner.id, "sound", rig.sounds.values(), self.level.audio.sounds)
        for param in sorted(graph.params - owner.params.keys()) if graph else ():
            if meant := misspelt(param):
                cause = f'Nothing sets its graph\'s parameter "{param}", so that is 0'
                yield self._problem(owner.id, cause, f'Write "{meant}"')
        for state in graph.states if graph else ():
            if state.root_motion and not any(clip.travels for clip in state.clips):
                cause = f'The state "{state.name}" has root motion, but its root never moves'
                yield self._problem(owner.id, cause, "Choose the root bone, or remove rootMotion")

    def _character(self, character: Character) -> Iterator[Problem]:
        key, graph = character.id, self.graphs[character.model]
        yield from self._unknown(key, "model", [character.model], self.level.models)
        routes = {route.id for route in self.level.routes}
        if character.behaviour == "route" and character.route not in routes:
            cause = "Its route is missing or was deleted, so it stands still"
            yield self._problem(key, cause, "Choose a route or a road for it")
        triggers = character.gesture, character.greeting
        yield from self._unknown(
            key, "one-shot or trigger", triggers, graph.triggers if graph else ()
        )
        mind = overridden(self.characters.mind, character.mind)
        wanted = {WANDER, *(place.option for place in self.characters.places)}
        has_aim = character.schedule or any(option.id in wanted for option in mind.options)
        if character.behaviour == "needs" and not has_aim:
            cause = "It follows its needs, but has nowhere to go"
            yield self._problem(key, cause, "Add a place, or a stop to its schedule")
        places = {place.id for place in self.characters.places}
        for stop in character.schedule:
            if stop.place not in places:
                cause = f"The place of its stop at {stop.hour:g} h is missing or was deleted"
                yield self._problem(key, cause, "Choose a place, or remove the stop")
            yield from self._unknown(key, "need", stop.refills, {need.id for need in mind.needs})
        if character.mind:
            yield from self._mind(key, character.mind, mind)

    def _mind(self, subject: str, mind: Mind, whole: Mind) -> Iterator[Problem]:
        needs = [term.need for option in mind.options for term in option.terms]
        needs += [*(interrupt.need for interrupt in mind.interrupts), *mind.mood_weights]
        yield from self._unknown(subject, "need", needs, {need.id for need in whole.needs})
        options = [mind.fallback, *(interrupt.option for interrupt in mind.interrupts)]
        known = {SCHEDULE, WANDER, *(option.id for option in whole.options)}
        yield from self._unknown(subject, "activity", options, known)

    def _unknown(
        self, subject: str, kind: str, names: Iterable[str | None], known: Collection[str]
    ) -> Iterator[Problem]:
        for name in names:
            if name is not None and name not in known:
                choices = ", ".join(sorted(known)[:6]) + (", …" if len(known) > 6 else "")
                cure = f"Add it, or choose another ({choices})" if known else "Add it"
                yield self._problem(subject, f'There is no {kind} "{name}"', cure)

    def _problem(
        self, subject: str, cause: str, cure: str, severity: Severity = "warning"
    ) -> Problem:
        place = self.level.name_of(subject) if subject else "Characters"
        return Problem(severity, place, cause, cure, subject)
