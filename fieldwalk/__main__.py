"""Starts the `fieldwalk` program, with Ctrl+C in hand before anything slow is imported."""

import os
from contextlib import suppress

from .interrupts import Interruptible, uninterrupted


def main() -> None:
    with Interruptible() as run:
        _gather_temporary_files(run)
        from . import cli

        cli.main(prog_name="fieldwalk")


def _gather_temporary_files(run: Interruptible) -> None:
    """Blender's too, in one folder that goes even when the process ends abruptly."""
    import shutil
    import tempfile

    with suppress(OSError), uninterrupted():  # Most commands can do without.
        folder = tempfile.tempdir = tempfile.mkdtemp(prefix="fieldwalk-")
        run.last_acts.append(lambda: shutil.rmtree(folder, ignore_errors=True))
        os.environ.update(TMPDIR=folder, TEMP=folder)


if __name__ == "__main__":
    main()
