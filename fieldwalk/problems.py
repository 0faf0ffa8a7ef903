"""Problems as the commands print them."""

from collections.abc import Iterable
from dataclasses import asdict

from engine_runtime.errors import Problem
from engine_runtime.records import Json


def problem_documents(problems: Iterable[Problem]) -> list[Json]:
    return [{key: it for key, it in asdict(problem).items() if it != ()} for problem in problems]


def problem_lines(problems: Iterable[Problem]) -> list[str]:
    """A name may hold anything, so what a terminal would obey or choke on is spelt out."""
    lines = (f"{problem.severity}: {problem}" for problem in problems)
    return ["".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines]
