"""Many models through any `concurrent.futures.Executor`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import AbstractContextManager
from pathlib import Path

from bake.codecs import Codecs
from bake.options import Options
from bake.report import Report
from bake.run.jobs import Job, resumed_report
from bake.run.one_model import bake_anew
from bake.run.outputs import Outputs
from engine_runtime.errors import InputError
from engine_runtime.files import discard_unfinished
from engine_runtime.progress import Progress, no_progress, part_of

type Result = Report | InputError


def find_jobs(sources: Iterable[Path], folder: Path, options: Options) -> list[Job]:
    """A job for each file, and for each model under each folder, whose layout is kept."""
    jobs: dict[str, Job] = {}
    for source in sources:
        found = [Job(source, folder, options)]
        if source.is_dir():
            models = _models_under(source)
            found = [Job(m, folder / m.parent.relative_to(source), options) for m in models]
            if not found:
                cure = "Give a model, or a folder that holds some"
                raise InputError(str(source), "It holds no .glb or .gltf file", cure)
        for job in found:
            # Compared without case, as Windows and macOS do.
            other = jobs.setdefault(str(job.report_path).casefold(), job)
            if other.source.resolve() != job.source.resolve():
                renamed = Job(job.source, job.folder, options, stem=job.source.name)
                if job.source.name.casefold() == other.source.name.casefold():
                    cause = f"Its levels would overwrite those of {other.source}"
                    raise InputError(str(job.source), cause, "Rename one, or bake them apart")
                jobs[str(renamed.report_path).casefold()] = renamed
    return list(jobs.values())


def _models_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        hidden = any(name.startswith(".") for name in path.relative_to(folder).parts)
        if path.suffix.lower() in (".glb", ".gltf") and not hidden and not path.is_dir():
            lod = re.fullmatch(r"(.*)\.lod\d+\.glb", path.name)
            if not (lod and Outputs(path.parent, lod[1]).exist()):
                yield path


def run_job(job: Job, codecs: Codecs, progress: Progress = no_progress) -> Result:
    try:
        return bake_anew(job, codecs, progress)
    except InputError as error:
        return error


def bake_all(
    jobs: Sequence[Job],
    start_executor: Callable[[int], AbstractContextManager[Executor]] | None,
    codecs: Codecs,
    progress: Progress,
    *,
    use_cache: bool = True,
) -> list[Result]:
    """Each job's report or error, in order. What is already baked is skipped, so a run resumes.

    `start_executor(count)` is called only if `count` jobs are left. Without it they run here.
    """
    results: dict[Job, Result] = {}
    for folder in {job.folder for job in jobs}:
        discard_unfinished(folder)
    for job in jobs:
        if use_cache and (report := resumed_report(job, codecs)):
            results[job] = report
    waiting = sorted((job for job in jobs if job not in results), key=_size, reverse=True)

    def finish(job: Job, result: Result) -> None:
        results[job] = result
        progress(f"{len(results)} of {len(jobs)}: {job.source.name}", len(results) / len(jobs))

    if start_executor is None:
        for job in waiting:
            ends = len(results) / len(jobs), (len(results) + 1) / len(jobs)
            finish(job, run_job(job, codecs, part_of(progress, *ends, job.source.name)))
        return [results[job] for job in jobs]

    # A worker that dies takes its whole pool along. Those jobs then run alone, to find the cause.
    rounds = [waiting] if waiting else []
    for group in rounds:
        with start_executor(len(group)) as executor:
            futures = {executor.submit(run_job, job, codecs): job for job in group}
            for future in as_completed(futures):
                job, failure = futures[future], future.exception()
                if isinstance(failure, BrokenExecutor) and len(group) > 1:
                    rounds.append([job])
                elif failure:
                    cause = f"Its worker failed ({type(failure).__name__}: {failure})"
                    finish(job, InputError(str(job.source), cause, "Bake it alone to see more"))
                else:
                    finish(job, future.result())
    return [results[job] for job in jobs]


def _size(job: Job) -> int:
    """The largest start first, so that no core is left with one at the end."""
    return job.source.stat().st_size if job.source.is_file() else 0
