"""The meshes that show the ground. They cannot be selected, and are never saved."""

import math
from collections.abc import Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import bpy
import numpy as np

from blender_addon.core.display.images import lasting_image
from blender_addon.core.display.ownership import hand_over, move_out, remove_objects, remove_unused
from blender_addon.core.display.surfaces import is_plain, surface_material, wear, write_surface
from blender_addon.core.display.undoing import add_member, point_at
from blender_addon.core.scene import GENERATED, by_session_uid
from blender_addon.core.space import Space
from blender_addon.core.ui.base import eye_in
from engine_runtime.authoring.compiler import Landscape
from engine_runtime.authoring.roads.structures import Structure
from engine_runtime.ground.grid import Grid
from engine_runtime.level import LazyAssets, Level
from engine_runtime.level.document import DocumentPath, SceneDocument
from engine_runtime.records import Point3
from engine_runtime.surfaces.parts import Kind, Part, PartKey
from engine_runtime.surfaces.surfaces import Surfaces
from engine_runtime.surfaces.tile_levels import switch_distances
from engine_runtime.world import World

from .paths import Paths
from .tracker import PREVIEW_KEY

_STAMP, _LAYOUT, _LOOK = "fieldwalk_stamp", "fieldwalk_layout", "fieldwalk_look"
_ORIGINAL = "fieldwalk_original"  # A session_uid, which in a duplicate is not its own.


class Previewed(NamedTuple):
    """A level's surfaces, and the meshes that already show some of them."""

    surfaces: Surfaces
    meshes: dict[str, bpy.types.Mesh]  # By stamp.
    metres_per_unit: float = 1.0  # Of those meshes.


