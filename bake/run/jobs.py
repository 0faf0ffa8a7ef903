"""What is to be baked and where, and whether that has been done already."""

import functools
import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from bake.codecs import Codecs
from bake.native.locate import find_library
from bake.options import Options
from bake.report import Report
from engine_runtime.files import digest_of, file_digest

from .outputs import Outputs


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
        and all(file_digest(job.folder / it.file) == it.sha256 for it in report.files)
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
    return digest_of(json.dumps(facts).encode())


@functools.cache
def _code_digest() -> list[str]:
    """The same in the extension, whose build spells the imports in another way."""
    files = Path(__file__).parents[1].rglob("*.py")
    texts = (re.sub(rb"from [\w.]+ import ", b"", file.read_bytes()) for file in files)
    return sorted(map(digest_of, texts))
