"""Linked data that Blender could not find, and has replaced with empty placeholders."""

from collections import defaultdict

import bpy

from blender_addon.core.reading import Reading, listed


def report_missing(reading: Reading) -> None:
    """An error for each library, since an export without its data would remove earlier files."""
    if not bpy.data.libraries:
        return
    lists = (it.identifier for it in bpy.data.bl_rna.properties if it.type == "COLLECTION")
    blocks = (block for name in lists for block in getattr(bpy.data, name))
    missing = {block for block in blocks if block.is_missing and block.library}
    by_library = defaultdict(list)
    for block in missing and missing & _used_blocks(reading):
        by_library[block.library].append(block)
    for library, lost in sorted(by_library.items(), key=lambda item: item[0].name):
        names = listed(sorted(f'{block.bl_rna.name.lower()} "{block.name}"' for block in lost))
        if library.is_missing:
            cause = f'The linked library "{library.filepath}" is missing, and with it {names}'
            cure = "Put it back, or use Relocate on it in the Outliner's Blender File view"
        else:
            cause = f'The linked library "{library.filepath}" no longer holds {names}'
            cure = "Restore that in the library, or use Remap Users or Delete on it in the Outliner"
        reading.error(library, cause, cure)


def _used_blocks(reading: Reading) -> set[bpy.types.ID]:
    """What the level uses, at any remove. What only excluded objects use is not among it."""
    uses = defaultdict(list)
    for block, users in bpy.data.user_map().items():
        for user in users:
            uses[user].append(block)
    found = {reading.scene, *reading.visibility.collections, *reading.visibility.included}
    pending = list(found)
    while pending:
        user = pending.pop()
        is_layer = user.id_type == "SCENE" or user in reading.visibility.collections
        skipped = ("BRUSH", "OBJECT", "COLLECTION") if is_layer else ("BRUSH",)
        fresh = [it for it in uses[user] if it not in found and it.id_type not in skipped]
        found.update(fresh)
        pending += fresh
    return found
