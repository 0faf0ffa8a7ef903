"""Writing a file so that it is whole at every moment, and never over one of another kind."""

import errno
import glob
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError

_BUSY_SECONDS = 2.0
_ABANDONED_SECONDS = 600


def replace_file(path: Path, content: bytes) -> None:
    """Makes the folder if need be. On failure the old file stays as it was."""
    with replacing(path) as staged:
        staged.write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a name beside `path` to write to. If the block ends well, that file takes its place."""
    try:
        target = followed(path)
        staged = target.parent / f".{target.name}.{os.getpid()}.tmp"
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield staged
            with staged.open("rb+") as file:  # Some disks say only now that they are full.
                os.fsync(file.fileno())
            patiently(lambda: staged.replace(target))
        finally:
            _tidy(target, staged)
    except OSError as error:
        cause = f"The file cannot be written ({error.strerror or error})"
        raise InputError(str(path), cause, cure_for(error)) from None


def followed(path: Path) -> Path:
    """The file to replace. Replacing a link itself would leave its target out of date."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def refuse_other_kind(path: Path, kind: str, is_kind: Callable[[Path], bool]) -> None:
    """An output may replace its like, but not a script or a level that was named by mistake."""
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_kind(path))):
        raise InputError(str(path), f"This file is not {kind}", "Move it, or choose another name")


def first_bytes(path: Path, count: int) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def patiently[T](act: Callable[[], T]) -> T:
    """Windows refuses to change a file that is open, as a virus scanner has it for a moment."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return act()
        time.sleep(0.05)
    return act()


def cure_for(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "Free some space"
    if sys.platform == "win32" and isinstance(error, PermissionError):
        return "Close the program that has it open, or choose a place that you may write to"
    return "Choose a place that you may write to"


def _tidy(path: Path, staged: Path) -> None:
    """Also what a killed process left. Blender adds an @ to the name while it writes."""
    for found in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.tmp*"):
        with suppress(OSError):
            is_ours = found.name.removesuffix("@").endswith(".tmp")
            is_old = found.stat().st_mtime < time.time() - _ABANDONED_SECONDS
            if found.name.startswith(staged.name) or (is_ours and is_old):
                found.unlink()
