"""The tasks that check and export. Their process keeps what one has built for the next."""

from collections.abc import Callable, Container
from pathlib import Path
from typing import Any, NoReturn

from bake import Codecs
from engine_runtime.audio.clips import DecodedSound
from engine_runtime.audio.formats import Header
from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.progress import Progress, no_progress
from exporters.build_cache import BuildCache
from exporters.checks import check_level
from exporters.export import ExportReport, export_level
from exporters.options import GltfOptions, Tools
from exporters.registry import TARGETS

build_cache = BuildCache()


def check(
    loaded: LoadedLevel,
    target: str,
    library: str,
    unmade: Container[str],
    *,
    progress: Progress = no_progress,
) -> tuple[Problem, ...]:
    progress("Checking", 0)
    return check_level(
        loaded, TARGETS[target], tools=Tools(Codecs(), library, build_cache), unmade=unmade
    )


def export(
    loaded: LoadedLevel,
    target: str,
    library: str,
    folder: Path,
    options: GltfOptions,
    *,
    progress: Progress = no_progress,
    before_writing: Callable[[], None] = lambda: None,
    decode_sound: Callable[..., DecodedSound | InputError] | None = None,
    as_radiance: Callable[[bytes], bytes | None] | None = None,
    **codecs: Any,
) -> ExportReport:
    def decode(data: bytes, header: Header) -> DecodedSound:
        assert decode_sound
        answer = decode_sound(data, header)
        return raise_error(answer) if isinstance(answer, InputError) else answer

    return export_level(
        loaded,
        folder,
        TARGETS[target],
        options=options,
        tools=Tools(
            Codecs(**codecs), library, build_cache, decode if decode_sound else None, as_radiance
        ),
        progress=progress,
        before_writing=before_writing,
    )


def raise_error(error: InputError) -> NoReturn:
    """Stands in a detached level for a file that could not be read."""
    raise error
