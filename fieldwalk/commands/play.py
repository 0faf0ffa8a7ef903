"""`fieldwalk play`: run a play script."""

import json
import math
import re
from pathlib import Path
from typing import Any

import click

from engine_runtime.lod.quality_tiers import DEFAULT_QUALITY, TIERS
from engine_runtime.play.scripts.heaviest_places import HeavyPlace
from engine_runtime.play.timeline import Row
from exporters.registry import TARGETS
from fieldwalk.console import Exit, Outcome, progress_bar, reports_outcome
from fieldwalk.tasks.play import DEFAULT_SIZE, DEFAULT_STILLS, Played, play

_PATH = click.Path(path_type=Path)
_PLACES = 3
_SIDES = range(16, 8193)


def _size(_context: click.Context, _option: click.Option, text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,5})[xX×]([0-9]{1,5})", text)
    if not found or not all(int(side) in _SIDES for side in found.groups()):
        sides = f"each from {_SIDES[0]} to {_SIDES[-1]}"
        raise click.BadParameter(f"{text!r} is not a width and a height such as 1280x720, {sides}.")
    return int(found[1]), int(found[2])


def _seconds(_context: click.Context, _option: click.Option, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter(f"{value} is not a number of seconds above 0.")
    return value


@click.command("play")
@click.argument("source", type=_PATH)
@click.option("--script", required=True, type=_PATH, metavar="FILE", help="The play script.")
@click.option(
    "--target",
    type=click.Choice(list(TARGETS)),
    help="Play as this target would. By default a .blend's own, and a folder as it was exported.",
)
@click.option("--audio", type=_PATH, metavar="WAV", help="Write what the player hears here.")
@click.option("--frames", type=_PATH, metavar="DIR", help="Render EEVEE stills into this folder.")
@click.option(
    "--frame-interval",
    type=float,
    callback=_seconds,
    metavar="SECONDS",
    help=f"The time between stills. By default there are {DEFAULT_STILLS}, from start to end.",
)
@click.option(
    "--frame-size",
    default="x".join(map(str, DEFAULT_SIZE)),
    show_default=True,
    callback=_size,
    metavar="WxH",
    help="The stills' size in pixels.",
)
@click.option(
    "--quality",
    type=click.Choice(list(TIERS)),
    default=DEFAULT_QUALITY,
    show_default=True,
    help="The tier for stills and triangle counts.",
)
@click.option(
    "--heaviest",
    type=click.IntRange(1),
    metavar="COUNT",
    help="List this many places where the most triangles are drawn.",
)
@click.option(
    "--budget",
    type=click.IntRange(1),
    metavar="TRIANGLES",
    help="List the heaviest places, and fail if one is over this.",
)
@click.option("--load", type=_PATH, metavar="FILE", help="Start from this save.")
@click.option("--save", type=_PATH, metavar="FILE", help="Save the game at the script's end.")
@reports_outcome
def command(
    *, source: Path, script: Path, heaviest: int | None, budget: int | None, **options: Any
) -> Outcome:
    """Play a script on SOURCE with no window, and print its checks and digest."""
    places = heaviest or (_PLACES if budget else 0)
    with progress_bar() as progress:
        played = play(source, script, heaviest=places, progress=progress, **options)
    for problem in played.problems:
        click.echo(f"{problem.severity.title()}: {problem}", err=True)
    over = bool(budget and played.heaviest[0].drawn.triangles > budget)
    passed = played.run.passed and not over
    document = {"passed": passed} | _document(played)
    if budget:
        document["budget"] = {"triangles": budget, "passed": not over}
    text = "\n".join(_lines(played, budget))
    return Outcome(document, text, Exit.SUCCESS if passed else Exit.FAILED_CHECK)


def _document(played: Played) -> dict[str, Any]:
    run = played.run
    document = {
        "digest": run.digest,
        "walker": played.walker,
        "ticks": run.ticks,
        "seconds": run.seconds,
        "checks": [{"id": row.label, "tick": row.tick} | (row.values or {}) for row in run.checks],
        "timeline": [row.to_json() for row in run.timeline],
        "snapshot": run.snapshot,
        "problems": list(map(str, played.problems)),
        "frames": list(map(str, played.stills)),
        "heaviest": list(map(_place_document, played.heaviest)),
    }
    if played.script.recorded:
        document["matchesRecording"] = _matches_recording(played)
    return document


def _matches_recording(played: Played) -> bool:
    recorded, run = played.script.recorded, played.run
    return recorded is not None and (recorded.digest, recorded.end) == (run.digest, run.snapshot)


def _place_document(place: HeavyPlace) -> dict[str, Any]:
    return {
        "tick": place.tick,
        "position": [round(value, 3) for value in place.position],
        "triangles": place.drawn.triangles,
        "models": [
            {"label": line.label, "instances": line.instances, "triangles": line.triangles}
            for line in place.drawn.lines
        ],
    }


def _lines(played: Played, budget: int | None) -> list[str]:
    run = played.run
    lines = list(map(_check_line, run.checks))
    for place in played.heaviest:
        lines += _place_lines(place, budget)
    if played.is_fitted:
        lines.append("Played with jgengine's box walker, on boxes fitted to the meshes.")
    if played.stills:
        lines.append(f"Wrote {len(played.stills)} stills to {played.stills[0].parent}")
    if played.script.recorded:
        verdict = "equal" if _matches_recording(played) else "do not both equal"
        lines.append(f"The digest and the final snapshot {verdict} the recording's.")
    passed = f"{len(run.checks) - len(run.failures)} of {len(run.checks)} checks passed"
    return [*lines, f"{passed} in {run.ticks} ticks ({run.seconds:g} s). Digest {run.digest}"]


def _check_line(row: Row) -> str:
    values = row.values or {}
    value, initial = (json.dumps(values[key], ensure_ascii=False) for key in ("value", "initial"))
    verdict = "pass" if values["pass"] else "FAIL"
    label = row.label if row.label.isprintable() else json.dumps(row.label)
    return f"{verdict}  tick {row.tick:<6} {label}: {value} (at first {initial})"


def _place_lines(place: HeavyPlace, budget: int | None) -> list[str]:
    total, where = place.drawn.triangles, ", ".join(f"{value:.1f}" for value in place.position)
    verdict = "load" if budget is None else "OVER" if total > budget else "pass"
    share = f", {total / budget:.0%} of the budget" if budget else ""
    return [
        f"{verdict}  tick {place.tick:<6} {total:,} triangles from ({where}){share}",
        *(
            f"{line.triangles:>18,}  {line.label} × {line.instances:,}"
            for line in place.drawn.lines
        ),
    ]
