"""One model to one set of files: the content-hash cache, and writing without half-made files."""

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from .codecs import Codecs
from .errors import BakeError
from .library import find_library
from .options import Options
from .report import Report

type Progress = Callable[[str, float], None]  # What is being done, and the share finished.


@dataclass(frozen=True)
class Job:
    source: Path
    folder: Path
    options: Options = field(default_factory=Options)
    stem: str = ""  # Of the files written. Empty for the source's own.

    @property
    def name(self) -> str:
        return self.stem or self.source.stem

    @property
    def report_path(self) -> Path:
        return self.folder / f"{self.name}.lods.json"

    @property
    def page_path(self) -> Path:
        return self.folder / f"{self.name}.lods.html"


def bake_file(
    source: Path,
    folder: Path,
    options: Options | None = None,
    *,
    stem: str = "",
    codecs: Codecs | None = None,
    progress: Progress | None = None,
    use_cache: bool = True,
) -> Report:
    """Write `<stem>.lod0.glb`, `<stem>.lod1.glb` … and `<stem>.lods.json` into `folder`.

    If the folder already holds this very bake, its report comes back at once, marked `cached`.
    Raises `BakeError`, and then leaves the folder as it was.
    """
    job, codecs = Job(Path(source), Path(folder), options or Options(), stem), codecs or Codecs()
    if Path(job.name).name != job.name:
        raise BakeError(stem, "It is a path, not a file name", "Leave out the slashes")
    if use_cache and (report := cached_report(job, codecs)):
        return report

    from .pipeline import bake_job  # Loads NumPy.

    report, files = bake_job(job, codecs, progress or (lambda _label, _done: None))
    text = json.dumps(report.to_json(), indent=2) + "\n"
    earlier = _earlier_report(job)
    _write_all(job.folder, files | {job.report_path.name: text.encode()})
    if earlier:
        stale = [v.file for v in earlier.levels if _digest(job.folder / v.file) == v.sha256]
        stale += [job.page_path.name] * earlier.options.html
        for name in set(stale) - files.keys():
            with contextlib.suppress(OSError):
                (job.folder / name).unlink()
    return report


def cached_report(job: Job, codecs: Codecs) -> Report | None:
    """The report in the job's folder, if its input is unchanged and its files are whole."""
    report = _earlier_report(job)
    if (
        report
        and report.key == content_key(job, report.resources, codecs)
        and all(_digest(job.folder / level.file) == level.sha256 for level in report.levels)
        and (job.page_path.is_file() or not job.options.html)
    ):
        return replace(report, cached=True)
    return None


def content_key(job: Job, resources: tuple[str, ...], codecs: Codecs) -> str:
    """A hash of the model, its other files, the options, the library and the baker's own code."""
    library = find_library(job.options.library).path
    inputs = [job.source, *(job.source.parent / name for name in resources)]
    facts = [
        [job.name, job.source.name, *map(_digest, inputs)],
        replace(job.options, library="").to_json(),
        [_digest(Path(library)) or library, _code_digest(), codecs.decode_image is not None],
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def discard_unfinished(folder: Path, process_id: int) -> None:
    """Remove what a process was writing when it was stopped."""
    with contextlib.suppress(OSError):
        for path in folder.glob(f".fieldwalk-{process_id}-*.part"):
            path.unlink()


def _earlier_report(job: Job) -> Report | None:
    try:
        return Report.load(job.report_path)
    except BakeError:
        return None


def _digest(path: Path) -> str:
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


@functools.cache
def _code_digest() -> list[str]:
    return sorted(map(_digest, Path(__file__).parent.rglob("*.py")))


def _write_all(folder: Path, files: dict[str, bytes]) -> None:
    """Replace nothing until every file has been written in full. Keeps the given order."""
    parts = {
        name: folder / f".fieldwalk-{os.getpid()}-{os.urandom(6).hex()}.part" for name in files
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, part in parts.items():
            part.write_bytes(files[name])
        for name, part in parts.items():
            part.replace(folder / name)
    except OSError as error:
        cure = "Choose a folder that may be written to and has room"
        raise BakeError(str(folder), f"It cannot be written ({error.strerror})", cure) from None
    finally:
        for part in parts.values():
            with contextlib.suppress(OSError):
                part.unlink()
