"""Reads a model from among files that go by urls."""

import posixpath
from pathlib import Path
from typing import Protocol, runtime_checkable

from bake.codecs import Codecs
from engine_runtime.errors import InputError

from .document import Document
from .read import read_bytes


class UrlFiles(Protocol):
    def read(self, url: str) -> bytes: ...


@runtime_checkable
class UrlFolder(Protocol):
    folder: Path

    def path(self, url: str) -> Path:
        """Raises InputError for a url that leads out of the folder."""
        ...


def read_model(
    files: UrlFiles, url: str, *, codecs: Codecs | None = None, library: str = ""
) -> Document:
    """A model in a folder may refer to other files of that folder; any other stands alone."""
    content = files.read(url)
    folder = files if isinstance(files, UrlFolder) else None
    file = folder.path(url) if folder else None
    try:
        model = read_bytes(content, folder=file and file.parent, codecs=codecs, library=library)
        if folder and file:
            beside = file.parent.relative_to(folder.folder).as_posix()
            for resource in model.resources:
                folder.path(posixpath.normpath(f"{beside}/{resource}"))
    except InputError as error:
        raise error.within(file or url) from None
    return model
