"""One scene's ground objects as a GroundPlan. It reads again only what has been edited."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import bpy

from blender_addon.core.finite import check_group, check_object
from blender_addon.core.scene import caught_up, is_level, is_version_1
from blender_addon.core.space import Space
from blender_addon.core.visibility import Visibility, view_layer_of
from engine_runtime.authoring.areas import compile_terrain
from engine_runtime.authoring.compiler import Compiler, Landscape
from engine_runtime.authoring.plan import Area, Course, GroundPlan, TerrainSettings
from engine_runtime.checks.limits import MAX_SIDE, check_terrain
from engine_runtime.errors import InputError, Problem
from engine_runtime.ground.grid import VERTEX_CEILING, Grid
from engine_runtime.level.environment import Sculpt, Terrain
from engine_runtime.records import decode
from engine_runtime.records.text import parse_json

from .objects import AREA_ROLES, GROUND, ROAD, read_area, read_course
from .relief import Shaped, read_relief, under_heightmap

ROLES = (ROAD, GROUND, *AREA_ROLES)
PREVIEW_KEY = "fieldwalk_part"


class Tracker:
    """Objects are known by session_uid. Call `forget_objects` whenever references may be stale."""

    def __init__(self) -> None:
        self.members: dict[int, bpy.types.Object] = {}
        self.items: dict[int, Area | Course | InputError] = {}
        self.landscape: Landscape | None = None
        self.is_stale = True
        self.is_dragging = False
        self._compiler = Compiler()
        self._plan, self._space = GroundPlan(), Space()
        self._shaped, self._terrain_problems = Shaped(), list[Problem]()
        self._imported_sculpt = ""
        self._edited: set[int] = set()
        self._sizes: dict[int, tuple[int, int]] = {}
        self._layers: set[int] = set()
        self._must_scan = self._must_read_terrain = self._must_shape = True

    def forget_objects(self) -> None:
        self.members, self.is_dragging = {}, False
        self.is_stale = self._must_scan = self._must_read_terrain = self._must_shape = True

    def note_settings(self) -> None:
        self.is_stale = self._must_read_terrain = True

    def note_relief(self) -> None:
        self.is_stale = self._must_shape = True

    def note_object(self, obj: bpy.types.Object) -> None:
        uid, is_ours = obj.session_uid, obj.fieldwalk.role in ROLES
        if is_ours != (uid in self.members):
            self.is_stale = self._must_scan = True
        if is_ours:
            self._edited.add(uid)
            self.is_stale = True

    def note_materials(self) -> None:
        """A road knows its materials by name."""
        for uid, item in self.items.items():
            if isinstance(item, Course) and item.materials:
                self._edited.add(uid)
                self.is_stale = True

    def note_collection(self, collection: bpy.types.Collection) -> None:
        """An object that leaves is not reported, but its collection is."""
        size = len(collection.objects), len(collection.children)
        if self._sizes.get(collection.session_uid) != size and PREVIEW_KEY not in collection:
            self._sizes[collection.session_uid] = size
            self.is_stale = self._must_scan = True
        if collection.is_embedded_data:  # The scene's own, which is all that an exclusion reports.
            scene = next((it for it in bpy.data.scenes if it.collection == collection), None)
            if scene and _layer_uids(Visibility(scene, view_layer_of(scene))) != self._layers:
                self.is_stale = self._must_scan = True

    def update(
        self, scene: bpy.types.Scene, id_of: Callable[[bpy.types.Object], str] | None = None
    ) -> Landscape:
        space = Space.of(scene)
        if space != self._space:
            self._space = space
            self.forget_objects()
        self.is_stale |= self._compiler.is_hurried and not self.is_dragging
        if self.landscape and not self.is_stale:
            return self.landscape
        if self._must_scan or not all_exist(self.members.values()):
            self._scan(scene)
        for uid in self._edited & self.members.keys():
            self._read(uid, id_of or _stored_id)
        self._edited.clear()
        if self._must_read_terrain:
            self._read_terrain(scene)
        if self._must_shape:
            self._shape(scene)

        listed = [item for item in self.items.values() if not isinstance(item, InputError)]
        listed.sort(key=lambda item: (item.settings.order, item.id))
        plan = replace(
            self._plan,
            relief=self._shaped.relief,
            areas=tuple(item for item in listed if isinstance(item, Area)),
            courses=tuple(item for item in listed if isinstance(item, Course)),
        )
        self.landscape = self._compiler.compile(plan, is_dragging=self.is_dragging)
        self.is_stale = False
        return self.landscape

    def problems(self) -> list[Problem]:
        """Those found in reading. The compiled roads are checked separately."""
        return [*self._terrain_problems, *self._shaped.problems] + [
            Problem.of(error, place=obj.name, subject=obj.fieldwalk.id)
            for obj, error in self.listed()
            if isinstance(error, InputError)
        ]

    def listed(self) -> list[tuple[bpy.types.Object, Area | Course | InputError | None]]:
        """As of the last update. Nothing, if an object has been deleted since."""
        members = self.members if all_exist(self.members.values()) else {}
        return [(obj, self.items.get(uid)) for uid, obj in members.items()]

    def objects(self, *roles: str) -> list[bpy.types.Object]:
        """In the order in which they shape the ground."""
        found = [obj for obj, _ in self.listed() if obj.fieldwalk.role in roles]
        return sorted(found, key=lambda obj: (settings_of(obj).order, _stored_id(obj)))

    def _scan(self, scene: bpy.types.Scene) -> None:
        visibility = Visibility(scene, view_layer_of(scene))
        ours = (obj for obj in scene.objects if obj.fieldwalk.role in ROLES)
        members = {obj.session_uid: obj for obj in ours if obj in visibility.included}
        self._layers = _layer_uids(visibility)
        self._edited |= members.keys() - self.members.keys()
        self._must_shape |= bool(self.members.keys() - members.keys() - self.items.keys())
        self.items = {uid: item for uid, item in self.items.items() if uid in members}
        self.members, self._must_scan = members, False
        for collection in (scene.collection, *scene.collection.children_recursive):
            self._sizes[collection.session_uid] = len(collection.objects), len(collection.children)

    def _read(self, uid: int, id_of: Callable[[bpy.types.Object], str]) -> None:
        obj = self.members[uid]
        is_mesh = obj.fieldwalk.role == GROUND
        self._must_shape |= is_mesh
        try:
            check_object(obj)
            if is_mesh:
                self.items.pop(uid, None)
                return
            reader = read_course if obj.fieldwalk.role == ROAD else read_area
            item = reader(obj, id_of(obj), self._space)
            if item != self.items.get(uid):  # What is kept is later compared by identity.
                self.items[uid] = item
        except InputError as error:
            self.items[uid] = error

    def _read_terrain(self, scene: bpy.types.Scene) -> None:
        group, self._terrain_problems = scene.fieldwalk_terrain, []
        try:
            check_group(group, "Terrain")
            settings = group.to_record(self._space)
            terrain = compile_terrain(settings) if is_level(scene) else None
        except InputError as error:
            self._terrain_problems.append(Problem.of(error, place="Terrain"))
            settings, terrain = TerrainSettings(), None
        if terrain and group.shape == "HEIGHTMAP":
            terrain = under_heightmap(terrain, group, self._space)
        try:
            if terrain:
                check_terrain(terrain)
        except InputError as error:
            self._terrain_problems.append(Problem.of(error, place="Terrain"))
            terrain = terrain and _stand_in(terrain)

        sculpt, text = self._plan.sculpt, group.imported_sculpt
        if text != self._imported_sculpt:
            sculpt = decode(Sculpt, parse_json(text)) if text else None
        # Release 1 sculpted on at most a million nodes, under a grid of up to 2049 by 2049.
        most = 2049**2 if is_version_1(scene) and settings.density == "SEGMENTS" else VERTEX_CEILING
        is_fine = terrain and Grid.of(terrain).vertices > most
        self._plan = GroundPlan(
            terrain=terrain,
            sculpt_cell_size=0.0 if is_fine else settings.sculpt_cell_size,
            soft_shore=settings.soft_shore or None,
            sculpt=sculpt,
            unknown=parse_json(group.unknown_keys or "{}"),
        )
        self._imported_sculpt, self._must_read_terrain, self._must_shape = text, False, True

    def _shape(self, scene: bpy.types.Scene) -> None:
        shaped, plan = Shaped(), self._plan
        if plan.terrain:
            usable = (obj for obj in self.objects(GROUND) if obj.session_uid not in self.items)
            meshes = {(obj.modifiers and caught_up(obj)) or obj: obj for obj in usable}
            shaped = read_relief(scene, plan.terrain, plan.sculpt_cell_size, list(meshes))
            names = {mesh.name: obj.name for mesh, obj in meshes.items()}
            named = (replace(it, place=names.get(it.place, it.place)) for it in shaped.problems)
            shaped = shaped._replace(problems=tuple(named))
        if shaped.relief is self._shaped.relief or shaped.relief == self._shaped.relief:
            shaped = shaped._replace(relief=self._shaped.relief)
        self._shaped, self._must_shape = shaped, False


def settings_of(obj: bpy.types.Object) -> Any:
    own = {ROAD: "fieldwalk_road", GROUND: "fieldwalk_ground"}
    return getattr(obj, own.get(obj.fieldwalk.role, "fieldwalk_region"))


def _layer_uids(visibility: Visibility) -> set[int]:
    return {it.session_uid for it in visibility.collections if PREVIEW_KEY not in it}


def _stored_id(obj: bpy.types.Object) -> str:
    """A linked object may have none, or share its id with another."""
    return obj.name_full if obj.library else obj.fieldwalk.id or obj.name


def all_exist(objects: Iterable[bpy.types.Object]) -> bool:
    try:
        return all(obj.users for obj in objects)
    except ReferenceError:
        return False


def _stand_in(terrain: Terrain) -> Terrain:
    """Coarse ground to work on until the designer has cured the settings."""
    bounds = replace(terrain.bounds, w=_fitting(terrain.bounds.w), d=_fitting(terrain.bounds.d))
    return replace(terrain, bounds=bounds, cell_size=None, segments=256)


def _fitting(side: float) -> float:
    return min(max(side, 1.0), MAX_SIDE)
