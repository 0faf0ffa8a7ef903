"""`fieldwalk import`: make an editable Blender file from level data."""

from pathlib import Path

import click

from fieldwalk.console import Outcome, progress_bar, reports_outcome
from fieldwalk.problems import problem_documents, problem_lines
from fieldwalk.tasks.exchange import import_source


@click.command("import")
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE.blend",
    help="The Blender file to write.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@reports_outcome
def command(*, source: Path, output: Path, force: bool) -> Outcome:
    """Make an editable Blender file from SOURCE.

    SOURCE is a level folder, its level.json, or a jgengine environment or editor.scene.json.
    """
    with progress_bar() as progress:
        progress(f"Importing {source}", 0)
        problems = import_source(source, output, replace=force)
    document = {"file": str(output), "problems": problem_documents(problems)}
    return Outcome(document, "\n".join([*problem_lines(problems), f"Saved {output}."]))
