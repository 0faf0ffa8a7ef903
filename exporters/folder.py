"""Writes a bundle into a folder, so that every entry file is whole and valid at every moment.

The folder's manifest lists what we wrote, with each file's SHA-256. It is extended before anything
else is written, so that the export after a killed one knows what to clear away.
"""

import errno
import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from engine_runtime.errors import InputError
from engine_runtime.level import FolderAssets
from engine_runtime.level.storage import is_level_folder

from .bundle import Bundle
from .locking import sole_writer

MANIFEST = ".fieldwalk-files"
_MANIFEST_BYTES = 32 * 2**20

type _Listing = set[tuple[str, str]]  # Paths, each with a digest that it may have.


@dataclass(frozen=True)
class Changes:
    written: tuple[str, ...]
    unchanged: tuple[str, ...]
    removed: tuple[str, ...]


def write_folder(folder: Path, bundle: Bundle) -> Changes:
    """Add the new assets, replace the entry files in order, then remove what is no longer used."""
    try:
        with ExitStack() as undo:
            _make_folder(folder, undo)
            with sole_writer(folder):
                changes = _write(folder, bundle)
            undo.pop_all()
            return changes
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cure = "Free some space" if is_full else "Choose a folder that you may write to"
        cause = f"The export cannot be written ({error.strerror or error})"
        raise InputError(str(error.filename or folder), cause, cure) from None


def _write(folder: Path, bundle: Bundle) -> Changes:
    earlier, wanted = _read_manifest(folder), set(bundle.digests.items())
    missing = {path: data for path, data in bundle.starters.items() if not (folder / path).exists()}
    files = bundle.assets | missing | bundle.entries
    changed = [path for path, content in files.items() if not _holds(folder / path, content)]
    _refuse_foreign(folder, [path for path in changed if path in bundle.entries], earlier)

    with ExitStack() as undo:
        _extend_manifest(folder, earlier | wanted, undo)
        # All is on the disk before the first file is replaced, so a full disk changes nothing.
        staged = {path: files[path] for path in changed}
        staged |= {} if wanted >= earlier else {MANIFEST: _manifest_text(wanted)}
        for path, content in staged.items():
            _make_folder((folder / path).parent, undo)
            undo.callback(_discard, _staging(folder / path))
            _stage(folder / path, content)
        undo.pop_all()
    try:
        for path in changed:
            _staging(folder / path).replace(folder / path)
        for path, _ in earlier:  # What a killed export left.
            _discard(_staging(folder / path))
        removed = _prune(folder, {item for item in earlier if item[0] not in bundle.digests})
        if MANIFEST in staged:
            _staging(folder / MANIFEST).replace(folder / MANIFEST)
    finally:
        for path in staged:
            _discard(_staging(folder / path))
    return Changes(tuple(changed), tuple(sorted(files.keys() - changed)), removed)


def _refuse_foreign(folder: Path, entries: Iterable[str], earlier: _Listing) -> None:
    """A level folder that was copied without its hidden manifest still counts as ours."""
    ours = {path for path, _ in earlier}
    foreign = [path for path in entries if path not in ours and os.path.lexists(folder / path)]
    if foreign and (earlier or not is_level_folder(folder)):
        cause = "This file is in the export's way, and Fieldwalk did not write it"
        raise InputError(str(folder / foreign[0]), cause, "Move it, or choose another folder")


def _prune(folder: Path, unused: _Listing) -> tuple[str, ...]:
    """A file that someone has changed since we wrote it is theirs."""
    removed = []
    for path, digest in sorted(unused):
        file = folder / path
        if file.is_file() and not file.is_symlink() and _digest(file) == digest:
            file.unlink()
            removed.append(path)
        for parent in file.relative_to(folder).parents[:-1]:
            with suppress(OSError):  # Only an empty folder goes.
                (folder / parent).rmdir()
    return tuple(removed)


def _read_manifest(folder: Path) -> _Listing:
    try:
        with (folder / MANIFEST).open("rb") as file:
            text = file.read(_MANIFEST_BYTES).decode("utf-8-sig", "replace")
    except (FileNotFoundError, NotADirectoryError):
        return set()
    lines = re.findall(r"^([0-9a-f]{64})  (\w[\w./-]{0,200})\r?$", text, re.M | re.A)
    return {(path, digest) for digest, path in lines if _is_inside(folder, path)}


def _is_inside(folder: Path, path: str) -> bool:
    try:
        return FolderAssets(folder).path(path).relative_to(folder).as_posix() == path
    except InputError:
        return False


def _manifest_text(listing: _Listing) -> bytes:
    """As `sha256sum` writes it."""
    return "".join(f"{digest}  {path}\n" for path, digest in sorted(listing)).encode()


def _extend_manifest(folder: Path, listing: _Listing, undo: ExitStack) -> None:
    manifest = folder / MANIFEST
    if manifest.exists():
        undo.callback(_put_back, manifest, manifest.read_bytes())
    else:
        undo.callback(_discard, manifest)
    _replace(manifest, _manifest_text(listing))


def _put_back(file: Path, content: bytes) -> None:
    with suppress(OSError):  # A manifest that lists too much does no harm.
        _replace(file, content)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        if folder.exists() and not folder.is_dir():  # Another export may just have made it.
            raise InputError(str(folder), "This is a file, not a folder", "Choose another folder")
        _make_folder(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_discard, folder)


def _replace(file: Path, content: bytes) -> None:
    try:
        if not _holds(file, content):
            _stage(file, content)
            _staging(file).replace(file)
    finally:
        _discard(_staging(file))


def _staging(file: Path) -> Path:
    return file.with_name(f".{file.name}.fieldwalk-new")


def _stage(file: Path, content: bytes) -> None:
    _discard(_staging(file))
    with _staging(file).open("xb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def _holds(file: Path, content: bytes) -> bool:
    return file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
