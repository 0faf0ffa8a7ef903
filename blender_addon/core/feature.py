"""What a feature gives the add-on."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import bpy

from .reading import Reading
from .restoring import Restoring
from .watching import Edit


class Shortcut(NamedTuple):
    keymap: str
    space: str
    operator: str
    key: str
    value: str = "PRESS"
    shift: bool = False
    arguments: Sequence[tuple[str, Any]] = ()


@dataclass(frozen=True, kw_only=True)
class Feature:
    classes: Sequence[type] = ()
    # (owner, name, definition), as in (bpy.types.Object, "fieldwalk_road", PointerProperty(...)).
    properties: Sequence[tuple[type, str, Any]] = ()
    # (a list of bpy.app.handlers, function). They stay when another file is opened.
    handlers: Sequence[tuple[str, Callable[..., None]]] = ()
    # (a menu of Blender's, its added draw function).
    menus: Sequence[tuple[str, Callable[..., None]]] = ()
    shortcuts: Sequence[Shortcut] = ()
    # Drawn in each 3D viewport that shows a level and its overlays: in the world, and in pixels.
    overlays: Sequence[Callable[[bpy.types.Context], None]] = ()
    labels: Sequence[Callable[[bpy.types.Context], None]] = ()
    # Draws the feature's entries of Add > Fieldwalk.
    add_menu: Callable[[bpy.types.UILayout], None] | None = None

    # After Blender has evaluated a scene, which need not be a level. Must be quick.
    on_edit: Callable[[bpy.types.Scene, Sequence[Edit]], None] | None = None
    # After undo, redo, opening a file or enabling the add-on. Any reference may be stale.
    on_reload: Callable[[], None] | None = None
    # After the ground has changed and been drawn again. Slow ones wait for the end of a drag.
    on_ground_change: Callable[[bpy.types.Scene], None] | None = None

    # (a data version, what a level of any lower one needs). A level's version also says how it
    # plays and so is not raised: a step runs many times, and must change nothing the second time.
    upgrades: Sequence[tuple[int, Callable[[bpy.types.Scene], None]]] = ()
    # Makes a plain scene a level that plays as the scene did, before something is added to it.
    adopt_scene: Callable[[bpy.types.Scene], None] | None = None
    # Adds what New Level starts with.
    start_level: Callable[[bpy.types.Scene], None] | None = None
    # Entered before any feature reads a whole scene, and left when all have.
    while_reading: Callable[[Reading], AbstractContextManager[None]] | None = None
    # Scene to Level. Changes no authored data.
    read: Callable[[Reading], None] | None = None
    # (a role, what reads its objects as the document's paths), for the ground's preview.
    read_paths: tuple[str, Callable[[Reading], None]] | None = None
    # Level to editable objects.
    restore: Callable[[Restoring], None] | None = None
    # Ends sounds and processes, before another file is opened or the add-on is disabled.
    stop: Callable[[], None] | None = None


features: list[Feature] = []  # Those that are registered.


def classes_in(*modules: ModuleType) -> list[type]:
    """What Blender must be told of, in the order written. Base classes for others are left out."""
    return [
        kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and kind.__module__ == module.__name__
        if kind.__name__.startswith("FIELDWALK_") or issubclass(kind, bpy.types.PropertyGroup)
    ]
