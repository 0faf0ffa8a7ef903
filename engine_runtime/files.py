"""Writing a file so that it is whole at every moment."""

import os
from pathlib import Path

from .errors import InputError


def replace_file(path: Path, content: bytes) -> None:
    """Makes the folder if need be. On failure the old file stays as it was."""
    staged = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            staged.write_bytes(content)
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)
    except OSError as error:
        cause = f"The file cannot be written ({error.strerror or error})"
        raise InputError(str(path), cause, "Choose a place that you may write to") from None
