"""Writing files so that each is whole at every moment, and never over somebody's work."""

import errno
import glob
import hashlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from .errors import InputError

type Listing = set[tuple[str, str]]  # The files that we wrote, each with a digest that it may have.

_BUSY_SECONDS = 2.0
_ABANDONED_SECONDS = 600
_REWRITES = 40
_SETTLED_NS = 50_000_000


def replace_file(path: Path, content: bytes) -> None:
    """Makes the folder if need be. On failure the old file stays as it was."""
    with replacing(path) as staged:
        staged.write_bytes(content)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a name beside `path` to write to. If the block ends well, that file takes its place.

    It could not be written again, so its name is one that `discard_unfinished` leaves alone.
    """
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
        raise unwritable(path, "The file", error) from None


class Staging(AbstractContextManager["Staging"]):
    """Several files, put on the disk beside their places before the first is replaced.

    So a full disk changes nothing. What is not committed goes when the block ends, and what a kill
    leaves is for `discard_unfinished`. An `OSError` names the file that was to be replaced.
    """

    def __init__(self) -> None:
        self._parts: dict[Path, tuple[Path, bytes | Iterable[bytes]]] = {}

    def __exit__(self, *_: object) -> None:
        for part, _content in self._parts.values():
            with suppress(OSError):
                part.unlink()

    def add(self, path: Path, content: bytes | Iterable[bytes]) -> None:
        """Pieces may be gone through more than once."""
        part = followed(path).with_name(f".fieldwalk-{os.getpid()}-{os.urandom(6).hex()}.part")
        self._parts[path] = part, content
        with _naming(path):
            _write_new(part, content)

    def commit(self, path: Path) -> None:
        part, content = self._parts[path]

        def move() -> None:
            if not part.exists():  # Another run has discarded it.
                _write_new(part, content)
            part.replace(followed(path))

        with _naming(path):
            for _ in range(_REWRITES):
                with suppress(FileNotFoundError):
                    return patiently(move)
            return patiently(move)


def discard_unfinished(folder: Path, process_id: int | None = None) -> None:
    """Remove what a stopped process, or any, has staged. One that still runs writes it again."""
    # The second is the name that release 1's exports gave.
    name = rf"\.fieldwalk-{process_id or '[0-9]+'}-[0-9a-f]{{12}}\.part|\..+\.fieldwalk-new"
    for path in folder.glob(".*fieldwalk-*"):
        if re.fullmatch(name, path.name):
            with suppress(OSError):
                path.unlink()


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


def unwritable(place: Path, what: str, error: OSError) -> InputError:
    cure = "Choose a place that you may write to"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        cure = "Free some space"
    elif sys.platform == "win32" and isinstance(error, PermissionError):
        cure = "Close the program that has it open, or choose a place that you may write to"
    return InputError(str(place), f"{what} cannot be written ({error.strerror or error})", cure)


def in_the_way(path: Path, task: str, reason: str) -> InputError:
    cause = f"This file is in the {task}'s way, and {reason}"
    return InputError(str(path), cause, "Move it, or choose another folder")


def settled_version(path: Path) -> tuple[int, ...] | None:
    """Equal while the file is unchanged. None if it is so new that a change might not show."""
    status = path.stat()
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < _SETTLED_NS:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path) -> str:
    """Empty for a file that cannot be read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _write_new(path: Path, content: bytes | Iterable[bytes]) -> None:
    with path.open("xb") as file:
        for piece in [content] if isinstance(content, bytes) else content:
            file.write(piece)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def _tidy(path: Path, staged: Path) -> None:
    """Also what a killed process left. Blender adds an @ to the name while it writes."""
    for found in path.parent.glob(f".{glob.escape(path.name)}.[0-9]*.tmp*"):
        with suppress(OSError):
            is_ours = found.name.removesuffix("@").endswith(".tmp")
            is_old = found.stat().st_mtime < time.time() - _ABANDONED_SECONDS
            if found.name.startswith(staged.name) or (is_ours and is_old):
                found.unlink()
