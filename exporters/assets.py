"""Gives each of a level's assets its place and its content-hashed name in the level folder."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from engine_runtime.collision.mesh_file import SUFFIX
from engine_runtime.instances import tile_file
from engine_runtime.level import Level
from engine_runtime.level.height_file import HEIGHTS, at_url, belongs_in_a_file, height_bytes
from engine_runtime.level.instance_sets import InstanceSet
from engine_runtime.level.urls import urls_in, with_urls
from engine_runtime.progress import Progress, no_progress
from engine_runtime.records.walk import Keys
from engine_runtime.spool import Content

from .bundle import Bundle
from .export_input import ExportInput
from .ground_weights import GROUND_FOLDER, add_weights, with_weights
from .models import blaming, pack_model
from .texture_limit import limited_png

_FOLDERS = {
    "models": (".glb", ".gltf"),
    "collision": (SUFFIX,),
    "sounds": (".wav", ".ogg", ".oga", ".opus", ".mp3", ".flac", ".m4a", ".aac"),
    "textures": (".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".hdr", ".exr"),
}
_FOLDER_OF_PART: dict[str | int, str] = {"models": "models", "audio": "sounds"}
_FOLDER_OF_PART |= dict.fromkeys(("groundLayers", "roadLooks", "relief"), GROUND_FOLDER)
_FOLDER_OF_PART["instanceSets"] = tile_file.FOLDER


def folder_for(url: str, keys: Keys) -> str:
    suffix = PurePosixPath(url).suffix.lower()
    by_suffix = (folder for folder, suffixes in _FOLDERS.items() if suffix in suffixes)
    by_part = None if suffix == SUFFIX else _FOLDER_OF_PART.get(keys[0])
    return by_part or next(by_suffix, "files")


def gather_assets(
    source: ExportInput,
    bundle: Bundle,
    progress: Progress = no_progress,
    *,
    compress: bool = False,
    playable: Callable[[ExportInput, str], tuple[str, bytes]] | None = None,
) -> ExportInput:
    """Fill the bundle, and give the level as it stands in the folder."""
    urls, renamed, documents = urls_in(with_weights(source.level)), {}, {}
    for done, (url, keys) in enumerate(urls.items()):
        progress("Packing models and sounds", done / len(urls))
        folder, read = folder_for(url, keys), partial(source.assets.read, url)
        if folder == tile_file.FOLDER:
            continue
        if folder == "sounds" and playable:
            renamed[url] = bundle.add_asset(folder, *playable(source, url))
            continue
        if folder != "models":
            renamed[url] = bundle.add_asset(folder, url, limited_png(read(), source.texture_limit))
            continue
        model = source.model(url)
        with blaming(url):
            packed = pack_model(
                model, url, bundle, source.tools, compressed=read if compress else None
            )
        renamed[url] = bundle.add_asset(folder, f"{PurePosixPath(url).stem}.glb", packed.content)
        documents[renamed[url]] = packed.document
    level = with_weights(with_urls(source.level, renamed), add_weights(source, bundle))
    sets = tuple(_with_tiles(owner, source, bundle, progress) for owner in level.instance_sets)
    return source.moved(replace(level, instance_sets=sets), bundle, documents)


def _with_tiles(
    owner: InstanceSet, source: ExportInput, bundle: Bundle, progress: Progress
) -> InstanceSet:
    """Each with its count. Those that turn out to be empty are left out."""
    tiles = []
    for done, tile in enumerate(owner.tiles):
        progress("Packing instances", done / len(owner.tiles))
        content = source.assets.read(tile.url)
        instances = tile_file.read_tile(tile, len(owner.species), content)
        if count := len(instances):
            if instances.has_mirrors:
                source.mirrored_sets.add(owner.id)
            url = bundle.add_asset(tile_file.FOLDER, tile.url, content)
            tiles.append(replace(tile, url=url, count=count))
    return replace(owner, tiles=tuple(tiles))


def with_height_file(given: ExportInput, bundle: Bundle) -> Level:
    """The level as it is stored: a large sculpt's offsets are a file of their own."""
    level, cache = given.level, given.tools.build_cache
    if not (sculpt := level.environment.sculpt):
        return level

    def spooled() -> Content | None:
        return cache.spool.put(height_bytes(sculpt)) if belongs_in_a_file(sculpt) else None

    if not (content := cache.get("height file", sculpt, spooled)):
        return level
    url = bundle.add_asset(GROUND_FOLDER, f"sculpt{HEIGHTS}", content)
    return replace(level, environment=replace(level.environment, sculpt=at_url(sculpt, url)))