class Preview:
    """Each mesh carries the stamp of what it shows, so undo and deletion are noticed and mended."""

    def __init__(self) -> None:
        self.world = World(Level(), LazyAssets())
        self.paths = Paths()
        self._landscape: Landscape | None = None
        self._bridges: dict[Structure, list[Part]] = {}  # In a Level they are props.
        self._space: Space | None = None
        self._is_whole, self._was_dragging = True, False
        self._shown: dict[str, Part] = {}
        self.terrain_parts: list[Part] = []  # As they are shown.
        self.eye: Point3 | None = None  # What the levels of a large terrain were chosen for.
        self._eye_step = 0.0
        self._worn: dict[str, int] = {}  # A material's session_uid for each `Surface.look`.

    def forget_objects(self) -> None:
        self._shown, self._space = {}, None
        self.paths.forget_objects()

    def is_showing(self, scene: bpy.types.Scene, landscape: Landscape | None) -> bool:
        collection = preview_collection(scene)
        is_whole = len(collection.objects if collection else ()) == len(self._shown)
        is_current = landscape is self._landscape and not self.paths.is_stale(scene)
        return is_whole and is_current and self._space == Space.of(scene)

    def has_view_moved(self, scene: bpy.types.Scene) -> bool:
        """So far that the tiles of a large terrain need other levels."""
        return bool(self.eye and math.dist(self.eye, eye_in(scene)) > self._eye_step)

    def _at_their_levels(
        self, scene: bpy.types.Scene, parts: Mapping[PartKey, Part]
    ) -> Mapping[PartKey, Part]:
        terrain, self.eye = self.world.level.environment.terrain, None
        if not (terrain and (grid := Grid.of(terrain)).is_large):
            return parts
        x, y, z = self.eye = eye_in(scene)
        above = abs(y - self.world.ground.height(x, z))
        self._eye_step = (switch_distances(grid)[0] + above) / 4
        return {key: part.seen_from(grid, self.eye, above) for key, part in parts.items()}

    def show(
        self, scene: bpy.types.Scene, landscape: Landscape, *, is_dragging: bool = False
    ) -> bool:
        """Whether the ground has changed. In a drag, the far parts of a road may be left behind."""
        is_showing = self.is_showing(scene, landscape) and not self.has_view_moved(scene)
        if is_showing and (is_dragging or self._is_whole):
            return False
        has_changed, space = landscape is not self._landscape or not self._is_whole, Space.of(scene)
        collection = preview_collection(scene) or _new_collection(scene)
        is_checked = is_dragging and self._was_dragging  # Nothing is duplicated within a drag.
        self._was_dragging = is_dragging
        if not is_checked and (
            collection.children or not all(map(_is_untouched, collection.objects))
        ):
            spare_the_designers()
        if len(collection.objects) != len(self._shown) or space != self._space:
            self._shown = {}
            _remove_orphans()
        self._space = None  # In case the work is interrupted.
        self._update_world(landscape, self.paths.read(scene))

        surfaces = self.world.surfaces
        made, self._is_whole = surfaces.parts_in_a_drag() if is_dragging else (surfaces.parts, True)
        made = self._at_their_levels(scene, made)
        self.terrain_parts = [part for key, part in made.items() if key.kind is Kind.TERRAIN]
        parts = {key.name: (part, key.kind is Kind.TERRAIN) for key, part in made.items()}
        built = ((it.surface.name, part) for it, own in self._bridges.items() for part in own)
        parts |= {f"{kind} {n}": (part, True) for n, (kind, part) in enumerate(built)}
        objects = {obj[PREVIEW_KEY]: obj for obj in collection.objects}
        remove_objects([obj for name, obj in objects.items() if name not in parts])
        for name, (part, casts_shadow) in parts.items():
            if self._shown.get(name) is not part:
                obj = objects.get(name) or _new_object(collection, name, casts_shadow)
                self._write_part(obj.data, part, space)
        self._landscape, self._space = landscape, space
        self._shown = {name: part for name, (part, _) in parts.items()}
        return has_changed

    def dress(self, scene: bpy.types.Scene, materials: Mapping[str, bpy.types.Material]) -> None:
        """Give the surfaces of each look a material. The others have their plain ones."""
        self._worn, collection = (
            {key: it.session_uid for key, it in materials.items()},
            preview_collection(scene),
        )
        for obj in collection.objects if collection else ():
            look, part = obj.data.get(_LOOK), self._shown.get(obj.get(PREVIEW_KEY))
            if look in materials:
                wear(obj.data, materials[look])
            elif part and look and not (obj.active_material and is_plain(obj.active_material)):
                wear(obj.data, surface_material(part.surface()))

    def previewed(self, scene: bpy.types.Scene, level: Level) -> Previewed:
        """For play, since on a large level the meshes take seconds to make."""
        surfaces, space = self.world.updated(level).surfaces, Space.of(scene)
        collection = preview_collection(scene)
        objects = [obj for obj in collection.objects if PREVIEW_KEY in obj] if collection else []
        by_stamp = {obj.data.get(_STAMP): obj.data for obj in objects}
        suffix = _stamp_in(space, "")
        meshes = {
            it.removesuffix(suffix): mesh
            for it, mesh in by_stamp.items()
            if it and it.endswith(suffix)
        }
        return Previewed(surfaces, meshes, space.metres_per_unit)

    def _write_part(self, mesh: bpy.types.Mesh, part: Part, space: Space) -> None:
        stamp = _stamp_in(space, part.stamp)
        if mesh.get(_STAMP) != stamp or not all(mesh.materials):
            same_triangles = bool(part.layout) and mesh.get(_LAYOUT) == part.layout
            surface = part.surface()
            material = by_session_uid(self._worn.get(surface.look, 0), bpy.data.materials)
            write_surface(mesh, surface, space, material, same_triangles=same_triangles)
            mesh[_STAMP], mesh[_LAYOUT], mesh[_LOOK] = stamp, part.layout, surface.look

    def _update_world(self, landscape: Landscape, paths: tuple[DocumentPath, ...]) -> None:
        level = Level(
            environment=landscape.environment,
            rivers=landscape.rivers,
            document=SceneDocument(paths=paths),
        )
        self.world = self.world.updated(level, ground=landscape.ground)
        self._bridges = {it: self._bridges.get(it) or _by_colour(it) for it in landscape.built}


