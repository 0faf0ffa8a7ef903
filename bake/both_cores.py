"""Two pieces of work at once. NumPy and meshoptimizer let go of Python's lock while they run.

Blender allows an add-on no threads, so a process must lend them. The results are the same without.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

type Later = Callable[[Callable[[], Any]], Callable[[], Any]]

_lent: list[Callable[[int], Any]] = []


def lend_threads(executor: Callable[[int], Any]) -> None:
    """`executor` is `ThreadPoolExecutor`."""
    _lent[:] = [executor]


@contextmanager
def helper() -> Iterator[Later]:
    """Takes pieces of work, does them in order, and gives for each a way to wait for its result."""
    if not _lent:
        yield _at_once
        return
    with _lent[0](1) as executor:
        yield lambda work: executor.submit(work).result


def both[A, B](first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
    """`first` runs in the caller's thread."""
    with helper() as later:
        wait = later(second)
        return first(), wait()


def _at_once(work: Callable[[], Any]) -> Callable[[], Any]:
    result = work()
    return lambda: result
