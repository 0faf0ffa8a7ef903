"""A car, a pickup or a target as an object of the scene, which shows its model or a stand-in."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty, FloatVectorProperty, PointerProperty, StringProperty

from blender_addon.core.columns import column
from blender_addon.core.display.instancer import holds_instances, stop_instancing, write_instances
from blender_addon.core.display.ownership import remove_unused
from blender_addon.core.display.undoing import point_at
from blender_addon.core.properties.mirror import OpenMirror, scale_defaults
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import is_level, new_object, select_only, world_matrix
from blender_addon.core.space import Space, tidy, yaw
from blender_addon.core.ui.widgets import draw_optional
from blender_addon.core.watching import Edit, edited_objects
from blender_addon.ground.current import current_ground
from blender_addon.models.choice import ModelChoiceProperties, source_named
from blender_addon.models.properties import GEOMETRY_TYPES, instanced_collection
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.poses import pose_of
from blender_addon.objects.props.floors import landing
from blender_addon.objects.props.grounding import settle, standing_matrix
from blender_addon.objects.props.properties import prop_of
from engine_runtime.errors import InputError
from engine_runtime.records import Floats
from engine_runtime.rng import fnv

PLACED_FIELDS = ("id", "position", "rotation_y", "scale", "model")
_AS_MADE = "fieldwalk_as_made"  # On a stand-in's mesh, to tell whether it was edited since.


class Actor(OpenMirror):
    """A mix-in for the settings of one. The object's role names them: `fieldwalk_<role>`."""

    id_data: bpy.types.Object
    model: PointerProperty(type=ModelChoiceProperties)
    shown: StringProperty(options={"HIDDEN"})  # What its mesh was last made for.

    def stand_in_key(self) -> str:
        """Differs whenever the stand-in would."""
        return ""

    def stand_in(self, space: Space) -> bpy.types.Mesh:
        raise NotImplementedError

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        obj = self.id_data
        if reading is None:
            return {"id": obj.name, "position": (0, 0, 0)}
        matrix = standing_matrix(obj, reading.ground, space)
        return {
            "id": reading.id_of(obj),
            "position": tuple(round(part, 3) + 0.0 for part in space.point(matrix[:3, 3].tolist())),
            "rotation_y": round(yaw(matrix.tolist()), 5) + 0.0,
            "scale": round(tidy(np.linalg.norm(matrix[:3, :3], axis=0).max()), 5),
            "model": self.model.read(reading),
        }

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        obj = self.id_data
        obj.location, obj.rotation_euler.z = space.location(record.position), record.rotation_y
        obj.scale = (record.scale,) * 3
        if restoring and record.model is not None:
            self.model.restore(restoring, record.model)

    def refresh(self, space: Space) -> None:
        obj, source = self.id_data, self.model.source
        if obj.type != "MESH" or obj.mode != "OBJECT" or not obj.is_editable:
            return
        parts = _parts(source) if source else []
        wanted = f"stand-in {self.stand_in_key()}"
        if parts:
            layout = [part.name_full for part, _ in parts], (_centred(parts).round(3) + 0).tolist()
            wanted = f"model {fnv(str(layout))}"
        if wanted == self.shown:
            return
        old = obj.data
        stop_instancing(obj)
        is_new, self.shown = not self.shown, wanted
        mesh = bpy.data.meshes.new(obj.name) if parts else self.stand_in(space)
        if is_new:  # In the operator that adds it, so undo has no need of the empty mesh.
            obj.data = mesh
        else:
            point_at(obj, "data", mesh, _outdate)
        if parts:
            write_instances(obj, [part for part, _ in parts], range(len(parts)), _centred(parts))
        else:
            obj.data[_AS_MADE] = _content(obj.data)
        _retire(old)


