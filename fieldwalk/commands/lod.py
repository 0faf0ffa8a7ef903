"""`fieldwalk lod`: bake levels of detail."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from bake import Job, LodTarget, Options, Report
from bake.options import BEST_UP_TO_TRIANGLES
from engine_runtime.errors import InputError
from fieldwalk.codecs import installed_codecs
from fieldwalk.console import Exit, Outcome, progress_bar, reports_outcome
from fieldwalk.executors import dask_cluster, local_pool, tune_process
from fieldwalk.tasks.batch import Result, bake_all, find_jobs

_DEFAULT = Options()


def _list_of[T](number: Callable[[str], T], example: str) -> Callable[..., list[T]]:
    def parse(_context: click.Context, _option: click.Option, text: str | None) -> list[T]:
        try:
            return [] if text is None else [number(item) for item in text.split(",")]
        except ValueError:
            raise click.BadParameter(f"{text!r} is not a list such as {example}.") from None

    return parse


def _targets[F: Callable[..., Any]](
    name: str, number: Callable[[str], float], example: str, meaning: str
) -> Callable[[F], F]:
    return click.option(name, metavar=example, callback=_list_of(number, example), help=meaning)


@click.command("lod")
@click.argument("models", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder to write to.",
)
@_targets("--ratios", float, "0.5,0.25,0.1", "Each level's share of the triangles. The default.")
@_targets("--triangles", int, "5000,1000", "Each level's triangle count.")
@_targets("--errors", float, "0.01,0.05", "Each level's largest surface distance, in metres.")
@click.option(
    "--auto", is_flag=True, help="Choose the levels and their distances by size on screen."
)
@click.option(
    "--atlas", is_flag=True, help="Let far levels be rebuilt as one draw, with baked textures."
)
@click.option(
    "--keep",
    multiple=True,
    metavar="NODE",
    help="With --atlas, keep this node separate. * matches any text. May be repeated.",
)
@click.option(
    "--quality",
    type=click.Choice(["auto", "fast", "best"]),
    default="auto",
    help=f"auto, the default, is best up to {BEST_UP_TO_TRIANGLES:,} triangles and fast beyond.",
)
@click.option("--lock-borders", is_flag=True, help="Keep open edges in place, for modular kits.")
@click.option(
    "--protect",
    default="",
    metavar="ATTRIBUTE",
    help="Keep the vertices where this attribute is above 0.5.",
)
@click.option(
    "--foliage/--no-foliage", default=True, help="Thin and grow leaf cards. On by default."
)
@click.option("--billboard", is_flag=True, help="Add a last level of textured planes.")
@click.option("--halve-textures", is_flag=True, help="Halve the textures again at each level.")
@click.option("--share-images", is_flag=True, help="Write the images once, beside the levels.")
@click.option("--compress", is_flag=True, help="Quantize, and use EXT_meshopt_compression.")
@click.option("--report", "html", is_flag=True, help="Write <stem>.lods.html, with pictures.")
@click.option(
    "--pixel-error",
    default=_DEFAULT.pixel_error,
    show_default=True,
    help="Suggest switching where a level's error covers this many pixels.",
)
@click.option(
    "--hysteresis",
    type=float,
    help=f"The engine's, in metres. The first switch lies beyond it. {_DEFAULT.hysteresis:g} by "
    "default; with --auto, one that suits the model.",
)
@click.option("--force", is_flag=True, help="Bake again what is already up to date.")
@click.option(
    "-j",
    "--jobs",
    "workers",
    type=click.IntRange(1),
    metavar="N",
    help="Models baked at once. One per core by default.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Bake on this Dask cluster.")
@reports_outcome
def command(
    *,
    models: tuple[Path, ...],
    output: Path,
    ratios: list[float],
    triangles: list[int],
    errors: list[float],
    force: bool,
    workers: int | None,
    scheduler: str | None,
    **settings: Any,
) -> Outcome:
    """Bake levels of detail for glTF MODELS: files, or folders of them."""
    if sum(map(bool, (ratios, triangles, errors, settings["auto"]))) > 1:
        raise click.UsageError("Give only one of --ratios, --triangles, --errors and --auto.")
    for model in models:
        if (model.suffix == ".html" or model.name.isdigit()) and not model.exists():
            raise click.UsageError(f"{model} is no model, and --report and --atlas take no value.")
    if settings["hysteresis"] is None:
        settings["hysteresis"] = 0.0 if settings["auto"] else _DEFAULT.hysteresis
    tune_process()
    if scheduler:  # Workers have their own working folders.
        models, output = tuple(model.absolute() for model in models), output.absolute()
    targets = (
        *(LodTarget(ratio=ratio) for ratio in ratios),
        *(LodTarget(triangles=count) for count in triangles),
        *(LodTarget(error=error) for error in errors),
    )
    targets = targets or (() if settings["auto"] else _DEFAULT.targets)
    jobs = find_jobs(models, output, Options(targets, **settings))
    workers = min(len(jobs), workers or os.process_cpu_count() or 1)
    folders = {job.folder for job in jobs}
    local = partial(local_pool, workers, folders=folders) if workers > 1 else None
    executor = partial(dask_cluster, scheduler) if scheduler else local
    with progress_bar() as progress:
        results = bake_all(jobs, executor, installed_codecs(), progress, use_cache=not force)
    return _outcome(jobs, results)


def _outcome(jobs: list[Job], results: list[Result]) -> Outcome:
    baked, failed, lines = [], [], []
    for job, result in zip(jobs, results, strict=True):
        if isinstance(result, InputError):
            click.echo(f"Error: {result}", err=True)
            failed.append({"source": str(job.source), "error": str(result)})
        else:
            baked.append(
                result.to_json() | {"report": str(job.report_path), "cached": result.cached}
            )
            lines += _table(job, result)
    document: dict[str, Any] = {"models": baked, "failed": failed}
    if failed:
        document["error"] = "\n".join(failure["error"] for failure in failed)
    if len(jobs) > 1:
        cached = sum(bool(model["cached"]) for model in baked)
        lines.append(f"{len(baked) - cached} baked, {cached} up to date, {len(failed)} failed.")
    return Outcome(document, "\n".join(lines), Exit.BAD_INPUT if failed else Exit.SUCCESS)


def _table(job: Job, report: Report) -> list[str]:
    state = "up to date" if report.cached else report.quality
    lines = [
        f"{job.source} -> {job.report_path} ({state})",
        "  level  triangles draws        kB   RMS mm   max mm   from m  size px  image  recipe",
    ]
    for number, lod in enumerate(report.levels):
        seen = f"{lod.screen_size:8,.0f} {lod.image_error:6.1f}" if lod.screen_size else " " * 15
        digits = 3 if 0 < lod.switch_distance < 1 else 1
        layers = f"; overdraw {lod.overdraw:.1f}" if lod.overdraw else ""
        lines.append(
            f"  {number:5} {lod.triangles:10,} {lod.draws or 0:5,} {lod.bytes / 1000:9,.0f} "
            f"{lod.rms_error * 1000:8,.2f} {lod.max_error * 1000:8,.2f} "
            f"{lod.switch_distance:8,.{digits}f} {seen}  {lod.recipe}{layers}"
        )
        if lod.missed:
            lines.append(f"        Target missed: {lod.missed}")
    if report.images:
        size = sum(image.bytes for image in report.images) / 1000
        lines.append(f"  Shared images: {len(report.images)}, {size:,.0f} kB")
    if report.hysteresis and report.hysteresis != report.options.hysteresis:
        lines.append(f"  Use a hysteresis of {report.hysteresis:g} m with these distances.")
    return lines + [f"  Note: {note}" for note in report.notes]
