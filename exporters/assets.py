"""Gives each of a level's assets its place and its content-hashed name in the level folder."""

from pathlib import PurePosixPath

from engine_runtime.collision.mesh_file import SUFFIX
from engine_runtime.level.urls import urls_in, with_urls
from engine_runtime.progress import Progress, no_progress
from engine_runtime.records.walk import Keys

from .bundle import Bundle
from .export_input import ExportInput
from .ground_weights import GROUND_FOLDER, add_weights, with_weights
from .models import blaming, pack_model

_FOLDERS = {
    "models": (".glb", ".gltf"),
    "collision": (SUFFIX,),
    "sounds": (".wav", ".ogg", ".oga", ".opus", ".mp3", ".flac", ".m4a", ".aac"),
    "textures": (".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".hdr", ".exr"),
}
_FOLDER_OF_PART: dict[str | int, str] = {"models": "models", "audio": "sounds"}
_FOLDER_OF_PART |= dict.fromkeys(("groundLayers", "roadLooks"), GROUND_FOLDER)


def folder_for(url: str, keys: Keys) -> str:
    suffix = PurePosixPath(url).suffix.lower()
    by_suffix = (folder for folder, suffixes in _FOLDERS.items() if suffix in suffixes)
    by_part = None if suffix == SUFFIX else _FOLDER_OF_PART.get(keys[0])
    return by_part or next(by_suffix, "files")


def gather_assets(
    source: ExportInput, bundle: Bundle, progress: Progress = no_progress, *, compress: bool = False
) -> ExportInput:
    """Fill the bundle, and give the level as it stands in the folder."""
    urls, renamed, documents = urls_in(with_weights(source.level)), {}, {}
    for done, (url, keys) in enumerate(urls.items()):
        progress("Packing models and sounds", done / len(urls))
        folder, content = folder_for(url, keys), source.assets.read(url)
        if folder != "models":
            renamed[url] = bundle.add_asset(folder, url, content)
            continue
        model = source.model(url)
        with blaming(url):
            packed = pack_model(model, content, bundle, source.tools, compressed=compress)
        renamed[url] = bundle.add_asset(folder, f"{PurePosixPath(url).stem}.glb", packed.content)
        documents[renamed[url]] = packed.document
    level = with_weights(with_urls(source.level, renamed), add_weights(source, bundle))
    return source.moved(level, bundle, documents)
