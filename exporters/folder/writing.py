"""Writes a bundle into a folder, so that every entry file is whole and valid at every moment.

The folder's manifest lists what we wrote, with each file's SHA-256. It is extended before anything
else is written, so that the export after a killed one knows what to clear away.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from engine_runtime.errors import InputError
from engine_runtime.files import (
    Listing,
    Staging,
    discard_unfinished,
    file_digest,
    followed,
    in_the_way,
    patiently,
    settled_version,
    unwritable,
)
from engine_runtime.level import FolderAssets
from engine_runtime.spool import Content
from exporters.bundle import Bundle

from .locking import sole_writer
from .ownership import is_only_saved_again, refuse_others_work

MANIFEST = ".fieldwalk-files"
_MANIFEST_BYTES = 32 * 2**20
# One of its lines, or what a crash has left of the first.
_LIKE_MANIFEST = re.compile(r"^[0-9a-f]{64}  |\A[0-9a-f]*[\s\0]*\Z", re.M)
_WORTH_REMEMBERING = 100_000
_SIDECARS = (".import", ".uid")
_HASHED = re.compile(r"-[0-9a-f]{12}\.\w+$")

# The digests of large files, so that the next export need not read them to find them unchanged.
_known: dict[Path, tuple[tuple[int, ...], str]] = {}


@dataclass(frozen=True)
class FolderChanges:
    written: tuple[str, ...]
    unchanged: tuple[str, ...]
    removed: tuple[str, ...]


def write_folder(folder: Path, bundle: Bundle) -> FolderChanges:
    """Add the new assets, replace the entry files in order, then remove what is no longer used."""
    try:
        with ExitStack() as undo:
            _make_folder(folder, undo)
            with sole_writer(folder):
                changes = _write(folder, bundle)
            undo.pop_all()
            return changes
    except OSError as error:
        raise unwritable(Path(error.filename or folder), "The export", error) from None


def _write(folder: Path, bundle: Bundle) -> FolderChanges:
    earlier, wanted = _read_manifest(folder), set(bundle.digests.items())
    missing = {path: data for path, data in bundle.starters.items() if not (folder / path).exists()}
    files = bundle.assets | missing | bundle.amended | bundle.entries
    changed = [path for path, content in files.items() if not _holds(folder / path, content)]
    refuse_others_work(folder, bundle, [it for it in changed if it not in bundle.amended], earlier)

    listed = {MANIFEST, *(path for path, _ in earlier)}
    for parent in {followed(folder / path).parent for path in listed}:
        discard_unfinished(parent)
    with ExitStack() as undo, Staging() as staging:
        _extend_manifest(folder, earlier | wanted, undo)
        staged = {path: files[path] for path in changed}
        staged |= {} if wanted >= earlier else {MANIFEST: Content(_manifest_text(wanted))}
        for path, content in staged.items():
            _make_folder((folder / path).parent, undo)
            staging.add(folder / path, content)
        for path in changed:
            _wait_until_free(folder / path)
        undo.pop_all()
        for path in changed:
            staging.commit(folder / path)
        removed, stuck = _prune(folder, {it for it in earlier if it[0] not in bundle.digests})
        if stuck:  # They stay listed, for the next export to remove.
            _put_back(folder / MANIFEST, _manifest_text(wanted | stuck))
        elif MANIFEST in staged:
            staging.commit(folder / MANIFEST)
    for path in changed:
        _remember(folder / path, files[path].digest)
    return FolderChanges(tuple(changed), tuple(sorted(files.keys() - changed)), removed)


def _wait_until_free(file: Path) -> None:
    """Windows cannot replace a file that is open, nor rename it, even to its own name."""
    if sys.platform == "win32" and file.exists():
        patiently(lambda: file.rename(file))


def _prune(folder: Path, unused: Listing) -> tuple[tuple[str, ...], Listing]:
    """What went, and what could not. A file that someone has changed since is theirs."""
    removed, stuck = [], set()
    for path, digest in sorted(unused):
        file = folder / path
        try:
            is_there = file.is_file() and not file.is_symlink()
            if is_there and (file_digest(file) == digest or is_only_saved_again(file)):
                file.unlink()
                removed.append(path)
        except OSError:
            stuck.add((path, digest))
    paths = {path for path, _ in unused}
    for place in sorted({(folder / path).parent for path in paths}, reverse=True):
        removed += _prune_sidecars(folder, place, paths)
        for emptied in (place, *place.parents)[: len(place.relative_to(folder).parts)]:
            with suppress(OSError):  # Only an empty folder goes.
                emptied.rmdir()
    return tuple(sorted(removed)), stuck


def _prune_sidecars(folder: Path, place: Path, ours: set[str]) -> Iterator[str]:
    """What Godot keeps beside a file of ours that has gone, now or in an earlier export."""
    for sidecar in [found for suffix in _SIDECARS for found in place.glob(f"*{suffix}")]:
        source = sidecar.with_suffix("")
        is_ours = source.relative_to(folder).as_posix() in ours or _HASHED.search(source.name)
        if is_ours and not source.exists():
            _discard(sidecar)
            yield sidecar.relative_to(folder).as_posix()


def _read_manifest(folder: Path) -> Listing:
    try:
        with (folder / MANIFEST).open("rb") as file:
            text = file.read(_MANIFEST_BYTES).decode("utf-8-sig", "replace")
    except (FileNotFoundError, NotADirectoryError):
        return set()
    if not _LIKE_MANIFEST.search(text):
        raise in_the_way(folder / MANIFEST, "export", "is not a list of what Fieldwalk wrote")
    lines = re.findall(r"^([0-9a-f]{64})  (\w[\w./-]{0,200})\r?$", text, re.M | re.A)
    return {(path, digest) for digest, path in lines if _is_inside(folder, path)}


def _is_inside(folder: Path, path: str) -> bool:
    try:
        return FolderAssets(folder).path(path).relative_to(folder).as_posix() == path
    except InputError:
        return False


def _manifest_text(listing: Listing) -> bytes:
    """As `sha256sum` writes it."""
    return "".join(f"{digest}  {path}\n" for path, digest in sorted(listing)).encode()


def _extend_manifest(folder: Path, listing: Listing, undo: ExitStack) -> None:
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
        if folder.parent == folder:
            raise InputError(str(folder), "There is no such drive", "Connect it, or choose another")
        _make_folder(folder.parent, undo)
        folder.mkdir(exist_ok=True)
        undo.callback(_discard, folder)


def _replace(file: Path, content: bytes) -> None:
    if not _holds(file, Content(content)):
        with Staging() as staging:
            staging.add(file, content)
            staging.commit(file)


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def _holds(file: Path, content: Content) -> bool:
    if not (file.is_file() and file.stat().st_size == len(content)):
        return False
    if _known.get(file) != (settled_version(file), content.digest):
        if file_digest(file) != content.digest:
            return False
        _remember(file, content.digest)
    return True


def _remember(file: Path, digest: str) -> None:
    with suppress(OSError):
        if file.stat().st_size >= _WORTH_REMEMBERING and (version := settled_version(file)):
            _known[file] = version, digest
