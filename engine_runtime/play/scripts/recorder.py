"""Turns live input into a script that replays it."""

from collections.abc import Collection
from dataclasses import replace

from engine_runtime.play.game import Game
from engine_runtime.play.runner import TICKS_PER_SECOND
from engine_runtime.play.timeline import Row, Timeline, digest
from engine_runtime.play.walking.box_walker import MOVES
from engine_runtime.records import Json

from .replay import begin_step
from .script import Comparison, Expectation, Recorded, Script, Step


class Recorder:
    """Ticks the game in its caller's place, and writes the timeline that a replay would.

    The recorded digest is therefore of what happened live, and a replay can differ from it.
    """

    def __init__(self, game: Game, *, is_new: bool = False) -> None:
        """`is_new` says that the game is as `Game.start` gave it, so a replay needs no snapshot."""
        self._game, state = game, game.state
        self._start: Json = None if is_new else game.snapshot()
        if not is_new:
            state.timeline = Timeline(state.tick)
        self._initial = {axis: game.read(axis) for axis in "xyz"}
        self._steps: list[Step] = []
        self._open: dict[str, tuple[int, Row]] = {}  # Each held action's step and row.
        self._expect: list[Expectation] = []
        self.ticks = 0

    @property
    def seconds(self) -> float:
        return self.ticks / TICKS_PER_SECOND

    def tick(self, held: Collection[str], heading: float, pitch: float) -> None:
        state = self._game.state
        for action in self._open.keys() - held:
            self._release(action)
        if (heading, pitch) != (state.heading, state.pitch):
            self._begin(Step(tick=self.ticks, action="aim", yaw=heading, pitch=pitch))
        for action in sorted(set(held) - self._open.keys()):
            self._open[action] = len(self._steps), self._begin(_holding(action, self.ticks))
        self._game.tick(held)
        self.ticks += 1
        if self.ticks % TICKS_PER_SECOND == 0:
            self._check_position()

    def finish(self) -> Script | None:
        """None if no tick has run."""
        if not self.ticks:
            return None
        for action in list(self._open):
            self._release(action)
        if self.ticks % TICKS_PER_SECOND:
            self._check_position()
        state = self._game.state
        return Script(
            seed=state.seed,
            ticks=self.ticks,
            steps=tuple(self._steps),
            expect=tuple(self._expect),
            start=self._start,
            recorded=Recorded(digest=digest(state.timeline.rows), end=self._game.snapshot()),
        )

    def _begin(self, step: Step) -> Row:
        self._steps.append(step)
        return begin_step(self._game, step)

    def _release(self, action: str) -> None:
        """Only now is the step's length known, which its row has to give."""
        index, row = self._open.pop(action)
        step = self._steps[index]
        step = self._steps[index] = replace(step, ticks=self.ticks - step.tick)
        row.label, row.values = step.title, step.values

    def _check_position(self) -> None:
        state = self._game.state
        for axis, initial in self._initial.items():
            value = self._game.read(axis)
            expectation = Expectation(
                id=f"{axis} at {round(self.seconds, 2):g} s",
                at=self.ticks,
                read=axis,
                test=Comparison(op="==", value=value),
            )
            self._expect.append(expectation)
            values = expectation.check(value, initial)
            state.timeline.write(state.tick, "check", expectation.id, values)


def _holding(action: str, tick: int) -> Step:
    if action in MOVES:
        move: Json = action.removeprefix("move").lower()
        return Step(tick=tick, action="move", move=move)
    if action == "fire":
        return Step(tick=tick, action="fire")
    return Step(tick=tick, action="use", action_id=action)
