"""One row for the many things that have the same fault."""

import re
from collections.abc import Iterable
from dataclasses import replace

from engine_runtime.errors import Problem

_MOST_ROWS = 3  # Of one cause.
_NAMED = 3
_NUMBER = re.compile(r'("[^"]*")|-?\d[\d,]*(?:\.\d+)?')


def grouped(problems: Iterable[Problem]) -> list[Problem]:
    """Causes that differ only in their figures are one."""
    groups: dict[tuple[str, ...], list[Problem]] = {}
    for problem in dict.fromkeys(problems):
        texts = (_NUMBER.sub(r"\1", text) for text in (problem.cause, problem.cure))
        groups.setdefault((problem.severity, *texts), []).append(problem)
    return [it for group in groups.values() for it in _rows(group)]


def _rows(group: list[Problem]) -> list[Problem]:
    """The one whose cure names the least figures speaks for all, since that cure serves all."""
    if len({it.place for it in group}) <= _MOST_ROWS:
        return group
    first = min(group, key=lambda it: [float(n) for n in re.findall(r"\d+(?:\.\d+)?", it.cure)])
    others = tuple(dict.fromkeys(it.place for it in group if it.place != first.place))
    named = ", ".join(f'"{it}"' for it in others[:_NAMED])
    named += f" and {len(others) - _NAMED:,} more" * (len(others) > _NAMED)
    how = "The same goes for" if len({it.cause for it in group}) == 1 else "Much the same goes for"
    others += tuple(place for it in group for place in it.others)
    return [replace(first, cause=f"{first.cause.rstrip('.')}. {how} {named}", others=others)]
