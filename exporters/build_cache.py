"""What one export remembers for the next, so that only what changed is built again."""

from collections.abc import Callable, Hashable
from typing import Any

from engine_runtime.spool import Spool

_MOST_STALE = 2**31  # Bytes by which the spool may grow after the first export.


class BuildCache:
    """Keeps the last result under each name, with the inputs that it was built from."""

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Any, Any]] = {}
        self._used: set[Hashable] = set()
        self.spool, self._spool_limit = Spool(), 0

    def get[T](self, name: Hashable, inputs: Any, build: Callable[[], T]) -> T:
        """`build` must depend on nothing but `name` and `inputs`, and nobody changes its result."""
        self._used.add(name)
        kept = self._results.get(name)
        if kept is None or kept[0] != inputs:
            kept = self._results[name] = inputs, build()
        return kept[1]

    def forget_unused(self) -> None:
        """Drop what was not asked for since the last call."""
        self._results = {name: kept for name, kept in self._results.items() if name in self._used}
        self._used, self._spool_limit = set(), self._spool_limit or self.spool.size + _MOST_STALE
        if self.spool.size > self._spool_limit:
            self.clear()

    def clear(self) -> None:
        self._results, self._used = {}, set()
        self.spool, self._spool_limit = Spool(), 0
