"""Removes what Fieldwalk made for display, and spares what the designer has made of it."""

from collections.abc import Collection, Iterable

import bpy

from .undoing import add_member, is_needed


def remove_unused(blocks: Iterable[bpy.types.ID | None]) -> None:
    if unused := {it for it in blocks if it and not it.users and not is_needed(it)}:
        bpy.data.batch_remove(unused)


def remove_objects(objects: Collection[bpy.types.Object]) -> None:
    """And the data that only they used. What the designer parented to them stays where it is."""
    if not (gone := set(objects)):
        return
    for obj in bpy.data.objects:
        if obj.parent in gone and obj not in gone and obj.is_editable:
            matrix = obj.parent.matrix_world @ obj.matrix_parent_inverse @ obj.matrix_basis
            obj.parent, obj.matrix_basis = None, matrix
    data = [obj.data for obj in gone]
    bpy.data.batch_remove(gone)
    remove_unused(data)


def hand_over(obj: bpy.types.Object, *keys: str) -> None:
    """Make the designer's copy of a preview an ordinary object. `keys` marked it as a preview."""
    obj.fieldwalk.role, obj.hide_select, obj.is_runtime_data = "", False, False
    for key in keys:
        obj.pop(key, None)


def move_out(
    collection: bpy.types.Collection, scene: bpy.types.Scene, ours: Collection[bpy.types.Object]
) -> None:
    """Give the scene all else that a preview's collection holds."""
    theirs = [obj for obj in collection.objects if obj not in ours]
    for blocks, source in (
        (theirs, collection.objects),
        (list(collection.children), collection.children),
    ):
        for block in blocks:
            add_member(scene.collection, block)
            source.unlink(block)
