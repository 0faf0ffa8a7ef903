"""The files of one export, until they are written."""

import re
import unicodedata
from contextlib import suppress
from pathlib import Path, PurePosixPath

from engine_runtime.errors import InputError
from engine_runtime.files import first_bytes
from engine_runtime.spool import Content, Spool

MARK = "Written by Fieldwalk, and replaced by each export."  # Near the top of scripts and scenes.
_HASH_DIGITS = 12
_HASH_SUFFIX = re.compile(rf"-[0-9a-f]{{{_HASH_DIGITS}}}$")


class Bundle:
    """Paths are relative to the level folder, with forward slashes. It serves as `Assets` too."""

    def __init__(self, spool: Spool | None = None, folder: Path | None = None) -> None:
        self._spool, self.folder = spool or Spool(), folder
        self.assets: dict[str, Content] = {}  # Named by their content, so never replaced.
        self.entries: dict[str, Content] = {}  # With fixed names, replaced in this order.
        self.starters: dict[str, Content] = {}
        self.amended: dict[str, Content] = {}  # Starters that the folder has, put right.
        self.digests: dict[str, str] = {}
        self._by_content: dict[tuple[str, str, str], str] = {}

    def add_asset(self, folder: str, name: str, data: bytes | Content) -> str:
        """Gives `<folder>/<stem>-<hash><suffix>`. Any `name` is safe; equal bytes share a file."""
        digest = (content := self._spool.put(data)).digest
        stem, suffix = safe_name(name)
        path = f"{folder}/{stem}-{digest[:_HASH_DIGITS]}{suffix}"
        path = self._by_content.setdefault((folder, digest, suffix), path)
        self.assets[path], self.digests[path] = content, digest
        return path

    def add_entry(self, path: str, content: bytes | str | Content) -> None:
        """A file with a fixed name. It may refer to assets, and to earlier entries by name."""
        self.entries[path] = self._spool.put(_encoded(content))
        self.digests[path] = self.entries[path].digest

    def add_starter(self, path: str, content: bytes | str) -> None:
        """A file that the user or their engine will edit. It is written only where missing."""
        self.starters[path] = self._spool.put(_encoded(content))
        self.digests[path] = self.starters[path].digest

    def amend(self, path: str, content: bytes) -> None:
        """Replaces a starter. The content must keep the edits that `in_folder` has shown."""
        self.amended[path] = Content(content)

    def in_folder(self, path: str, most: int = -1) -> bytes:
        """The start of the file that is there now, if there is one."""
        with suppress(OSError):
            if self.folder:
                return first_bytes(self.folder / path, most)
        return b""

    def exists(self, url: str) -> bool:
        return url in self.assets

    def read(self, url: str) -> bytes:
        if url not in self.assets:
            raise InputError(url, "The export holds no such file", "Export again")
        return bytes(self.assets[url])


def _encoded(content: bytes | str | Content) -> bytes | Content:
    """Half of a surrogate pair, which JSON can spell and UTF-8 cannot, is spelt that way again."""
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def safe_name(name: str) -> tuple[str, str]:
    """Lower-case ASCII with one dot, so that a hash after the stem defuses `CON` and `NUL`."""
    file = PurePosixPath(name.replace("\\", "/").lower())
    suffix = file.suffix if re.fullmatch(r"\.[a-z0-9]{1,8}", file.suffix) else ""
    stem = _HASH_SUFFIX.sub("", file.name.removesuffix(suffix))
    plain = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode().lower()
    return re.sub("[^a-z0-9]+", "-", plain).strip("-")[:48].rstrip("-") or "file", suffix
