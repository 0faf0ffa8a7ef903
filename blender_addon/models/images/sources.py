"""The pictures behind an Image Texture node: its one file, its UDIM tiles, or the frame shown."""

import functools
import hashlib
import re
import tempfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import bpy

from engine_runtime import cures
from engine_runtime.files import digest_of

from .damage import image_damage

WHOLE = 0  # In place of a tile's number, for an image that has no tiles.

_packed: dict[tuple[int, int], "Examined"] = {}  # By length and checksum, which are quicker.


class Examined(NamedTuple):
    digest: str
    fault: tuple[str, str] | None = None  # What the file is, and the cure.


@dataclass(frozen=True)
class ImageSource:
    path: Path
    held: bytes | None = None  # What Blender holds in place of the file.
    movie_frame: int | None = None

    def content(self) -> bytes:
        return self.path.read_bytes() if self.held is None else self.held

    def examined(self) -> Examined:
        if self.held is not None:
            key = len(self.held), zlib.crc32(self.held)
            if key not in _packed:
                digest = digest_of(self.held)
                _packed[key] = Examined(digest, image_damage(self.held))
            return _packed[key]
        try:
            if self.path.is_file():
                status = self.path.stat()
                version = status.st_mtime_ns, status.st_ctime_ns, status.st_size
                return _examine_file(self.path, version, self.movie_frame is not None)
        except OSError as error:
            return Examined("", (f"unreadable ({error.strerror})", "Give yourself access to it"))
        return Examined("", ("missing", cures.FIND_FILES))


def image_path(image: bpy.types.Image) -> Path:
    """A relative path starts at the file that holds the image, which may be a library."""
    return Path(bpy.path.abspath(image.filepath_raw, library=image.library))


def pictures(node: bpy.types.Node, frame: int) -> dict[int, ImageSource]:
    """By tile, at a frame of the scene. Empty if only Blender's own pixels hold the image."""
    image = node.image
    path = image_path(image)
    if image.source == "TILED":
        return _tiles(image)
    if image.is_dirty or image.source in ("GENERATED", "VIEWER"):
        return {}
    if image.source == "MOVIE":
        return {WHOLE: ImageSource(path, movie_frame=_shown_frame(node.image_user, frame))}
    if image.source == "SEQUENCE":
        number = max(0, _shown_frame(node.image_user, frame))
        stem = re.sub(r"\d+(?=\D*$)", lambda digits: f"{number:0{len(digits[0])}}", path.stem)
        return {WHOLE: ImageSource(path.parent / (stem + path.suffix))}
    return {WHOLE: ImageSource(path, image.packed_file.data if image.packed_file else None)}


def _shown_frame(user: bpy.types.ImageUser, frame: int) -> int:
    if not (length := user.frame_duration):
        return 0
    step = frame - user.frame_start + 1
    step = (step - 1) % length + 1 if user.use_cyclic else min(max(step, 0), length)
    return step + user.frame_offset


def _tiles(image: bpy.types.Image) -> dict[int, ImageSource]:
    held = {file.tile_number: file.packed_file.data for file in image.packed_files}
    if image.is_dirty or any(tile.is_generated_tile for tile in image.tiles):
        # Saving a copy is the only way to the pixels of any tile but the first.
        with tempfile.TemporaryDirectory(prefix="fieldwalk-") as folder:
            with suppress(RuntimeError):  # A tile has neither pixels nor a file.
                image.save(filepath=str(Path(folder) / "<UDIM>.png"), save_copy=True)
            held |= {int(path.stem): path.read_bytes() for path in Path(folder).iterdir()}
    found = {}
    for tile in image.tiles:
        v, u = divmod(tile.number - 1001, 10)
        path = str(image_path(image)).replace("<UDIM>", str(tile.number))
        path = path.replace("<UVTILE>", f"u{u + 1}_v{v + 1}")
        found[tile.number] = ImageSource(Path(path), held.get(tile.number))
    return found


@functools.lru_cache(maxsize=4096)
def _examine_file(path: Path, _version: tuple[int, ...], is_movie: bool) -> Examined:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if not is_movie:
        return Examined(digest, image_damage(path.read_bytes()))
    movie = bpy.data.images.load(str(path))
    movie.source = "MOVIE"
    plays = bool(movie.size[0])
    bpy.data.images.remove(movie)
    fault = "cut off or of an unknown format", "Copy the file again, or run git lfs pull"
    return Examined(digest, None if plays else fault)
