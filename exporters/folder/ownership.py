"""Tells the files that an export may replace from those that hold somebody's work."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from engine_runtime.errors import InputError
from engine_runtime.files import Listing, digest_of, file_digest, first_bytes, in_the_way
from engine_runtime.level.urls import urls_in, with_urls
from engine_runtime.records.text import format_json, parse_json
from engine_runtime.storage import FILE_NAME, level_from_json, level_text
from exporters.bundle import MARK, Bundle
from exporters.gltf.level import LEVEL_FILE, TERRAIN_FILE
from exporters.gltf.surfaces import GENERATOR

_GLBS = (LEVEL_FILE, TERRAIN_FILE)
_TEXTS = (".json", ".ts", ".tscn", ".tres", ".gd", ".gdshader", ".gdshaderinc")
_HASHED_NAME = re.compile(rb"-[0-9a-f]{12}\.")
_BARE_SHAPE = re.compile(
    rb'\[gd_resource type="ConcavePolygonShape3D".*\s+\[resource]\s+'
    rb"data = PackedVector3Array\([^)]*+\)\s+backface_collision = true\s*"
)
_MOST_NAMED = 5


def refuse_others_work(folder: Path, bundle: Bundle, paths: Sequence[str], ours: Listing) -> None:
    """`paths` are about to be written, and `ours` is what the folder's manifest lists."""
    if found := dict(_others_work(folder, bundle, paths, ours)):
        first, *others = sorted(found, key=lambda it: not it.endswith(".tscn"))
        reason = found[first]
        if others:
            more = f" and {len(others) - _MOST_NAMED:,} more" * (len(others) > _MOST_NAMED)
            reason += f". Also in the way: {', '.join(others[:_MOST_NAMED])}{more}"
        error = in_the_way(folder / first, "export", reason)
        advice = ". Keep your changes in a scene that instances it" * first.endswith(".tscn")
        raise InputError(error.place, error.cause, error.cure + advice)


def is_only_saved_again(file: Path) -> bool:
    """Godot's editor saves a shape that it has reloaded. Its triangles cannot be edited there."""
    return file.suffix == ".tres" and bool(_BARE_SHAPE.fullmatch(_content(file)))


def _others_work(
    folder: Path, bundle: Bundle, paths: Sequence[str], ours: Listing
) -> Iterator[tuple[str, str]]:
    """Each with how that is known."""
    listed = {path for path, _ in ours}
    for path in paths:
        if not os.path.lexists(folder / path) or (path, file_digest(folder / path)) in ours:
            continue
        old, cause = _content(folder / path), "Fieldwalk did not write it"
        new = bytes(bundle.assets.get(path) or bundle.entries.get(path) or b"")
        if not (folder / path).is_file():
            may_replace = False
        elif path in listed or path in bundle.assets:
            cause = "it was changed after Fieldwalk wrote it"
            may_replace = (
                any((path, digest_of(form)) in ours for form in (old, _with_our_newlines(old)))
                or _is_damaged(old, new, is_text=path.endswith(_TEXTS))
                or (path in bundle.assets and old[:2] != new[:2])  # Not even of its kind.
                or is_only_saved_again(folder / path)
                or (path == FILE_NAME and _is_same_level(old, new))
            )
        else:
            may_replace = not old or (not ours and _looks_exported(folder, path))
        if not may_replace:
            yield path, cause


def _is_damaged(old: bytes, new: bytes, *, is_text: bool) -> bool:
    """A program that saves an edit gives a whole file of its kind, hardly of the very same size."""
    if is_text:
        return new.startswith(_with_our_newlines(old.rstrip(b"\0")))
    is_cut = old.startswith(b"glTF") and int.from_bytes(old[8:12], "little") != len(old)
    return is_cut or len(old) == len(new) or new.startswith(old.rstrip(b"\0"))


def _is_same_level(old: bytes, new: bytes) -> bool:
    """As when an edited level folder is exported in place, which only renames its assets."""

    def without_urls(content: bytes) -> str:
        level = level_from_json(parse_json(content))
        return level_text(with_urls(level, dict.fromkeys(urls_in(level), "file")))

    with suppress(InputError):
        return without_urls(old) == without_urls(new)
    return False


def _looks_exported(folder: Path, path: str) -> bool:
    """For a level folder that was copied without its hidden manifest."""
    if path in _GLBS:
        return _is_generated(folder / path)
    if not any(_is_generated(folder / name) for name in _GLBS):
        return False
    old = _with_our_newlines(_content(folder / path))
    if path.endswith(".json"):  # Nobody else lays JSON out quite as we do.
        with suppress(InputError):
            return format_json(parse_json(old)).encode(errors="backslashreplace") == old
        return False
    if not path.endswith(_TEXTS):
        return "/" in path  # A mesh, a texture or a sound, which has no looks to go by.
    # Release 1's scenes bear no mark.
    return MARK.encode() in old[:200] or bool(path.endswith(".tscn") and _HASHED_NAME.search(old))


def _is_generated(glb: Path) -> bool:
    start = first_bytes(glb, 2**27) if glb.is_file() else b""
    return bool(re.search(rf'"generator": ?"{GENERATOR}"'.encode(), start))


def _with_our_newlines(content: bytes) -> bytes:
    """Git changes them when it checks text out on Windows."""
    return content.replace(b"\r\n", b"\n")


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""
