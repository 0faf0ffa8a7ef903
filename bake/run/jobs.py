"""One model to one set of files, unless the folder holds that very bake."""

import functools
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from bake.codecs import Codecs
from bake.errors import BakeError
from bake.native.locate import find_library
from bake.options import Options
from bake.report import Report

from .outputs import Outputs, discard_unfinished, file_digest

type Progress = Callable[[str, float], None]  # What is being done, and the share finished.


@dataclass(frozen=True)
class Job:
    source: Path
    folder: Path
    options: Options = field(default_factory=Options)
    stem: str = ""  # Of the files written. Empty for the source's own.
    owns_folder: bool = False  # As in a cache, where nobody keeps files of their own.

    @property
    def name(self) -> str:
        return self.stem or self.source.stem

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.folder, self.name)

    @property
    def report_path(self) -> Path:
        return self.outputs.report_path

    @property
    def page_path(self) -> Path:
        return self.outputs.page_path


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
    job = Job(Path(source), Path(folder), options or Options(), stem)
    if Path(job.name).name != job.name:
        raise BakeError(stem, "It is a path, not a file name", "Leave out the slashes")
    return bake_one(job, codecs or Codecs(), progress, use_cache=use_cache)


def bake_one(
    job: Job, codecs: Codecs, progress: Progress | None = None, *, use_cache: bool = True
) -> Report:
    discard_unfinished(job.folder)
    return (use_cache and resumed_report(job, codecs)) or bake_anew(job, codecs, progress)


def bake_anew(job: Job, codecs: Codecs, progress: Progress | None = None) -> Report:
    from .pipeline import bake_job  # Loads NumPy.

    report, files = bake_job(job, codecs, progress or (lambda _label, _done: None))
    job.outputs.write(report, files, replace_any=job.owns_folder)
    return report


def resumed_report(job: Job, codecs: Codecs) -> Report | None:
    """As `cached_report`, and clears away what a killed bake left beside it."""
    if report := cached_report(job, codecs):
        job.outputs.settle(report)
    return report


def cached_report(job: Job, codecs: Codecs) -> Report | None:
    """The report in the job's folder, if its input is unchanged and its files are whole."""
    report = job.outputs.report()
    if (
        report
        and report.is_intact
        and report.key == content_key(job, report.resources, codecs)
        and all(file_digest(job.folder / level.file) == level.sha256 for level in report.levels)
        and (job.outputs.has_whole_page() or not job.options.html)
    ):
        return replace(report, cached=True)
    return None


def content_key(job: Job, resources: tuple[str, ...], codecs: Codecs) -> str:
    """A hash of the model, its other files, the options, the library and the baker's own code."""
    library = find_library(job.options.library).path
    inputs = [job.source, *(job.source.parent / name for name in resources)]
    facts = [
        [job.name, job.source.name, *map(file_digest, inputs)],
        replace(job.options, library="").to_json(),
        [file_digest(Path(library)) or library, _code_digest(), codecs.decode_image is not None],
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


@functools.cache
def _code_digest() -> list[str]:
    return sorted(map(file_digest, Path(__file__).parents[1].rglob("*.py")))
