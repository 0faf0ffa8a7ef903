"""The files of one model's bake: which of them are ours, and writing them so that a kill is safe.

A lod is ours if the report lists it with its SHA-256. While lods are being replaced there is
no report, and a hidden journal lists both the old and the new ones.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bake.both_cores import both
from bake.page.marks import is_unedited_page, is_whole_page
from bake.report import FORMAT, Report
from engine_runtime.errors import InputError
from engine_runtime.files import (
    Listing,
    Staging,
    digest_of,
    file_digest,
    followed,
    in_the_way,
    patiently,
    unwritable,
)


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
                raise in_the_way(self.folder / name, "bake", "is not as Fieldwalk wrote it")
        journal = json.dumps(sorted(ours | _listing(report))).encode()
        self._write_all(journal, files)
        self.settle(report)

    def settle(self, report: Report) -> None:
        """Remove our files that this report has no use for, and then the journal."""
        if not self._journal.exists():
            return
        used = {it.file for it in report.files}
        unused = [(self.folder / name, it) for name, it in self._journalled() if name not in used]
        stale = [path for path, digest in unused if file_digest(path) == digest]
        if not report.options.html and is_unedited_page(_content(self.page_path)):
            stale.append(self.page_path)
        for path in (*stale, self._journal):
            with suppress(OSError):
                path.unlink()

    def _journalled(self) -> Listing:
        with suppress(ValueError, TypeError):
            rows = json.loads(_content(self._journal))
            return {(name, str(digest)) for name, digest in rows if Path(name).name == name}
        return set()

    def _may_replace(self, name: str, content: bytes, ours: Listing, last: Report) -> bool:
        """Ours, or what damage has left of ours. `last` is the earlier report, or else the new."""
        path = self.folder / name
        if not path.is_file():
            return not path.exists()
        old = path.read_bytes()
        if content.startswith(old) or (name, digest_of(old)) in ours:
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
        is_whole |= not name.endswith(".glb")  # An image tells no size of its own.
        return not is_whole or (name, len(old)) in {(it.file, it.bytes) for it in last.files}

    def _write_all(self, journal: bytes, files: dict[str, bytes]) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with Staging() as staging:

                def stage(*some: tuple[str, bytes]) -> None:
                    for name, content in some:
                        staging.add(self.folder / name, content)

                # The full lod is as large as the rest, and each must wait for the disk.
                full, *rest = files.items()
                both(lambda: stage((self._journal.name, journal), *rest), lambda: stage(full))
                staging.commit(self._journal)
                # No report should describe lods that have gone.
                patiently(lambda: followed(self.report_path).unlink(missing_ok=True))
                for name in files:
                    staging.commit(self.folder / name)
        except OSError as error:
            place = Path(error.filename or self.folder)
            raise unwritable(place if place.name in files else self.folder, "It", error) from None


def _listing(report: Report) -> Listing:
    return {(it.file, str(it.sha256)) for it in report.files}


def _content(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes()
    return b""
