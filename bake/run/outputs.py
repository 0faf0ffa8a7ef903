"""The files of one model's bake: which of them are ours, and writing them so that a kill is safe.

A lod is ours if the report lists it with its SHA-256. While lods are being replaced there is
no report, and a hidden journal lists both the old and the new ones.
"""

import hashlib
import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bake.page.marks import is_unedited_page, is_whole_page
from bake.report import FORMAT, Report
from engine_runtime.errors import InputError

_TRIES = 40

type _LodListing = set[tuple[str, str]]  # Names, each with a digest that it may have.


@dataclass(frozen=True)
class Outputs:
    folder: Path
    name: str

    @property
    def report_path(self) -> Path:
        return self.folder / f"{self.name}.lods.json"

    @property
    def page_path(self) -> Path:
        return self.folder / f"{self.name}.lods.html"

    @property
    def _journal(self) -> Path:
        return self.folder / f".{self.name}.lods.new"

    def exist(self) -> bool:
        return self.report_path.exists() or self._journal.exists()

    def report(self) -> Report | None:
        with suppress(InputError):
            return Report.load(self.report_path)
        return None

    def has_whole_page(self) -> bool:
        return is_whole_page(_content(self.page_path))

    def write(self, report: Report, files: dict[str, bytes], *, replace_any: bool) -> None:
        """Replaces nothing until every file has been written in full."""
        earlier = self.report()
        ours = self._journalled() | (_listing(earlier) if earlier else set())
        text = (json.dumps(report.to_json(), indent=2) + "\n").encode()
        files = files | {self.report_path.name: text}
        for name, content in files.items():
            if not (replace_any or self._may_replace(name, content, ours, earlier or report)):
                cause = "This file is in the bake's way, and is not as Fieldwalk wrote it"
                raise InputError(
                    str(self.folder / name), cause, "Move it, or choose another folder"
                )
        journal = json.dumps(sorted(ours | _listing(report))).encode()
        self._write_all({self._journal.name: journal} | files)
        self.settle(report)

    def settle(self, report: Report) -> None:
        """Remove our files that this report has no use for, and then the journal."""
        if not self._journal.exists():
            return
        used = {lod.file for lod in report.levels}
        unused = [(self.folder / name, it) for name, it in self._journalled() if name not in used]
        stale = [path for path, digest in unused if file_digest(path) == digest]
        if not report.options.html and is_unedited_page(_content(self.page_path)):
            stale.append(self.page_path)
        for path in (*stale, self._journal):
            with suppress(OSError):
                path.unlink()

    def _journalled(self) -> _LodListing:
        with suppress(ValueError, TypeError):
            rows = json.loads(_content(self._journal))
            return {(name, str(digest)) for name, digest in rows if Path(name).name == name}
        return set()

    def _may_replace(self, name: str, content: bytes, ours: _LodListing, last: Report) -> bool:
        """Ours, or what damage has left of ours. `last` is the earlier report, or else the new."""
        path = self.folder / name
        if not path.is_file():
            return not path.exists()
        old = path.read_bytes()
        if content.startswith(old) or (name, hashlib.sha256(old).hexdigest()) in ours:
            return True
        if path == self.page_path:
            return is_unedited_page(old)
        if path == self.report_path:
            first = last.levels[0] if last.levels else None
            has_lods = bool(first and file_digest(self.folder / first.file) == first.sha256)
            return has_lods or f'"{FORMAT}"'.encode() in old[:100]
        if name not in {listed for listed, _ in ours}:
            return False
        # A program that saves an edit gives a whole GLB, and hardly one of the very same size.
        is_whole = old.startswith(b"glTF") and int.from_bytes(old[8:12], "little") == len(old)
        return not is_whole or (name, len(old)) in {(it.file, it.bytes) for it in last.levels}

    def _write_all(self, files: dict[str, bytes]) -> None:
        """Through links, so that their targets stay up to date."""
        targets = {self.folder / name: Path(os.path.realpath(self.folder / name)) for name in files}
        parts = {
            place: target.with_name(f".fieldwalk-{os.getpid()}-{os.urandom(6).hex()}.part")
            for place, target in targets.items()
        }
        place = self.folder
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for place, part in parts.items():
                _stage(part, files[place.name])
            for place, part in parts.items():
                _insist(partial(_move, part, targets[place], files[place.name]))
                if place == self._journal:  # No report should describe lods that have gone.
                    _insist(partial(targets[self.report_path].unlink, missing_ok=True))
        except OSError as error:
            place = self.folder if place == self._journal else place
            cure = "Close it in other programs, or choose a folder that is writable and has room"
            raise InputError(str(place), f"It cannot be written ({error.strerror})", cure) from None
        finally:
            for part in parts.values():
                with suppress(OSError):
                    part.unlink()


def discard_unfinished(folder: Path, process_id: int | None = None) -> None:
    """Remove what a stopped process, or any, was writing. One that still runs writes it again."""
    name = re.compile(rf"\.fieldwalk-{process_id or '[0-9]+'}-[0-9a-f]{{12}}\.part")
    for path in folder.glob(".fieldwalk-*.part"):
        if name.fullmatch(path.name):
            with suppress(OSError):
                path.unlink()


def file_digest(path: Path) -> str:
    """Empty for a file that cannot be read."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def _listing(report: Report) -> _LodListing:
    return {(lod.file, str(lod.sha256)) for lod in report.levels}


def _content(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""


def _stage(part: Path, content: bytes) -> None:
    with part.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _move(part: Path, path: Path, content: bytes) -> None:
    if not part.exists():
        _stage(part, content)
    part.replace(path)


def _insist(act: Callable[[], object]) -> None:
    """Another run may have discarded our part, and Windows cannot change a file that is open."""
    passing = (FileNotFoundError, *([PermissionError] if sys.platform == "win32" else []))
    for _ in range(_TRIES):
        with suppress(*passing):
            act()
            return
        time.sleep(0.05)
    act()
