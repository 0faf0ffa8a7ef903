"""Lets features share an object for one reading or restoring, of a class that `core` never sees."""

from collections.abc import Callable
from typing import Any, Self


class Shared:
    def __init__(self) -> None:
        self._shared: dict[object, Any] = {}

    def shared[T](self, kind: Callable[[Self], T]) -> T:
        """The only one of its kind, made when it is first asked for."""
        if kind not in self._shared:
            self._shared[kind] = kind(self)
        return self._shared[kind]

    def share(self, kind: type, substitute: object) -> None:
        self._shared[kind] = substitute
