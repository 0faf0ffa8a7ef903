"""One model to one set of files, unless the folder holds that very bake."""

from pathlib import Path

from bake.codecs import Codecs
from bake.options import Options
from bake.report import Report
from engine_runtime.errors import InputError
from engine_runtime.files import discard_unfinished
from engine_runtime.progress import Progress, no_progress

from .jobs import Job, resumed_report


def bake_file(
    source: Path,
    folder: Path,
    options: Options | None = None,
    *,
    stem: str = "",
    codecs: Codecs | None = None,
    progress: Progress = no_progress,
    use_cache: bool = True,
) -> Report:
    """Write `<stem>.lod0.glb`, `<stem>.lod1.glb` … and `<stem>.lods.json` into `folder`.

    If the folder already holds this very bake, its report comes back at once, marked `cached`.
    Raises `InputError`, and then leaves the folder as it was.
    """
    job = Job(Path(source), Path(folder), options or Options(), stem)
    if Path(job.name).name != job.name:
        raise InputError(stem, "It is a path, not a file name", "Leave out the slashes")
    return bake_one(job, codecs or Codecs(), progress, use_cache=use_cache)


def bake_one(
    job: Job, codecs: Codecs, progress: Progress = no_progress, *, use_cache: bool = True
) -> Report:
    discard_unfinished(job.folder)
    return (use_cache and resumed_report(job, codecs)) or bake_anew(job, codecs, progress)


def bake_anew(job: Job, codecs: Codecs, progress: Progress = no_progress) -> Report:
    from .pipeline import bake_job  # Loads NumPy.

    report, files = bake_job(job, codecs, progress)
    job.outputs.write(report, files, replace_any=job.owns_folder)
    return report
