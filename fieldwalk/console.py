"""What all commands share: `--json`, exit codes, and progress on standard error."""

import ctypes
import functools
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import click

from engine_runtime.errors import InputError, out_of_memory


class Exit(IntEnum):
    SUCCESS = 0
    FAILED_CHECK = 1
    BAD_INPUT = 2


@dataclass(frozen=True)
class Outcome:
    """A command's result, for programs (`document`) and for people (`text`)."""

    document: dict[str, Any]
    text: str
    exit: Exit = Exit.SUCCESS


def reports_outcome(run: Callable[..., Outcome]) -> Callable[..., None]:
    """Give a command `--json`, print its outcome, and turn bad input into exit 2."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
    @functools.wraps(run)
    def command(*, as_json: bool, **arguments: Any) -> None:
        try:
            with _stdout_to_stderr():
                outcome = run(**arguments)
        except (InputError, OSError, MemoryError) as error:
            message = _explain(error)
            click.echo(f"Error: {message}", err=True)
            outcome = Outcome({"error": message}, "", Exit.BAD_INPUT)
        if as_json:
            click.echo(json.dumps(outcome.document, indent=2))
        elif outcome.text:
            encoding = sys.stdout.encoding or "utf-8"  # A Windows pipe cannot take every name.
            click.echo(outcome.text.encode(encoding, "backslashreplace").decode(encoding))
        sys.exit(int(outcome.exit))

    return command


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield `report(label, fraction)`: a bar on a terminal, one line per label elsewhere."""
    if not sys.stderr.isatty():
        announce = functools.cache(lambda label: click.echo(label, err=True))
        yield lambda label, _fraction: announce(label)
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield lambda label, done: bar.update(task, description=escape(label), completed=done)


def _explain(error: InputError | OSError | MemoryError) -> str:
    if isinstance(error, MemoryError):
        return str(out_of_memory())
    if isinstance(error, InputError):
        return str(error)
    cure = "Check that the path exists, may be written to and has room."
    return str(InputError(str(error.filename or ""), error.strerror or str(error), cure))


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Blender prints from C, so the descriptor itself is moved to keep standard output clean."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
