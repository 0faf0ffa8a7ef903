"""What shows a part of the game, in the viewport and in stills alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import bpy

from blender_addon.core.scene import GENERATED
from blender_addon.core.space import Space
from blender_addon.models.meshes.meshes import ModelMeshes
from engine_runtime.level import LoadedLevel
from engine_runtime.lod.triangle_counts import Node
from engine_runtime.play.camera import Camera
from engine_runtime.play.game import Game
from engine_runtime.play.system import HudLine
from engine_runtime.records import Point3


@dataclass(frozen=True)
class ViewContext:
    """What every view is given: the game, its level and meshes, and the scene to show them in."""

    scene: bpy.types.Scene
    loaded: LoadedLevel
    game: Game
    meshes: ModelMeshes
    live: bool  # False for stills, which have no sound and wait for every mesh.
    space: ClassVar[Space] = Space()  # The scratch scene is in metres.

    def add(self, name: str, data: Any = None) -> bpy.types.Object:
        """A new object in the scene. Adding one is slow, so add all that you can at the start."""
        obj = bpy.data.objects.new(name, data)
        obj.fieldwalk.role = GENERATED
        self.scene.collection.objects.link(obj)
        return obj


@dataclass(frozen=True)
class Frame:
    camera: Camera  # May be between two ticks, or away from the player while paused.
    draw_distance: float
    alpha: float = 1.0  # How far to blend from the tick before to the last one.
    paused: bool = False
    ready: frozenset[str] = frozenset()  # Urls whose meshes have arrived since the last frame.


@dataclass(frozen=True)
class ViewHit:
    """What the ray through the middle of the view met."""

    object: bpy.types.Object  # For an instance of an object, that object.
    origin: Point3  # Of the object or instance, in engine space.
    point: Point3


class View:
    """Builds its objects in `__init__`. It reads the game and never changes it."""

    def __init__(self, context: ViewContext) -> None:
        self.context = context

    def update(self, frame: Frame) -> None:
        """Any number of ticks may have run since the last call, or a save been loaded."""

    def hud(self) -> Iterable[HudLine]:
        return ()

    def drawn(self) -> Iterable[Node]:
        """What is now drawn, for the HUD's triangles by model."""
        return ()

    def pick(self, hit: ViewHit) -> str | None:
        """The level's id for what was hit, if this view drew it."""
        return None

    def close(self) -> None:
        """Stop sounds and handlers. Leaving play removes the objects."""
