"""Rows of the game loop's lists, which others refer to by name and follow through a renaming."""

from collections.abc import Iterator
from typing import Any, ClassVar

import bpy
from bpy.props import StringProperty

from blender_addon.core.properties.mirror import OpenMirror, groups_in

_SETTINGS_BY_ROLE = {
    "pickup": "fieldwalk_pickup",
    "target": "fieldwalk_target",
    "volume": "fieldwalk_loop_volume",
}


def rows_of(scene: bpy.types.Scene, path: str) -> Any:
    return scene.fieldwalk_loop.path_resolve(path)


def reference(name: str, description: str, listed_in: str, **options: Any) -> Any:
    """The name of a row. Its group also lists it in `refers`."""

    def search(_self: Any, context: bpy.types.Context, _typed: str) -> list[str]:
        return rows_of(context.scene, listed_in).keys()

    return StringProperty(
        name=name, description=description, search=search, search_options={"SORT"}, **options
    )


def _renamed(row: Any, _context: bpy.types.Context) -> None:
    if row.name == row.former_name:
        return
    scene = row.id_data
    others = {other.name for other in rows_of(scene, row.listed_in) if other != row}
    name = stem = row.name if row.name.strip() else row.former_name or row.first_name
    for number in range(2, len(others) + 3):
        name = f"{stem} {number}" if name in others else name
    former, row.former_name = row.former_name, name
    if row.name != name:
        row.name = name
    for group in _groups(scene) if former else ():
        for key, listed_in in getattr(group, "refers", {}).items():
            if listed_in == row.listed_in and getattr(group, key) == former:
                setattr(group, key, name)


class Named(OpenMirror):
    """A mix-in. Names are unique in their list."""

    listed_in: ClassVar[str]  # Its list's path from the scene's game loop.
    first_name: ClassVar[str]
    name: StringProperty(name="Name", update=_renamed)
    former_name: StringProperty(options={"HIDDEN"})


def _groups(scene: bpy.types.Scene) -> Iterator[Any]:
    """Every group of settings in the scene that may hold a reference."""
    yield from groups_in(scene.fieldwalk_loop)
    for obj in scene.objects:
        if obj.is_editable and (name := _SETTINGS_BY_ROLE.get(obj.fieldwalk.role)):
            yield from groups_in(getattr(obj, name))
