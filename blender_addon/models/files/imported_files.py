"""An imported model keeps its files in the .blend, and exports them until it is edited.

Going through Blender's importer and exporter again would change their bytes, and baking again
might use another meshoptimizer.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import bpy

from bake.gltf import Document, read_bytes, to_glb
from bake.gltf.stored import as_stored
from blender_addon.core.scene import by_session_uid
from blender_addon.models.properties import ModelProperties
from engine_runtime.errors import InputError
from engine_runtime.files import digest_of
from engine_runtime.level import LazyAssets
from engine_runtime.level.models import Model
from engine_runtime.records import Record, decode, encode
from engine_runtime.records.text import format_json, parse_json

from .plan import ModelPlan


class ImportedModel(Record):
    digest: str  # Of the plan that the imported objects gave.
    config: Model


class ImportedCollision(Record):
    digest: str  # Of what the imported objects collide by.
    url: str  # Empty if nothing was solid.
    convex: bool | None = None


class CollisionFile(NamedTuple):
    url: str = ""
    content: bytes = b""
    convex: bool | None = None


def store_imported(
    settings: ModelProperties, plan: ModelPlan, config: Model, files: Mapping[str, Document]
) -> None:
    settings.kept = format_json(encode(ImportedModel(digest=plan.digest, config=config)))
    for url, document in files.items():
        document = document.copy()
        for view in _image_views(document):  # Each is stored once, whatever uses it.
            document.views[view] = _store(settings, bytes(document.views[view])).encode()
        _store(settings, to_glb(document), url)


def imported_config(settings: ModelProperties, plan: ModelPlan, assets: LazyAssets) -> Model | None:
    """The imported config with today's distances, if nothing else has changed."""
    imported = decode(ImportedModel, parse_json(settings.kept)) if settings.kept else None
    if (
        not imported
        or imported.digest != plan.digest
        or not all(it.text for it in settings.kept_files)
    ):
        return None
    config, texts = imported.config, {it.name: it.text.session_uid for it in settings.kept_files}
    for url in {config.url, *config.urls}:
        assets.add(url, lambda url=url: _put_together(url, texts))  # type: ignore[misc]
    if not config.variants:
        return config
    lods = tuple(
        replace(lod, max_distance=distance)
        for lod, distance in zip(config.variants.levels, (*plan.distances, None), strict=True)
    )
    variants = replace(config.variants, levels=lods, hysteresis=plan.hysteresis)
    return replace(config, variants=variants)


def store_imported_collision(settings: ModelProperties, digest: str, kept: CollisionFile) -> None:
    """glTF splits and reorders vertices, so the imported mesh would give another file."""
    imported = ImportedCollision(digest=digest, url=kept.url, convex=kept.convex)
    settings.kept_collision = format_json(encode(imported))
    if kept.content:
        _store(settings, kept.content, kept.url)


def imported_collision(settings: ModelProperties, digest: str) -> CollisionFile | None:
    """If what it was made of has not changed."""
    stored = settings.kept_collision
    imported = decode(ImportedCollision, parse_json(stored)) if stored else None
    if not imported or imported.digest != digest:
        return None
    if not imported.url:
        return CollisionFile()
    if (entry := settings.kept_files.get(imported.url)) and entry.text:
        return CollisionFile(imported.url, entry.text["content"], imported.convex)
    return None


def text_holding(content: bytes) -> bpy.types.Text:
    """A hidden text with the bytes as its "content". It is saved only while something uses it."""
    name = f".fieldwalk-{_key(content)}"
    if not (text := bpy.data.texts.get(name)):
        text = bpy.data.texts.new(name)
        text.use_fake_user, text["content"] = False, content
    return text


def _key(content: bytes) -> str:
    return digest_of(content)[:32]


def _store(settings: ModelProperties, content: bytes, name: str = "") -> str:
    """Gives the entry's name, which is by default the content's hash."""
    if (name := name or _key(content)) not in settings.kept_files:
        entry = settings.kept_files.add()
        entry.name, entry.text = name, text_holding(content)
    return name


def _put_together(url: str, texts: Mapping[str, int]) -> bytes:
    def stored(name: str) -> bytes:
        if not (text := by_session_uid(texts[name], bpy.data.texts)):
            raise InputError(url, "Its model was deleted meanwhile", "Try again")
        return text["content"]

    content = stored(url)
    document = as_stored(content) or read_bytes(content)
    for view in _image_views(document):
        document.views[view] = stored(bytes(document.views[view]).decode())
    return to_glb(document)


def _image_views(document: Document) -> list[int]:
    return sorted({image["bufferView"] for image in document.items("images")})
