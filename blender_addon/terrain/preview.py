"""The meshes that show the ground. They cannot be selected, and are never saved."""

import bpy

from engine_runtime.landscape.compiler import Landscape
from engine_runtime.landscape.drawing import Drawing, Part
from engine_runtime.level import Level

from ..core.scene import GENERATED
from ..core.space import Space
from ..core.surfaces import write_surface
from ..core.undoing import note_unrecorded_link
from .tracker import PREVIEW_KEY

_STAMP, _LAYOUT = "fieldwalk_stamp", "fieldwalk_layout"


class Preview:
    """Each mesh carries the stamp of what it shows, so undo and deletion are noticed and mended."""

    def __init__(self) -> None:
        self.drawing = Drawing()
        self._landscape: Landscape | None = None
        self._space: Space | None = None
        self._shown: dict[str, Part] = {}

    def forget_objects(self) -> None:
        self._shown, self._space = {}, None

    def is_showing(self, scene: bpy.types.Scene, landscape: Landscape | None) -> bool:
        collection = preview_collection(scene)
        is_whole = len(collection.objects if collection else ()) == len(self.drawing.parts)
        return is_whole and landscape is self._landscape and self._space == Space.of(scene)

    def show(self, scene: bpy.types.Scene, landscape: Landscape) -> bool:
        """Whether the ground has changed."""
        if self.is_showing(scene, landscape):
            return False
        has_changed, space = landscape is not self._landscape, Space.of(scene)
        collection = preview_collection(scene) or _new_collection(scene)
        if len(collection.objects) != len(self._shown) or space != self._space:
            self._shown = {}
            _remove_orphans()
        if has_changed:
            level = Level(environment=landscape.environment, rivers=landscape.rivers)
            self.drawing.update(level, landscape.ground, landscape.bridges)

        parts, objects = self.drawing.parts, {}
        for obj in list(collection.objects):
            name = obj.get(PREVIEW_KEY)
            if name in parts and name not in objects:
                objects[name] = obj
            elif name:
                bpy.data.batch_remove([obj, obj.data] if obj.data.users == 1 else [obj])
            else:  # The designer's own, which would not be saved here.
                scene.collection.objects.link(obj)
                collection.objects.unlink(obj)
        for name, part in parts.items():
            if self._shown.get(name) is not part:
                obj = objects.get(name) or _new_object(collection, name)
                _write_part(obj.data, part, space)
        self._landscape, self._space, self._shown = landscape, space, dict(parts)
        return has_changed


def preview_collection(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    owner = str(scene.session_uid)
    return next(
        (item for item in scene.collection.children if item.get(PREVIEW_KEY) == owner), None
    )


def remove_previews() -> None:
    objects = [obj for obj in bpy.data.objects if PREVIEW_KEY in obj]
    collections = [item for item in bpy.data.collections if PREVIEW_KEY in item]
    bpy.data.batch_remove([*objects, *{obj.data for obj in objects}, *collections])


def show_ground_colours(shading: bpy.types.View3DShading) -> None:
    """In Solid shading, which otherwise shows grey tiles, each with an outline."""
    if shading.type == "SOLID":
        shading.color_type, shading.show_object_outline = "VERTEX", False
        shading.show_specular_highlight = False


def _write_part(mesh: bpy.types.Mesh, part: Part, space: Space) -> None:
    stamp = f"{part.stamp} {space.metres_per_unit}"
    if mesh.get(_STAMP) != stamp:
        same_triangles = bool(part.layout) and mesh.get(_LAYOUT) == part.layout
        write_surface(mesh, part.surface(), space, same_triangles=same_triangles)
        mesh[_STAMP], mesh[_LAYOUT] = stamp, part.layout


def _remove_orphans() -> None:
    """What is left when the designer deletes a part of the preview."""
    bpy.data.batch_remove([obj for obj in bpy.data.objects if not obj.users and PREVIEW_KEY in obj])
    bpy.data.batch_remove([mesh for mesh in bpy.data.meshes if not mesh.users and _STAMP in mesh])


def _new_collection(scene: bpy.types.Scene) -> bpy.types.Collection:
    for copied in [item for item in scene.collection.children if PREVIEW_KEY in item]:
        scene.collection.children.unlink(copied)  # It came with a copy of another scene.
    collection = bpy.data.collections.new("Ground Preview")
    collection[PREVIEW_KEY] = str(scene.session_uid)
    collection.is_runtime_data = collection.hide_select = True
    scene.collection.children.link(collection)
    note_unrecorded_link()
    return collection


def _new_object(collection: bpy.types.Collection, name: str) -> bpy.types.Object:
    obj = bpy.data.objects.new(f".{name}", bpy.data.meshes.new(f".{name}"))
    obj[PREVIEW_KEY], obj.fieldwalk.role = name, GENERATED
    obj.is_runtime_data = obj.data.is_runtime_data = obj.hide_select = True
    obj.visible_shadow = not name.startswith(("Water", "River", "Roads", "Markings"))
    collection.objects.link(obj)
    note_unrecorded_link()
    return obj
