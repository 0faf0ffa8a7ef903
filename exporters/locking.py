"""Lets one export at a time write to a folder. The system frees the lock of a killed process."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine_runtime.errors import InputError

WAIT_SECONDS = 60.0


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    deadline = time.monotonic() + WAIT_SECONDS
    while (descriptor := _try_lock(folder)) is None:
        if time.monotonic() > deadline:
            raise InputError(str(folder), "Another export is writing here", "Wait for it to end")
        time.sleep(0.05)
    try:
        yield
    finally:
        os.close(descriptor)


if sys.platform == "win32":

    def _try_lock(folder: Path) -> int | None:
        try:
            return os.open(folder / ".fieldwalk-lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            return None

else:
    import fcntl

    def _try_lock(folder: Path) -> int | None:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        except OSError:  # Some network drives have no locks, and must still take an export.
            pass
        return descriptor
