"""Runs a script on a game."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine_runtime.errors import InputError
from engine_runtime.play.game import Game
from engine_runtime.play.system import Value
from engine_runtime.play.timeline import Row, Timeline, digest
from engine_runtime.records import Json

from .mistakes import likely_mistakes
from .script import Expectation, Script, Step

# Called with the ticks run so far: with 0 after set-up, and then after every tick.
type Watcher = Callable[[int], None]


@dataclass(frozen=True)
class Run:
    ticks: int
    seconds: float
    timeline: list[Row]
    snapshot: Json  # Of the game at the end.

    @property
    def checks(self) -> list[Row]:
        return [row for row in self.timeline if row.kind == "check"]

    @property
    def failures(self) -> list[Row]:
        return [row for row in self.checks if not (row.values and row.values["pass"])]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def digest(self) -> str:
        return digest(self.timeline)


class Replay:
    """Plays from where the game is now, and the script's ticks count from there."""

    def __init__(self, game: Game, script: Script) -> None:
        self._game, self.script, state = game, script, game.state
        self.ticks = 0
        # What systems wrote while a new game was set up belongs to its run.
        if state.tick != state.timeline.origin:
            state.timeline = Timeline(state.tick)
        self._checks: dict[int | None, list[tuple[Expectation, Value]]] = defaultdict(list)
        for index, item in enumerate(script.expect):
            self._checks[item.at].append((item, _first_reading(game, item, index)))
        self._steps: dict[int, list[Step]] = defaultdict(list)
        for step in script.ordered_steps:
            self._steps[step.tick].append(step)
        self._held_until: Counter[str] = Counter()
        for problem in likely_mistakes(game, script):
            state.report(problem)
        self._check(0)

    @property
    def done(self) -> bool:
        return self.ticks >= self.script.total_ticks

    def tick(self) -> None:
        now, until = self.ticks, self._held_until
        for step in self._steps.get(now, ()):
            begin_step(self._game, step)
            if action := step.holds:
                until[action] = max(until[action], now + step.ticks)
        self._game.tick([action for action, end in until.items() if now < end], self.script.dt)
        self.ticks += 1
        self._check(self.ticks)

    def finish(self) -> Run:
        self._check(None)
        rows = list(self._game.state.timeline.rows)
        return Run(self.ticks, self.ticks * self.script.dt, rows, self._game.snapshot())

    def _check(self, at: int | None) -> None:
        state = self._game.state
        for expectation, initial in self._checks.get(at, ()):
            values = expectation.check(self._game.read(expectation.read or ""), initial)
            state.timeline.write(state.tick, "check", expectation.id, values)


def run_script(game: Game, script: Script, watchers: Sequence[Watcher] = ()) -> Run:
    replay = Replay(game, script)
    while True:
        for watch in watchers:
            watch(replay.ticks)
        if replay.done:
            return replay.finish()
        replay.tick()


def begin_step(game: Game, step: Step) -> Row:
    """Write a step's row, then apply it if it is an aim or a command."""
    row = game.state.timeline.write(game.state.tick, "step", step.title, step.values)
    if step.action == "aim":
        game.state.aim(step.yaw, step.pitch)
    elif step.action == "command":
        game.command(step.name or "", step.input)
    return row


def _first_reading(game: Game, expectation: Expectation, index: int) -> Value:
    try:
        return game.read(expectation.read or "")
    except KeyError:
        place, reading = f"$.expect[{index}].read", expectation.read
        if reading and reading.partition(":")[0] in game.readings:
            cure = "Check what follows the colon against the level's ids"
        else:
            cure = f"Write one of {', '.join(game.readings)}"
        cause = f'This level has no reading "{reading}"' if reading else "This key is missing"
        raise InputError(place, cause, cure) from None
