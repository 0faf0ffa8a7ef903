"""Messages between two processes, as files. A pipe would hold up whoever writes much to it."""

import itertools
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

TO_CHILD, TO_PARENT = "order", "news"
BELL = "bell"  # The child adds a byte to this file for each message, as the parent does to stdin.


class Messages:
    """One direction. A name is never used again: Windows cannot delete a file that is open."""

    def __init__(self, scratch: Path, direction: str) -> None:
        self._paths = (scratch / f"{direction}-{number}" for number in itertools.count())

    def put(self, message: object) -> None:
        with next(self._paths).open("wb") as file:
            pickle.dump(message, file, pickle.HIGHEST_PROTOCOL)

    def take(self) -> Any:
        """Only after its bell, so that the file is whole and closed."""
        path = next(self._paths)
        with path.open("rb") as file:
            message = pickle.load(file)
        with suppress(OSError):
            path.unlink()
        return message
