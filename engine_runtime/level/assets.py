"""Where the bytes behind a level's urls come from."""

import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Protocol

from engine_runtime.errors import InputError

MAX_BYTES = 2**31

# A colon, control characters and halves of characters. Spaces and joiners of any script are fine.
_FORBIDDEN = re.compile(r"[:\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Assets(Protocol):
    def exists(self, url: str) -> bool: ...

    def read(self, url: str) -> bytes:
        """The file's bytes, or InputError. May be slow: a scene bakes a model when asked."""
        ...


class FolderAssets:
    """The files beside a level.json. A url can neither leave the folder nor reach a network."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, url: str) -> Path:
        parts = PurePosixPath(url.replace("\\", "/")).parts
        if PureWindowsPath(url).anchor or ".." in parts or _FORBIDDEN.search(url):
            cure = "Copy the file into the folder and name it by a relative path"
            raise InputError(url, f"This is not a file inside {self.folder}", cure)
        return self.folder.joinpath(*parts)

    def exists(self, url: str) -> bool:
        try:
            return self.path(url).is_file()
        except (InputError, OSError):
            return False

    def read(self, url: str) -> bytes:
        path = self.path(url)
        if not self.exists(url):
            raise InputError(str(path), "The file is missing", "Put it back, or export again")
        if (size := path.stat().st_size) > MAX_BYTES:
            cause = f"The file has {size / 2**20:,.0f} MB; the limit is {MAX_BYTES // 2**20:,}"
            raise InputError(str(path), cause, "Use a smaller one, or export again")
        return path.read_bytes()


class LazyAssets:
    """Files that are made only when asked for, as a Blender scene's are."""

    def __init__(self) -> None:
        self._makers: dict[str, Callable[[], bytes]] = {}

    def add(self, url: str, make: Callable[[], bytes]) -> None:
        self._makers[url] = make

    def exists(self, url: str) -> bool:
        return url in self._makers

    def read(self, url: str) -> bytes:
        if url not in self._makers:
            raise InputError(url, "The level holds no such file", "Choose the file again")
        return self._makers[url]()
