"""Assets that are missing, empty or damaged."""

from collections.abc import Container, Iterator

from engine_runtime.audio.formats import SUFFIXES, read_header
from engine_runtime.checks.whole_level import error_at
from engine_runtime.collision import mesh_file
from engine_runtime.errors import InputError, Problem
from engine_runtime.instances.tile_file import read_tile
from engine_runtime.layers.pictures import read_picture
from engine_runtime.level import FolderAssets
from engine_runtime.level.instance_sets import InstanceSet
from engine_runtime.level.urls import urls_in
from engine_runtime.png import IMAGE_SIDE
from exporters.assets import folder_for
from exporters.export_input import ExportInput
from exporters.image_size import image_size


def file_problems(given: ExportInput, unmade: Container[str]) -> Iterator[Problem]:
    for url, keys in urls_in(given.level).items():
        if url in unmade and given.assets.exists(url):
            continue
        try:
            if folder_for(url, keys) == "models":
                given.model(url)
            elif keys[0] == "instanceSets":
                _check_tile(given, given.level.instance_sets[int(keys[1])], int(keys[3]))
            elif keys[0] == "relief" and not isinstance(given.assets, FolderAssets):
                continue  # It is slow to make, and is made from numbers that were checked.
            elif keys[0] in ("groundLayers", "roadLooks"):
                read_picture(given.assets, url)
            else:
                _check_content(url, given.assets.read(url))
        except InputError as error:
            cause = f"{error.place or url}: {error.cause}"
            yield error_at(given.level, keys, cause, error.cure)
        except OSError as error:
            cause = f"{error.filename or url}: It cannot be read ({error.strerror})"
            yield error_at(given.level, keys, cause, "Check its permissions")


def _check_tile(given: ExportInput, owner: InstanceSet, number: int) -> None:
    """One that has no count yet is a scatter's, and is right by construction."""
    tile = owner.tiles[number]
    if tile.count is not None or isinstance(given.assets, FolderAssets):
        x, _, z = read_tile(tile, len(owner.species), given.assets.read(tile.url)).positions.T
        left, back, right, front = tile.box
        if len(x) and max(left - x.min(), back - z.min(), x.max() - right, z.max() - front) > 1:
            raise InputError(tile.url, "Some of its instances lie outside its box", "Widen the box")


def _check_content(url: str, content: bytes) -> None:
    if not content:
        raise InputError(url, "The file is empty", "Save or copy it again")
    if url.lower().endswith(SUFFIXES):
        read_header(content)
    elif (side := max(image_size(content))) > IMAGE_SIDE:
        cause = f"The picture is {side:,} pixels across; the limit is {IMAGE_SIDE:,}"
        raise InputError(url, cause, "Scale it down")
    elif url.lower().endswith(mesh_file.SUFFIX):
        mesh_file.read_mesh(url, content)
