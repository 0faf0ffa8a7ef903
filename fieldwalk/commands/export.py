"""`fieldwalk export`: write a level folder."""

from dataclasses import asdict
from pathlib import Path

import click

from exporters.export import ExportRefused
from exporters.options import TERRAIN_ERROR, GltfOptions
from exporters.registry import TARGETS
from fieldwalk.console import Exit, Outcome, progress_bar, reports_outcome
from fieldwalk.problems import problem_documents, problem_lines
from fieldwalk.tasks.exchange import export_source


@click.command("export")
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The level folder. Files in it that Fieldwalk did not write are left alone.",
)
@click.option("--target", type=click.Choice(list(TARGETS)), default="gltf", show_default=True)
@click.option("--compress", is_flag=True, help="Quantize, and use EXT_meshopt_compression.")
@click.option("--instancing", is_flag=True, help="Use EXT_mesh_gpu_instancing in level.glb.")
@click.option("--lods", is_flag=True, help="Put every level of detail in level.glb, as MSFT_lod.")
@click.option(
    "--collision", is_flag=True, help="Put all that is solid in level.glb, as a second scene."
)
@click.option("--terrain-tiles", is_flag=True, help="Simplify level.glb's terrain, in tiles.")
@click.option(
    "--terrain-error",
    type=float,
    metavar="METRES",
    help=f"How far the tiles may leave the ground: {TERRAIN_ERROR} by default. Turns them on.",
)
@click.option(
    "--max-texture-size",
    type=int,
    metavar="PIXELS",
    help="Halve each texture until it is no wider.",
)
@reports_outcome
def command(
    *,
    source: Path,
    output: Path,
    target: str,
    terrain_tiles: bool,
    terrain_error: float | None,
    max_texture_size: int | None,
    **extensions: bool,
) -> Outcome:
    """Write SOURCE as a level folder.

    SOURCE is a .blend, a level folder, its level.json, or a jgengine environment or scene.
    """
    if terrain_tiles and terrain_error is None:
        terrain_error = TERRAIN_ERROR
    options = GltfOptions(
        terrain_error=terrain_error, max_texture_size=max_texture_size, **extensions
    )
    try:
        with progress_bar() as progress:
            report = export_source(source, output, target, options=options, progress=progress)
    except ExportRefused as refusal:
        heading = f"{source}: Nothing was exported, because the level has errors."
        message = "\n".join([heading, *problem_lines(refusal.problems)])
        click.echo(f"Error: {message}", err=True)
        document = {"error": message, "problems": problem_documents(refusal.problems)}
        return Outcome(document, "", Exit.BAD_INPUT)
    document = {"folder": str(output), "target": target, **asdict(report.changes)}
    document["problems"] = problem_documents(report.warnings)
    return Outcome(document, "\n".join([*problem_lines(report.warnings), f"{report.summary}."]))
