"""Lets one export at a time write to a folder. The system frees the lock of a killed process."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine_runtime.errors import InputError

WAIT_SECONDS = 60.0
_LOCK_FILE = ".fieldwalk-lock"  # Windows cannot lock a folder. Its presence means nothing.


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
        with suppress(OSError):  # Windows keeps it while the next export has it open.
            (folder / _LOCK_FILE).unlink()


if sys.platform == "win32":
    import msvcrt

    from engine_runtime.files import patiently

    def _try_lock(folder: Path) -> int | None:
        descriptor = patiently(lambda: os.open(folder / _LOCK_FILE, os.O_CREAT | os.O_RDWR))
        try:
            os.lseek(descriptor, 2**30, os.SEEK_SET)  # Far beyond its end, so it can be copied.
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            os.close(descriptor)
            return None
        except OSError:  # As below.
            pass
        return descriptor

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