class AddActor:
    """A mix-in for the operators that add one."""

    properties: Any
    model: StringProperty(
        name="Model",
        description="The object or collection to draw. Leave empty for a stand-in",
        options={"SKIP_SAVE"},
    )
    location: FloatVectorProperty(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"})
    rotation: FloatProperty(name="Rotation", subtype="ANGLE", options={"SKIP_SAVE"})

    def add(self, context: bpy.types.Context, name: str, role: str, collection: str) -> Any:
        """Gives the settings. Call `finish` when they are filled in."""
        scene, source = context.scene, source_named(self.model) if self.model else None
        self.location, on_ground = landing(scene, self)
        data = bpy.data.meshes.new(name)
        obj = new_object(
            scene, name, role, collection=collection, data=data, location=self.location
        )
        obj.rotation_euler.z, obj.lock_rotation = self.rotation, (True, True, False)
        prop_of(obj).on_ground = on_ground
        settings = actor_of(obj)
        scale_defaults(settings, Space.of(scene))
        if source:
            settings.model.choose(source)
        return settings

    def finish(self, context: bpy.types.Context, settings: Actor) -> None:
        space = Space.of(context.scene)
        settings.refresh(space)
        select_only(context, settings.id_data)
        context.view_layer.update()
        settle(settings.id_data, current_ground(context.scene), space)


def actor_of(obj: bpy.types.Object) -> Any:
    settings = getattr(obj, f"fieldwalk_{obj.fieldwalk.role}", None)
    return settings if isinstance(settings, Actor) else None


def read_actors(reading: Reading, role: str) -> Iterator[tuple[bpy.types.Object, Any]]:
    for obj in reading.objects(role):
        try:
            yield obj, actor_of(obj).to_record(reading.space, reading)
        except InputError as error:
            reading.error(obj, f"{error.place}: {error.cause}", error.cure)


def restore_actor(restoring: Restoring, record: Any, role: str, collection: str) -> Any:
    data = bpy.data.meshes.new(record.id)
    obj = restoring.new_object(record.id, role, collection=collection, data=data)
    obj.lock_rotation, settings = (True, True, False), actor_of(obj)
    settings.from_record(record, restoring.space, restoring)
    settings.refresh(restoring.space)
    return settings


def refresh_edited(scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    if is_level(scene):
        for obj in edited_objects(edits):
            if obj.fieldwalk.role and actor_of(obj):
                actor_of(obj).refresh(Space.of(scene))


def draw_placing(layout: bpy.types.UILayout, settings: Actor) -> None:
    settings.model.draw(layout, "Model")
    grounding = prop_of(settings.id_data)
    draw_optional(layout, grounding, "ground_offset", switch="on_ground", heading="On Ground")


def _outdate(obj: bpy.types.Object) -> None:
    actor_of(obj).shown = "lost in an undo"


def _content(mesh: bpy.types.Mesh) -> str:
    materials = [material and material.name for material in mesh.materials]
    return digest(column(mesh.vertices, "co", 3), len(mesh.polygons), materials)


def _retire(mesh: bpy.types.Mesh) -> None:
    """One that the designer assigned or edited stays in the file."""
    if mesh.users:
        return
    if mesh.get(_AS_MADE) == _content(mesh):
        paints = list(mesh.materials)
        remove_unused([mesh])
        remove_unused(paints)
    elif not any(mesh.materials) and (not mesh.vertices or holds_instances(mesh)):
        remove_unused([mesh])
    else:
        mesh.use_fake_user = True


def _parts(source: bpy.types.ID, depth: int = 0) -> list[tuple[bpy.types.Object, Floats]]:
    """The objects with faces in a model, each with its matrix in that model."""
    if isinstance(source, bpy.types.Collection):
        members, base = list(source.all_objects), np.eye(4)
        base[:3, 3] = -np.array(source.instance_offset)
    else:
        members = [source, *source.children_recursive]
        base = pose_of(source) @ np.array(world_matrix(source).inverted_safe())
    parts = []
    for obj in (obj for obj in members if not actor_of(obj)):
        matrix = base @ np.array(world_matrix(obj))
        if obj.type in GEOMETRY_TYPES:
            parts.append((obj, matrix))
        elif (inner := instanced_collection(obj)) and depth < 8:
            parts += [(part, matrix @ own) for part, own in _parts(inner, depth + 1)]
    return parts


def _centred(parts: list[tuple[bpy.types.Object, Floats]]) -> Floats:
    """Their matrices, moved so that the model stands on the middle of its base, as in play."""
    corners = np.vstack([np.array(obj.bound_box) @ m[:3, :3].T + m[:3, 3] for obj, m in parts])
    low, high = corners.min(axis=0), corners.max(axis=0)
    matrices = np.array([matrix for _, matrix in parts])
    matrices[:, :3, 3] -= (*(low[:2] + high[:2]) / 2, low[2])
    return matrices
