"""Ids that survive renaming and are fresh on a duplicate.

Reading a scene stores nothing: it works out the ids that `store_ids` would store. Objects with a
role get theirs as soon as they appear, and ordinary objects when the file is saved.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import bpy

from .scene import GENERATED, is_level
from .visibility import background_scenes
from .watching import Edit, PerFile, edited_objects

_settled = PerFile[int, str]()  # By session_uid, which undo keeps.


def object_ids(scene: bpy.types.Scene) -> dict[int, str]:
    """Every authored object's id, by its session_uid. Background scenes take what is left."""
    owners: dict[str, int] = {}
    for each in (scene, *background_scenes(scene)):
        _claim_ids(each, owners)
    return {owner: identifier for identifier, owner in owners.items()}


def _claim_ids(scene: bpy.types.Scene, owners: dict[str, int]) -> None:
    known = set(owners.values())
    # A duplicate copies the id but is younger than its original, which therefore keeps it.
    objects = sorted(
        (obj for obj in scene.objects if obj.fieldwalk.role != GENERATED),
        key=lambda obj: (obj.library is not None, obj.session_uid),
    )
    without = []
    for obj in (obj for obj in objects if obj.session_uid not in known):
        stored = obj.fieldwalk.id
        if not stored or "/" in stored or stored in owners:
            without.append(obj)
        else:
            owners[stored] = obj.session_uid
    counts: dict[str, int] = {}
    for obj in sorted(without, key=lambda obj: obj.name_full):
        fresh = stem = slug(obj.name)
        while fresh in owners:
            counts[stem] = counts.get(stem, 1) + 1
            fresh = f"{stem}-{counts[stem]}"
        owners[fresh] = obj.session_uid


def slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub("[^a-z0-9]+", "-", plain.lower())[:48].strip("-") or "object"


def store_ids(scene: bpy.types.Scene, *, ordinary_too: bool = False) -> None:
    ids = object_ids(scene)
    for obj in scene.objects:
        identifier = ids.get(obj.session_uid)
        if identifier and (ordinary_too or obj.fieldwalk.role or obj.fieldwalk.id):
            if obj.fieldwalk.id != identifier and obj.is_editable:
                obj.fieldwalk.id = identifier
            _settled[obj.session_uid] = obj.fieldwalk.id


def settle_new_objects(scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    if is_level(scene) and any(map(_is_unsettled, edited_objects(edits))):
        store_ids(scene)


def store_before_saving(*_: Any) -> None:
    for scene in bpy.data.scenes:
        if is_level(scene):
            store_ids(scene, ordinary_too=True)


def _is_unsettled(obj: bpy.types.Object) -> bool:
    settings = obj.fieldwalk
    needs_id = settings.role != GENERATED and bool(settings.role or settings.id)
    return needs_id and not obj.library and _settled.get(obj.session_uid) != settings.id