def preview_collection(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    owner = str(scene.session_uid)
    return next(
        (item for item in scene.collection.children if item.get(PREVIEW_KEY) == owner), None
    )


def remove_previews() -> None:
    spare_the_designers()
    remove_objects([obj for obj in bpy.data.objects if PREVIEW_KEY in obj])
    bpy.data.batch_remove([item for item in bpy.data.collections if PREVIEW_KEY in item])


def spare_the_designers(*_: Any) -> None:
    """Part from the preview whatever the designer has made of it or put in it, so that it lasts."""
    for scene in bpy.data.scenes:
        for item in scene.collection.children_recursive:
            if item.get(PREVIEW_KEY) == str(scene.session_uid) and not _is_original(item):
                item.is_runtime_data = item.hide_select = False
                del item[PREVIEW_KEY], item[_ORIGINAL]
        if collection := preview_collection(scene):
            move_out(collection, scene, set(filter(_is_original, collection.objects)))
    lasting_copy = cache(_lasting_copy)
    for obj in bpy.data.objects:
        if PREVIEW_KEY in obj and any(PREVIEW_KEY not in it for it in obj.users_collection):
            for home in (it for it in obj.users_collection if PREVIEW_KEY in it):
                home.objects.unlink(obj)
            hand_over(obj, PREVIEW_KEY, _ORIGINAL)
        if obj.type == "MESH" and _STAMP in obj.data and obj.fieldwalk.role != GENERATED:
            point_at(obj, "data", lasting_copy(obj.data))


def _is_original(block: bpy.types.ID) -> bool:
    return block.get(_ORIGINAL) == str(block.session_uid)


def _is_untouched(obj: bpy.types.Object) -> bool:
    return _is_original(obj) and obj.users == obj.data.users == 1


def _lasting_copy(mesh: bpy.types.Mesh) -> bpy.types.Mesh:
    copy = mesh.copy()
    copy.name, copy.is_runtime_data = mesh.name.lstrip("."), False
    del copy[_STAMP], copy[_LAYOUT], copy[_LOOK]
    for slot, material in enumerate(copy.materials):
        if material and material.is_runtime_data:
            own = copy.materials[slot] = material.copy()
            own.name, own.is_runtime_data = material.name.lstrip("."), False
            for node in own.node_tree.nodes:
                if node.type == "TEX_IMAGE" and node.image.is_runtime_data:
                    node.image = lasting_image(node.image)
    return copy


def solid_colour_type(scene: bpy.types.Scene) -> str:
    """Only layered ground has a texture, and so can be seen beside the textures of a kit."""
    return "TEXTURE" if any(it.enabled for it in scene.fieldwalk_layers.layers) else "VERTEX"


def show_ground_colours(scene: bpy.types.Scene, shading: bpy.types.View3DShading) -> None:
    """In Solid shading, which otherwise shows grey tiles, each with an outline."""
    if shading.type == "SOLID":
        shading.color_type, shading.show_object_outline = solid_colour_type(scene), False
        shading.show_specular_highlight = False


def _by_colour(bridge: Structure) -> list[Part]:
    """Solid shading with textures gives a mesh one colour."""
    whole = bridge.surface.but(positions=bridge.surface.positions + bridge.origin)
    colours = np.asarray(whole.colors)[whole.triangles[:, 0]]
    return [
        Part(partial(whole.part, whole.triangles[(colours == it).all(axis=1)]))
        for it in np.unique(colours, axis=0)
    ]


def _stamp_in(space: Space, stamp: str) -> str:
    return f"{stamp} {space.metres_per_unit}"


def _remove_orphans() -> None:
    """What is left when the designer deletes a part of the preview."""
    remove_unused(obj for obj in bpy.data.objects if _is_original(obj))
    remove_unused(mesh for mesh in bpy.data.meshes if _STAMP in mesh)


def _new_collection(scene: bpy.types.Scene) -> bpy.types.Collection:
    for copied in [item for item in scene.collection.children if PREVIEW_KEY in item]:
        scene.collection.children.unlink(copied)  # It came with a copy of another scene.
    collection = bpy.data.collections.new("Ground Preview")
    collection[PREVIEW_KEY] = str(scene.session_uid)
    collection[_ORIGINAL] = str(collection.session_uid)
    collection.is_runtime_data = collection.hide_select = True
    add_member(scene.collection, collection)
    return collection


def _new_object(
    collection: bpy.types.Collection, name: str, casts_shadow: bool
) -> bpy.types.Object:
    obj = bpy.data.objects.new(f".{name}", bpy.data.meshes.new(f".{name}"))
    obj[PREVIEW_KEY], obj[_ORIGINAL], obj.fieldwalk.role = name, str(obj.session_uid), GENERATED
    obj.is_runtime_data = obj.data.is_runtime_data = obj.hide_select = True
    obj.visible_shadow = casts_shadow
    add_member(collection, obj)
    return obj
