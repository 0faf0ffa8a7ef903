"""Export, check and import, as the commands, the demo and scripts call them."""

from pathlib import Path

from engine_runtime.errors import InputError, Problem
from exporters.checks import check_level
from exporters.export import ExportReport, export_level
from exporters.options import GltfOptions, Progress, Tools, no_progress
from exporters.target import Target
from exporters.targets import TARGETS

from .codecs import installed_codecs
from .sources import open_source


def export_source(
    source: Path,
    folder: Path,
    target: str = "gltf",
    *,
    options: GltfOptions | None = None,
    progress: Progress = no_progress,
) -> ExportReport:
    """Write a level folder. Raises InputError, having written nothing, if the level has errors."""
    chosen = _target(target)
    progress(f"Reading {source}", 0)
    loaded = open_source(source)
    tools = Tools(installed_codecs())
    return export_level(loaded, folder, chosen, options=options, tools=tools, progress=progress)


def check_source(
    source: Path, target: str = "gltf", *, progress: Progress = no_progress
) -> tuple[Problem, ...]:
    """The level's problems, errors first."""
    chosen = _target(target)
    progress(f"Reading {source}", 0)
    return check_level(open_source(source), chosen, tools=Tools(installed_codecs()))


def _target(name: str) -> Target:
    if name not in TARGETS:
        raise InputError(name, "There is no such target", f"Choose {', '.join(TARGETS)}")
    return TARGETS[name]
