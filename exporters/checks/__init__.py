"""All that is wrong with a level, for one target."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from engine_runtime.checks.whole_level import level_problems
from engine_runtime.errors import InputError, Problem
from engine_runtime.instances.instances import missing_models, undrawn_scatter
from engine_runtime.level import LoadedLevel
from engine_runtime.play.characters.checks import character_problems
from engine_runtime.play.game_loop.checks import loop_problems
from engine_runtime.play.traffic.checks import traffic_problems
from exporters.export_input import ExportInput
from exporters.gltf.lights import area_problems
from exporters.options import Tools
from exporters.registry import GLTF
from exporters.target import ExportTarget

from .budgets import budget_problems
from .files import file_problems
from .grouping import grouped
from .spawn import floorless_problems, spawn_problems

_OF_PARTS = (
    missing_models,
    undrawn_scatter,
    area_problems,
    traffic_problems,
    character_problems,
    loop_problems,
)


def check_level(
    loaded: LoadedLevel,
    target: ExportTarget = GLTF,
    *,
    tools: Tools | None = None,
    unmade: Container[str] = (),
) -> tuple[Problem, ...]:
    """Errors first. The urls in `unmade` are not read, so give none if there are budgets."""
    loaded = target.compile(loaded)
    given = ExportInput(loaded.level, loaded.assets, tools)
    return input_problems(given, loaded.problems, target, unmade)


def input_problems(
    given: ExportInput, known: Sequence[Problem], target: ExportTarget, unmade: Container[str] = ()
) -> tuple[Problem, ...]:
    found = list(known)
    try:
        for problem in _problems(given, target, unmade):
            found.append(problem)
    except InputError as error:  # A rule has refused the level, so there is no more to learn.
        found.append(Problem.of(error))
    return tuple(sorted(grouped(found), key=lambda problem: problem.severity != "error"))


def _problems(
    given: ExportInput, target: ExportTarget, unmade: Container[str]
) -> Iterator[Problem]:
    faults, bad_files = level_problems(given.level), list(file_problems(given, unmade))
    yield from faults + bad_files
    if faults:
        return
    yield from spawn_problems(given.world)
    yield from floorless_problems(given.world)
    for check in _OF_PARTS:
        yield from check(given.level)
    yield from target.problems(given)
    if given.level.budgets and not bad_files:
        yield from budget_problems(given, given.level.budgets)


def tally(problems: Sequence[Problem]) -> str:
    """Such as "1 error and 2 warnings"."""
    counts = Counter(problem.severity for problem in problems)
    words = [f"{count} {name}{'s' * (count > 1)}" for name, count in sorted(counts.items())]
    return " and ".join(words) or "No problems"
