"""Bytes that wait in a temporary file, so that an export need not hold them all in memory."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from .files import digest_of, unwritable

_SMALL = 16_384  # Less stays in memory.


class Content:
    """Pieces that follow one another. It can be read as bytes, or piece by piece."""

    def __init__(self, *pieces: Any) -> None:
        """Each is bytes, a Content, or a span of a spool."""
        self._pieces = pieces

    @classmethod
    def of(cls, data: Any) -> "Content":
        return data if isinstance(data, Content) else cls(data)

    def __len__(self) -> int:
        return sum(map(len, self._pieces))

    def __iter__(self) -> Iterator[bytes]:
        for piece in self._pieces:
            yield from piece if isinstance(piece, Content) else [bytes(piece)]

    def __bytes__(self) -> bytes:
        return b"".join(self)

    def __buffer__(self, _flags: int) -> memoryview:
        return memoryview(bytes(self))

    @cached_property
    def digest(self) -> str:
        state = hashlib.sha256()
        for piece in self:
            state.update(piece)
        return state.hexdigest()


class _Span:
    def __init__(self, file: IO[bytes] | Path, start: int, size: int) -> None:
        self._file, self._start, self._size = file, start, size

    def __len__(self) -> int:
        return self._size

    def __bytes__(self) -> bytes:
        if isinstance(self._file, Path):
            with self._file.open("rb") as file:
                return bytes(_Span(file, self._start, self._size))
        self._file.seek(self._start)
        return self._file.read(self._size)

    def __reduce__(self) -> tuple[type, tuple[Path, int, int]]:
        path = self._file if isinstance(self._file, Path) else Path(self._file.name)
        return _Span, (path, self._start, self._size)


class Spool:
    """Its file goes when nothing uses it. Equal bytes are held once."""

    def __init__(self, *, is_shared: bool = False) -> None:
        """Another process can read what a shared one holds, for as long as this one keeps that."""
        self._is_shared, self.size = is_shared, 0
        self._held: dict[str, Content] = {}

    def put(self, data: Any) -> Content:
        if isinstance(data, Content) or len(data) < _SMALL:
            return data if isinstance(data, Content) else Content(bytes(data))
        if (digest := digest_of(data)) not in self._held:
            try:
                self._file.seek(self.size)
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise unwritable(Path(tempfile.tempdir or "."), "A temporary file", error) from None
            content = self._held[digest] = Content(_Span(self._file, self.size, len(data)))
            content.digest, self.size = digest, self.size + len(data)
        return self._held[digest]

    @cached_property
    def _file(self) -> IO[bytes]:
        return _Scratch(self._is_shared)  # type: ignore[return-value]


class _Scratch:
    """A temporary file that closes quietly when it is dropped."""

    def __init__(self, is_named: bool) -> None:
        self._file = (
            tempfile.NamedTemporaryFile(prefix="fieldwalk-", delete_on_close=False)  # noqa: SIM115
            if is_named
            else tempfile.TemporaryFile(prefix="fieldwalk-")  # noqa: SIM115
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_file"), name)

    def __del__(self) -> None:
        if file := vars(self).get("_file"):
            with suppress(OSError):
                file.__exit__(None, None, None)
