"""level.json, and the engine's own files that can stand in for it."""

import dataclasses
from pathlib import Path

from .checks.limits import check_ground
from .errors import InputError
from .instances.scatter.masks import document_clearings
from .level.assets import FolderAssets
from .level.environment import Environment
from .level.height_file import with_offsets
from .level.level import Level, LoadedLevel
from .level.scene_document import is_scene_document, read_document
from .records import Json, decode, encode
from .records.schema import json_schema
from .records.text import format_json, read_json

FILE_NAME = "level.json"
FORMAT = "fieldwalk-level"
VERSION = 2


def load_level(source: Path) -> LoadedLevel:
    """Read a level folder, its level.json, or a jgengine environment or scene document."""
    path = source / FILE_NAME if source.is_dir() else source
    data = read_json(path)
    try:
        level, assets = level_from_json(data, path.stem), FolderAssets(path.parent)
        if sculpt := level.environment.sculpt:
            ground = dataclasses.replace(level.environment, sculpt=with_offsets(sculpt, assets))
            level = dataclasses.replace(level, environment=ground)
        check_ground(level)
        return LoadedLevel(level, assets)
    except InputError as error:
        raise error.within(path) from None


def level_from_json(data: Json, name: str = "Level") -> Level:
    if isinstance(data, dict) and "format" in data:
        return _read_own_format(dict(data))
    if is_scene_document(data):
        return level_of_document(data, name)
    if isinstance(data, dict) and _is_environment(data):
        return Level(name=name, environment=decode(Environment, data))
    cure = "Choose a level.json, a jgengine environment or an editor.scene.json"
    raise InputError("$", "This JSON is not a level", cure)


def level_of_document(data: Json, name: str = "Level") -> Level:
    """With its sculpt and clearings passed to the ground, as a game passes them."""
    document = read_document(data)
    ground = Environment(sculpt=document.terrain, clearings=document_clearings(document))
    return Level(
        name=name, environment=ground, document=dataclasses.replace(document, terrain=None)
    )


def level_text(level: Level) -> str:
    return format_json({"format": FORMAT, "version": VERSION} | encode(level))


def level_schema() -> Json:
    schema = json_schema(Level)
    header = {"format": {"const": FORMAT}, "version": {"enum": [1, VERSION]}}
    return schema | {"properties": header | schema["properties"], "required": list(header)}


def _is_environment(data: dict[str, Json]) -> bool:
    parts = {part.name for part in dataclasses.fields(Environment)} - {"kind", "extra"}
    return data.get("kind") == "environment" or ("kind" not in data and bool(parts & data.keys()))


def _read_own_format(data: dict[str, Json]) -> Level:
    if data.pop("format") != FORMAT:
        raise InputError("$.format", "This is another program's file", f'Write "{FORMAT}"')
    version = decode(int, data.pop("version", None), "$.version")
    if version > VERSION:
        cause = f"The level is version {version}, and this Fieldwalk reads up to {VERSION}"
        raise InputError("$.version", cause, "Update Fieldwalk")
    if version < 1:
        raise InputError("$.version", f"There is no version {version}", f"Write {VERSION}")
    return decode(Level, data)
