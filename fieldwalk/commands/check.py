"""`fieldwalk check`: list a level's problems."""

from pathlib import Path

import click

from exporters.checks import tally
from exporters.registry import TARGETS
from fieldwalk.console import Exit, Outcome, progress_bar, reports_outcome
from fieldwalk.problems import problem_documents, problem_lines
from fieldwalk.tasks.exchange import check_source


@click.command("check")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--target", type=click.Choice(list(TARGETS)), default="gltf", show_default=True)
@click.option("--strict", is_flag=True, help="Fail on warnings too, such as an exceeded budget.")
@reports_outcome
def command(*, source: Path, target: str, strict: bool) -> Outcome:
    """List what is wrong with SOURCE: the object, the cause and the cure. Exit 1 on an error.

    SOURCE is a .blend, a level folder, its level.json, or a jgengine environment or scene.
    """
    with progress_bar() as progress:
        problems = check_source(source, target, progress=progress)
    passed = not any(strict or problem.severity == "error" for problem in problems)
    return Outcome(
        {"target": target, "passed": passed, "problems": problem_documents(problems)},
        "\n".join([*problem_lines(problems), f"{source}: {tally(problems)} for {target}."]),
        Exit.SUCCESS if passed else Exit.FAILED_CHECK,
    )
