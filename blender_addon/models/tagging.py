"""Makes Blender report a setting that a script changes, as it does one changed in a panel."""

from typing import Any

import bpy


def reporting_changes[T: type](group: T) -> T:
    """A decorator for a property group, so that previews and panels follow scripts too."""
    for definition in group.__annotations__.values():
        is_list = definition.function is bpy.props.CollectionProperty
        if not is_list and "HIDDEN" not in definition.keywords.get("options", ()):
            definition.keywords.setdefault("update", _tag)
    return group


def _tag(group: Any, _context: bpy.types.Context) -> None:
    group.id_data.update_tag()
