"""A level in play, one tick at a time."""

import math
from collections.abc import Collection, Iterable, Sequence

from engine_runtime.javascript import round_half_up
from engine_runtime.level import LoadedLevel
from engine_runtime.records import Json

from .actions import PLAYER_ACTIONS, Bindings, runs_command
from .player.readings import player_readings
from .registry import SYSTEMS
from .runner import TICK_SECONDS
from .snapshot import restore_core, snapshot_core
from .state import State
from .system import Action, HudLine, Phase, Prompt, Readout, System, Value
from .walking.box_walker import MOVES


class Game:
    def __init__(
        self, state: State, systems: Iterable[System], actions: Sequence[Action] = PLAYER_ACTIONS
    ) -> None:
        self.state = state
        self.systems = sorted(systems, key=lambda system: system.phase)
        self.bindings = Bindings([*actions, *(a for s in self.systems for a in s.actions())])
        self.commands = {name: run for s in self.systems for name, run in s.commands().items()}
        self.runs: dict[str, int] = {}  # How often each command has been applied.
        self.readings: dict[str, Readout] = player_readings(state) | {"runs": self._times_run}
        for system in self.systems:
            self.readings |= system.readings()
        self._early = [system for system in self.systems if system.phase == Phase.EARLY]
        self._later = self.systems[len(self._early) :]
        self._walks = not self.bindings.actions.keys().isdisjoint((*MOVES, "jump"))

    @classmethod
    def start(cls, loaded: LoadedLevel, seed: str | float | None = None) -> "Game":
        """The player at the spawn, and each system that the level uses."""
        state = State(loaded, seed)
        return cls(state, [system for make in SYSTEMS if (system := make(state))])

    def system[S: System](self, kind: type[S]) -> S | None:
        return next((system for system in self.systems if isinstance(system, kind)), None)

    def tick(self, held: Collection[str] | None = None, dt: float = TICK_SECONDS) -> None:
        """Step the world, then run the commands of the actions that fire. `held` persists."""
        state = self.state
        if held is not None:
            state.held = frozenset(held)
        state.tick += 1
        state.seconds += dt
        for system in self._early:
            system.tick(dt)
        if self._walks and state.carrier is None:
            player = state.player
            state.controller.tick(player, state.walk, dt, held=state.held, heading=state.heading)
            if state.world.is_outside(player.x, player.y, player.z):
                state.log("player.fell")
                state.respawn()
        for system in self._later:
            system.tick(dt)
        now = round_half_up(state.tick * dt * 1000 * 1000) / 1000
        for action in self.bindings.fire(state.held, now):
            self._fire(action)

    def command(self, name: str, given: Json = None, *, label: str = "") -> bool:
        """Run a command, write its row, and say whether it was applied."""
        values: dict[str, Json] = {"status": "applied"}
        if name not in self.commands:
            values = {"status": "unknown-command"}
        elif (reason := self.commands[name](given)) is not None:
            values = {"status": "rejected", "reason": reason}
        else:
            self.runs[name] = self.runs.get(name, 0) + 1
        self.state.timeline.write(self.state.tick, "command", label or f"command {name}", values)
        return values["status"] == "applied"

    def prompt(self) -> Prompt | None:
        """The one in reach: the highest priority, then the nearest."""
        player = self.state.player

        def distance(prompt: Prompt) -> float:
            return math.hypot(prompt.position[0] - player.x, prompt.position[2] - player.z)

        offered = (prompt for system in self.systems for prompt in system.prompts())
        in_reach = (prompt for prompt in offered if distance(prompt) < prompt.radius)
        return min(in_reach, key=lambda prompt: (-prompt.priority, distance(prompt)), default=None)

    def read(self, reading: str) -> Value:
        """What a script's `read` gives. Raises KeyError for one that this game does not have."""
        name, _, argument = reading.partition(":")
        return self.readings[name](argument)

    def hud(self) -> list[HudLine]:
        return [line for system in self.systems for line in system.hud()]

    def snapshot(self) -> Json:
        """The whole game as plain JSON."""
        systems = {system.name: system.snapshot() for system in self.systems}
        return snapshot_core(self.state, self.bindings.fired_at, self.runs, systems)

    def restore(self, snapshot: Json) -> None:
        """Raises InputError, with nothing changed, for a snapshot that does not fit this game."""
        before = self.snapshot()
        try:
            self._restore(snapshot)
        except BaseException:
            self._restore(before)
            raise

    def _restore(self, snapshot: Json) -> None:
        saved = restore_core(self.state, self.systems, snapshot)
        self.bindings.fired_at, self.runs = dict(saved.fired_at), dict(saved.runs)

    def _fire(self, action: str) -> None:
        if action == "interact":
            if prompt := self.prompt():
                self.command(prompt.command, prompt.input, label=f"prompt {prompt.id}")
        elif runs_command(action):
            name = action if action in self.commands else f"ui.{action}"
            if name in self.commands:
                self.command(name, label=f"action {name}")

    def _times_run(self, command: str) -> Value:
        return self.runs.get(command, 0)
