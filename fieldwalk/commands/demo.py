"""`fieldwalk demo`: build a small valley, export it and walk through it."""

from pathlib import Path

import click

from fieldwalk.console import Exit, Outcome, progress_bar, reports_outcome
from fieldwalk.problems import problem_documents, problem_lines
from fieldwalk.tasks.demo import run_demo


@click.command("demo")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="out/demo",
    show_default=True,
    metavar="DIR",
    help="Where it goes. An earlier demo there is replaced.",
)
@click.option("--no-render", is_flag=True, help="Leave out the EEVEE stills, which take longest.")
@reports_outcome
def command(*, output: Path, no_render: bool) -> Outcome:
    """Build a small valley, bake and export it, and play a walk through it."""
    with progress_bar() as progress:
        demo = run_demo(output, render=not no_render, progress=progress)
    run, stills = demo.played.run, demo.played.stills
    problems = [*demo.exported.warnings, *demo.played.problems]
    files = {
        "blend": (demo.blend, "open it in Blender with Fieldwalk installed, and press P"),
        "level": (demo.exported.folder, "the export; level.glb opens in any glTF viewer"),
        "script": (
            output / "walk.json",
            f"a walk of {run.seconds:.0f} s, with digest {run.digest}",
        ),
        "audio": (output / "walk.wav", "what the walker heard"),
    }
    lines = [*problem_lines(problems), *(f"{path}: {what}" for path, what in files.values())]
    if stills:
        lines.append(f"{stills[0].parent}: {len(stills)} stills of the walk")
    lines += [f"FAIL  {row.label}: {row.values}" for row in run.failures]
    document = {key: str(path) for key, (path, _) in files.items()} | {
        "frames": list(map(str, stills)),
        "digest": run.digest,
        "passed": run.passed,
        "problems": problem_documents(problems),
    }
    return Outcome(document, "\n".join(lines), Exit.SUCCESS if run.passed else Exit.FAILED_CHECK)
