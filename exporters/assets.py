"""Gives each of a level's assets its place and its content-hashed name in the level folder."""

from pathlib import PurePosixPath

from bake import BakeError
from engine_runtime.level.urls import UrlUse, url_uses, with_urls

from .bundle import Bundle
from .models import as_input_error, pack_model
from .options import Progress
from .survey import Survey

_FOLDERS = {
    "models": (".glb", ".gltf"),
    "sounds": (".wav", ".ogg", ".oga", ".opus", ".mp3", ".flac", ".m4a", ".aac"),
    "textures": (".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".hdr", ".exr"),
}


def folder_for(use: UrlUse) -> str:
    if use.keys[:1] == ("models",):
        return "models"
    suffix = PurePosixPath(use.url).suffix.lower()
    known = (folder for folder, suffixes in _FOLDERS.items() if suffix in suffixes)
    return next(known, "sounds" if use.keys[:1] == ("audio",) else "files")


def gather_assets(source: Survey, bundle: Bundle, progress: Progress, *, compress: bool) -> Survey:
    """Fill the bundle, and give the level as it stands in the folder."""
    folders = {use.url: folder_for(use) for use in url_uses(source.level)}
    renamed, documents = {}, {}
    for done, (url, folder) in enumerate(folders.items()):
        progress("Packing models and sounds", done / len(folders))
        if folder != "models":
            renamed[url] = bundle.add_asset(folder, url, source.assets.read(url))
            continue
        try:
            packed = pack_model(
                source.model(url), url, source.assets, bundle, source.tools, compressed=compress
            )
        except BakeError as error:
            raise as_input_error(error).within(url) from None
        renamed[url] = bundle.add_asset(folder, f"{PurePosixPath(url).stem}.glb", packed.content)
        documents[renamed[url]] = packed.document
    final = Survey(with_urls(source.level, renamed), bundle, source.tools)
    final.documents = documents
    return final
