"""Export, check and import, as the commands, the demo and scripts call them."""

from pathlib import Path

from engine_runtime.errors import InputError, Problem
from engine_runtime.progress import Progress, finish, no_progress
from engine_runtime.storage import load_level
from exporters.checks import check_level
from exporters.export import ExportReport, export_level
from exporters.options import GltfOptions, Tools
from exporters.registry import target_named
from fieldwalk.codecs import as_radiance, decode_sound, installed_codecs


def export_source(
    source: Path,
    folder: Path,
    target: str = "gltf",
    *,
    options: GltfOptions | None = None,
    progress: Progress = no_progress,
) -> ExportReport:
    """Write a level folder. Raises InputError, having written nothing, if the level has errors."""
    chosen = target_named(target)
    progress(f"Reading {source}", 0)
    if _is_blend(source):
        from blender_addon.blend_files import open_blend
        from blender_addon.exchange.preparing import baked_level

        loaded = finish(baked_level(open_blend(source)), progress)
    else:
        loaded = load_level(source)
    tools = Tools(installed_codecs(), decode_sound=decode_sound, as_radiance=as_radiance)
    return export_level(loaded, folder, chosen, options=options, tools=tools, progress=progress)


def check_source(
    source: Path, target: str = "gltf", *, progress: Progress = no_progress
) -> tuple[Problem, ...]:
    """The level's problems, errors first."""
    chosen = target_named(target)
    progress(f"Reading {source}", 0)
    if not _is_blend(source):
        return check_level(load_level(source), chosen, tools=Tools(installed_codecs()))
    from blender_addon.blend_files import open_blend
    from blender_addon.exchange.problems.checks import check_scene

    return finish(check_scene(open_blend(source), chosen), progress)


def import_source(source: Path, blend: Path, *, replace: bool = False) -> tuple[Problem, ...]:
    """Save level data as an editable Blender file, in place of the open one. Gives the warnings."""
    if _is_blend(source):
        raise InputError(str(source), "This is a Blender file already", "Open it in Blender")
    if not _is_blend(blend) or blend.is_dir():
        raise InputError(str(blend), "This does not name a Blender file", "End it in .blend")
    if blend.exists() and not replace:
        cure = "Choose another name, or replace it with --force"
        raise InputError(str(blend), "The file exists", cure)
    loaded = load_level(source)

    from blender_addon.blend_files import open_blend, start_empty_file
    from blender_addon.exchange.importing.saving import save_file
    from blender_addon.exchange.importing.scenes import import_level

    try:
        problems = import_level(loaded, start_empty_file(), Tools(installed_codecs())).problems
    except InputError as error:
        raise error.within(source) from None
    save_file(blend)
    open_blend(blend)
    return problems


def _is_blend(path: Path) -> bool:
    return path.suffix.lower() == ".blend"
