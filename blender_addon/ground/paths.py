"""The scene document's paths, which are drawn on the ground as roads are."""

from collections.abc import Callable

import bpy

from blender_addon.core.feature import features
from blender_addon.core.reading import Reading
from blender_addon.core.scene import objects_with_role
from blender_addon.core.space import Space
from engine_runtime.level.document import DocumentPath

from .tracker import PREVIEW_KEY, all_exist


class Paths:
    """One scene's. They are read again only when Blender says that one has changed."""

    def __init__(self) -> None:
        self._paths: tuple[DocumentPath, ...] = ()
        self._members: dict[int, bpy.types.Object] = {}
        self._visible: list[bool] = []
        self._readers: dict[str, Callable[[Reading], None]] = dict(
            feature.read_paths for feature in features if feature.read_paths
        )
        self._space: Space | None = None  # None when they must be read.

    def forget_objects(self) -> None:
        self._members, self._space = {}, None

    def note(self, block: bpy.types.ID) -> None:
        if isinstance(block, bpy.types.Object):
            is_news = block.fieldwalk.role in self._readers or block.session_uid in self._members
        else:  # An object that leaves is not reported, but its collection is.
            is_collection = isinstance(block, bpy.types.Collection) and PREVIEW_KEY not in block
            is_news = is_collection and bool(self._members)
        if is_news:
            self.forget_objects()

    def is_stale(self, scene: bpy.types.Scene) -> bool:
        if self._space != Space.of(scene) or not all_exist(self._members.values()):
            return True
        return self._visible != self._visibility()  # Blender does not name what is excluded.

    def read(self, scene: bpy.types.Scene) -> tuple[DocumentPath, ...]:
        if self.is_stale(scene):
            objects, self._paths = objects_with_role(scene, *self._readers), ()
            if objects:
                reading = Reading(scene)
                with reading.cleanup:
                    for read in self._readers.values():
                        read(reading)
                self._paths = reading.level.document.paths
            self._members, self._space = {obj.session_uid: obj for obj in objects}, Space.of(scene)
            self._visible = self._visibility()
        return self._paths

    def _visibility(self) -> list[bool]:
        return [obj.visible_get() for obj in self._members.values()]
