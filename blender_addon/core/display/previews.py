"""One instancing object for each authored object whose instances exist only as a rule."""

import hashlib
from collections.abc import Mapping

import bpy
import numpy as np

from blender_addon.core.scene import GENERATED, new_object, objects_with_role
from blender_addon.core.watching import PerFile
from engine_runtime.records import Floats

from .instancer import remove_instancer, write_instances
from .ownership import hand_over, remove_unused
from .undoing import add_member

type Members = list[tuple[bpy.types.ID, Floats]]  # What to instance, and its matrices.

_COLLECTION = "Instance Previews"
_OWNER, _DIGEST = "fieldwalk_preview_of", "fieldwalk_preview_digest"
_KIND = "fieldwalk_preview_kind"

# Undo may bring back an object's digest without its mesh, or the other way round.
_trusted = PerFile[tuple[int, str], bool]()


def show_instances(
    scene: bpy.types.Scene, wanted: Mapping[str, tuple[bpy.types.Object, Members]], kind: str = ""
) -> None:
    """By the owners' ids. Other previews of this `kind` go. Only changes are written."""
    previews: dict[str, bpy.types.Object] = {}
    for obj in sorted(objects_with_role(scene, GENERATED), key=lambda obj: obj.session_uid):
        owner = obj.get(_OWNER) if obj.get(_KIND, "") == kind else None
        if owner is not None and previews.setdefault(owner, obj) != obj:
            hand_over(obj, _OWNER, _DIGEST, _KIND)  # A duplicate is younger than its original.
    if not _trusted.get((scene.session_uid, kind), True):
        remove_unused(obj for obj in bpy.data.objects if _OWNER in obj)
        for preview in previews.values():
            preview.pop(_DIGEST, None)
    _trusted[scene.session_uid, kind] = True
    for owner in previews.keys() - wanted.keys():
        for collection in previews[owner].users_collection:
            add_member(collection, previews[owner])  # Undo must know of one that the file brought.
        remove_instancer(previews[owner])
    for owner, (obj, members) in wanted.items():
        preview = previews.get(owner) or _new_preview(scene, owner, kind)
        _write(preview, members)
        if preview.hide_viewport != (is_hidden := not obj.visible_get()):
            preview.hide_viewport = is_hidden


def owner_of(preview: bpy.types.Object) -> str | None:
    """The id of the object whose instances it draws. None if it is no preview."""
    return preview.get(_OWNER)


def distrust_previews() -> None:
    _trusted.update(dict.fromkeys(_trusted, False))


def _new_preview(scene: bpy.types.Scene, owner: str, kind: str) -> bpy.types.Object:
    name = f"{owner} instances"
    obj = new_object(scene, name, GENERATED, collection=_COLLECTION, data=bpy.data.meshes.new(name))
    obj[_OWNER], obj.hide_select = owner, True
    if kind:
        obj[_KIND] = kind
    add_member(collection := obj.users_collection[0], obj)
    if len(collection.objects) == 1:  # It may be new too.
        add_member(scene.collection, collection)
    return obj


def _write(preview: bpy.types.Object, members: Members) -> None:
    sources = [member for member, _ in members]
    picks = np.repeat(np.arange(len(members)), [len(at) for _, at in members])
    matrices = np.concatenate([at for _, at in members])
    content = hashlib.sha256(
        repr([source.name_full for source in sources]).encode(errors="replace")
    )
    content.update(picks.tobytes() + matrices.astype(np.float32).tobytes())
    if preview.get(_DIGEST) != content.hexdigest():
        write_instances(preview, sources, picks, matrices)
        preview[_DIGEST] = content.hexdigest()
