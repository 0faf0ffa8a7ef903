"""Fit to Room."""

from itertools import pairwise
from typing import Any

import bpy
import bmesh
import numpy as np
from bpy.props import BoolProperty
from mathutils import Matrix, Vector

from blender_addon.audio import zones
from blender_addon.audio.library import find_sound
from blender_addon.audio.properties.zones import set_half_size
from blender_addon.audio.zone_meshes import show_as_zone
from blender_addon.core.conversion import world_of
from blender_addon.core.scene import role_of, select_only
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.models.level_collision import collides_by_meshes
from engine_runtime import cures
from engine_runtime.authoring.rooms import Room, room_at
from engine_runtime.errors import InputError
from engine_runtime.geometry.ranges import runs

from .sounds import sound_argument
from .zones import INDOOR_FADE, add_zone

_BOX_SHARE = 0.93  # A room that fills so much of the rectangle round it is a box.
_HALL_VOLUME = 600.0  # In cubic metres.
_CORRIDOR_RATIO = 4.0


class FIELDWALK_OT_fit_zone_to_room(LevelOperator):
    """Fill the room round the 3D cursor with the selected zone, or with a new interior"""

    bl_idname = "fieldwalk.fit_zone_to_room"
    bl_label = "Fit Zone to Room"

    sound: sound_argument()  # Of a new interior.
    is_new: BoolProperty(
        name="New Zone", description="Add one, also if a zone is selected", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return "Add an interior zone that fills the room round the 3D cursor" * properties.is_new

    def run(self, context: bpy.types.Context) -> None:
        scene, space = context.scene, Space.of(context.scene)
        if not collides_by_meshes(scene):
            cause = "The level collides by boxes, so it does not know its rooms"
            raise InputError(scene.name, cause, cures.COLLIDE_WITH_MESHES)
        room = room_at(world_of(scene).solids, space.point(scene.cursor.location))
        cells, obj = np.argwhere(room.plan), context.object
        low, high = cells.min(axis=0), cells.max(axis=0) + 1
        size = np.array([*(high - low) * room.cell, room.height])
        is_box = len(cells) >= _BOX_SHARE * np.prod(high - low)
        is_chosen = role_of(obj) == zones.ROLE and obj.select_get() and obj.type != "CURVE"
        is_chosen = is_chosen and not self.is_new
        mesh = None if is_box and not (is_chosen and obj.type == "MESH") else _mesh_of(room, space)
        if not is_chosen:
            sound = find_sound(self.sound)
            obj = _add_interior(scene, mesh, size)
            obj.fieldwalk_zone.sound = sound
        elif mesh:
            obj = _with_mesh(scene, obj, mesh)
        placing = Matrix.Translation(space.location(room.origin)) @ Matrix.Rotation(
            room.turn, 4, "Z"
        )
        x, z = (low + high) / 2 * room.cell
        middle = Matrix.Translation(space.location((x, room.height / 2, z)))
        obj.matrix_world = placing @ middle
        if mesh:
            mesh.transform(middle.inverted())
            show_as_zone(obj)
        else:
            obj.fieldwalk_zone.shape = "BOX"
            set_half_size(obj, Vector(size * space.units(0.5)))
        select_only(context, obj)


def _add_interior(
    scene: bpy.types.Scene, mesh: bpy.types.Mesh | None, size: np.typing.NDArray[np.float64]
) -> bpy.types.Object:
    obj = add_zone(scene, "Room", "MESH" if mesh else "BOX", mesh)
    settings, is_long = obj.fieldwalk_zone, size[:2].max() > _CORRIDOR_RATIO * size[:2].min()
    settings.priority, settings.fade = 1, Space.of(scene).units(INDOOR_FADE)
    settings.reverb = "CORRIDOR" if is_long else "HALL" if size.prod() > _HALL_VOLUME else "ROOM"
    return obj


def _with_mesh(
    scene: bpy.types.Scene, obj: bpy.types.Object, mesh: bpy.types.Mesh
) -> bpy.types.Object:
    """An empty cannot become a mesh, so another object takes its name, id and settings."""
    if obj.type == "MESH":
        obj.data = mesh
        return obj
    other, name, identifier = add_zone(scene, "Room", "MESH", mesh), obj.name, obj.fieldwalk.id
    for key in ("sound", "fade", "gain", "priority", "outside", "reverb", "reverb_amount", "extra"):
        setattr(other.fieldwalk_zone, key, getattr(obj.fieldwalk_zone, key))
    obj.select_set(False)
    bpy.data.objects.remove(obj)
    other.name, other.fieldwalk.id = name, identifier
    return other


def _mesh_of(room: Room, space: Space) -> bpy.types.Mesh:
    """In the plan's own space."""
    solid, corners = bmesh.new(), dict[tuple[int, int], bmesh.types.BMVert]()
    rows = [runs(row) for row in room.plan]
    # A face for each cell would take seconds to dissolve. Strips share the corners of their ends.
    ends = [sorted({z for run in a + b for z in run}) for a, b in pairwise([[], *rows, []])]
    for x, (start, stop) in ((x, run) for x, row in enumerate(rows) for run in row):
        near, far = ([(at, z) for z in ends[at] if start <= z <= stop] for at in (x, x + 1))
        outline = far + near[::-1]
        for a, b in (it for it in outline if it not in corners):
            corners[a, b] = solid.verts.new(space.location((a * room.cell, 0, b * room.cell)))
        solid.faces.new([corners[it] for it in outline])
    solid.normal_update()
    bmesh.ops.dissolve_limit(solid, angle_limit=0.01, verts=solid.verts, edges=solid.edges)
    raised = bmesh.ops.extrude_face_region(solid, geom=solid.faces[:])["geom"]
    tops = [it for it in raised if isinstance(it, bmesh.types.BMVert)]
    bmesh.ops.translate(solid, verts=tops, vec=(0, 0, space.units(room.height)))
    bmesh.ops.recalc_face_normals(solid, faces=solid.faces)
    solid.to_mesh(mesh := bpy.data.meshes.new("Room"))
    solid.free()
    return mesh
