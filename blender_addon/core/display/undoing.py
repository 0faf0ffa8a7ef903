"""Keeps undo safe for previews, which change after Blender has recorded the step.

Undo keeps in memory each data-block that two steps agree on, and frees those that the step lacks.
A kept block that was linked to a freed one would crash Blender. So links made outside an undoable
operator are made here. Each is cut before an undo, and made again if both its ends have lasted.

A link is remembered also once a step holds it. Steps are compared by their bytes, which hold
addresses, and a new preview often gets the address of the one that it replaces. Two steps then
agree on a block that they link to different things.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy

from blender_addon.core.scene import by_session_uid
from blender_addon.core.watching import PerFile

from .view_layers import Switch, drop_unlinked, switches_of, turn_on

_MARK = "fieldwalk_not_read_again"  # On a holder during an undo. Reading it again removes this.


class _Link(NamedTuple):
    holder: int  # A session_uid, as is `target`.
    path: str  # From the holder to what has the link.
    key: str | int | None  # A property or a slot there. None for a collection's member.
    target: int


type _IfLost = Callable[[Any], None] | None

_links = PerFile[_Link, _IfLost]()
# An object cannot be without data, so its first is kept to stand in. Both by session_uid.
_first_data = PerFile[int, int]()
_cut = PerFile[_Link, set[Switch]]()  # During an undo, with the switches of members.


def add_member(collection: bpy.types.Collection, block: bpy.types.ID) -> None:
    """Put an object or a collection in a collection, unless it is there."""
    members = collection.objects if block.id_type == "OBJECT" else collection.children
    if not _is_linked(members, None, block):
        members.link(block)
    _links[_Link(collection.session_uid, members.path_from_id(), None, block.session_uid)] = None


def point_at(owner: Any, key: str | int, target: bpy.types.ID, if_lost: _IfLost = None) -> None:
    """Set a property or a slot. `if_lost` gets the owner's block if an undo leaves it without."""
    if key == "data" and not by_session_uid(_first_data.get(owner.session_uid, 0), bpy.data.meshes):
        _first_data[owner.session_uid] = owner.data.session_uid
    _set(owner, key, target)
    path = "" if isinstance(owner, bpy.types.ID) else owner.path_from_id()
    _links[_Link(owner.id_data.session_uid, path, key, target.session_uid)] = if_lost


def is_needed(block: bpy.types.ID) -> bool:
    """Whether undo needs it, though nothing uses it. Blender does not save such a block."""
    return block.session_uid in _first_data.values()


def before_undo(*_: Any) -> None:
    blocks, found = _blocks(), []
    for link in _links:
        owner, target = _owner(blocks, link), blocks.get(link.target)
        stand_in = blocks.get(_first_data.get(link.holder, 0)) if link.key == "data" else None
        is_there = target and owner is not None and _is_linked(owner, link.key, target)
        # Whatever took it away, or entered another mode, has recorded a step.
        if is_there and (stand_in or link.key != "data") and _is_at_rest(owner, target):
            found.append((owner, link.key, target, stand_in))
            _cut[link] = switches_of(target) if link.key is None else set()
    for owner, key, target, stand_in in found:
        owner.id_data[_MARK] = True
        if key is None:
            owner.unlink(target)
        else:
            _set(owner, key, stand_in)
    drop_unlinked()


def after_undo(*_: Any) -> None:
    blocks = _blocks()
    holders = {link.holder for link in _cut} & blocks.keys()
    lasted = {uid for uid in holders if blocks[uid].pop(_MARK, False)}
    switches = set[Switch]()
    for link, own_switches in _cut.items():
        if link.holder not in lasted or (owner := _owner(blocks, link)) is None:
            continue
        if not (target := blocks.get(link.target)):
            if if_lost := _links[link]:
                if_lost(owner.id_data)
        elif link.key is None:
            owner.link(target)
            switches |= own_switches
        else:
            _set(owner, link.key, target)
    turn_on(switches)
    _cut.clear()
    for uid in _first_data.keys() - lasted:
        del _first_data[uid]


def _blocks() -> dict[int, Any]:
    if not _links:
        return {}
    roots = (scene.collection for scene in bpy.data.scenes)
    return {block.session_uid: block for block in (*bpy.data.all_ids, *roots)}


def _owner(blocks: dict[int, Any], link: _Link) -> Any:
    holder = blocks.get(link.holder)
    try:
        return holder.path_resolve(link.path) if holder and link.path else holder
    except ValueError:
        return None


def _is_linked(owner: Any, key: str | int | None, target: bpy.types.ID) -> bool:
    if key is None:
        return target in owner.values()
    if isinstance(key, int):
        return key < len(owner) and owner[key] == target
    return getattr(owner, key) == target


def _is_at_rest(*ends: Any) -> bool:
    return all(end.mode == "OBJECT" for end in ends if isinstance(end, bpy.types.Object))


def _set(owner: Any, key: str | int, target: bpy.types.ID | None) -> None:
    if isinstance(key, int):
        owner[key] = target
    else:
        setattr(owner, key, target)
