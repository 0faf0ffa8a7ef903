"""What to hash of objects that are exported as they are stored, with modifiers and actions.

A still model is hashed by its evaluated mesh instead. Saved files hold digests of these facts, so
a new one belongs in `further_facts`.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from blender_addon.core.columns import column

from .digests import material_facts, mesh_digest

_ONLY_FOR_SHOW = ("is_active", "show_expanded", "active")
_MODIFIER_WEIGHTS = ("crease_edge", "crease_vert", "bevel_weight_edge", "bevel_weight_vert")
_EASED = 3  # The first kind of interpolation that has an easing.


def animated_blocks(objects: Iterable[bpy.types.Object]) -> Iterator[bpy.types.ID]:
    for obj in objects:
        yield obj
        if keys := getattr(obj.data, "shape_keys", None):
            yield keys


def can_be_hashed(obj: bpy.types.Object) -> bool:
    """A node tree may read anything in the scene. Curves and texts are too rare to be worth it."""
    has_nodes = any(modifier.type == "NODES" for modifier in obj.modifiers)
    return obj.type in ("MESH", "ARMATURE", "EMPTY") and not has_nodes


def stand_alone(objects: Sequence[bpy.types.Object]) -> bool:
    """Whether their facts tell all. Drivers, constraints and most modifiers read other data."""
    animations = filter(None, (block.animation_data for block in animated_blocks(objects)))
    bones = [bone for obj in objects if obj.pose for bone in obj.pose.bones]
    modifiers = (modifier for obj in objects for modifier in obj.modifiers)
    return (
        all(it.type == "ARMATURE" and it.object in objects for it in modifiers)
        and not any(obj.instance_type != "NONE" for obj in objects)
        and not any(holder.constraints for holder in (*objects, *bones))
        and not any(animation.drivers for animation in animations)
    )


def object_facts(obj: bpy.types.Object, frame: int) -> Iterator[Any]:
    """Of one that has a parent, and without its bones."""
    yield obj.name, obj.type, obj.hide_render, obj.parent.name, obj.parent_bone
    yield np.array([obj.matrix_parent_inverse, obj.matrix_basis])
    yield [plain_settings(item) for item in (*obj.modifiers, *obj.constraints)]
    for target in _outside_targets(obj):
        yield np.array(obj.matrix_world.inverted_safe() @ target.matrix_world).round(4) + 0.0
        if points := getattr(target.data, "vertices", None):
            yield column(points, "co", 3)
        elif target.type == "LATTICE":
            yield column(target.data.points, "co_deform", 3)
    yield [
        slot.material and material_facts(slot.material, frame).digest for slot in obj.material_slots
    ]
    for block in animated_blocks([obj]):
        for curve in block.animation_data.drivers if block.animation_data else ():
            targets = [target for item in curve.driver.variables for target in item.targets]
            yield curve.data_path, plain_settings(curve.driver), list(map(plain_settings, targets))
    if obj.type == "MESH":
        yield from _mesh(obj)


def further_facts(
    objects: Iterable[bpy.types.Object], actions: Iterable[bpy.types.Action]
) -> Iterator[Any]:
    """For the cache's keys alone, which no saved file holds."""
    for obj in objects:
        yield obj.parent_type, obj.rotation_mode, obj.show_only_shape_key
        if keys := getattr(obj.data, "shape_keys", None):
            yield keys.use_relative, [(key.slider_min, key.slider_max) for key in keys.key_blocks]
        if obj.pose:
            yield obj.data.pose_position
            yield [(it.length, it.use_connect, it.use_relative_parent) for it in obj.data.bones]
    for bag in (bag for action in actions for bag in _channelbags(action)):
        yield bag.slot_handle, [group.name for group in bag.groups if group.mute]


def _mesh(obj: bpy.types.Object) -> Iterator[Any]:
    mesh = obj.data
    if mesh.polygons:
        yield mesh_digest(mesh, column(mesh.vertices, "co", 3), obj)
    if obj.vertex_groups:
        yield obj.vertex_groups.keys()
        yield np.array([(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups])
    for key in mesh.shape_keys.key_blocks if mesh.shape_keys else ():
        yield from ((key.name, key.value, key.mute), column(key.points, "co", 3))
        if key.vertex_group or key.relative_key != mesh.shape_keys.reference_key:
            yield key.vertex_group, key.relative_key.name
    if any(modifier.type != "ARMATURE" for modifier in obj.modifiers):
        for name in filter(mesh.attributes.get, _MODIFIER_WEIGHTS):
            yield column(mesh.attributes[name].data, "value")


def _outside_targets(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """The objects that its modifiers follow, other than rigs."""
    names = ("object", "target", "mirror_object", "offset_object", "origin")
    found = (getattr(item, name, None) for item in obj.modifiers for name in names)
    return [it for it in found if isinstance(it, bpy.types.Object) and it.type != "ARMATURE"]


def action_facts(action: bpy.types.Action) -> Iterator[Any]:
    for bag in _channelbags(action):
        for curve in bag.fcurves:
            yield curve.data_path, curve.array_index, curve.mute, curve.extrapolation
            yield list(map(plain_settings, curve.modifiers))
            points = curve.keyframe_points
            yield from (column(points, name, 2) for name in ("co", "handle_left", "handle_right"))
            yield (kinds := column(points, "interpolation"))
            if (kinds >= _EASED).any():
                yield [(it.easing, it.back, it.amplitude, it.period) for it in points]


def _channelbags(action: bpy.types.Action) -> list[bpy.types.ActionChannelbag]:
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def plain_settings(struct: Any) -> list[Any]:
    """Its own plain properties, and the names of the data that it points to."""
    found = []
    for prop in struct.bl_rna.properties:
        if prop.identifier in _ONLY_FOR_SHOW or prop.is_readonly or prop.type == "COLLECTION":
            continue
        value = getattr(struct, prop.identifier)
        if prop.type == "POINTER":
            found.append(getattr(value, "name", None))
        else:
            is_array = getattr(prop, "is_array", False)
            found.append(np.array(value).tolist() if is_array else value)
    return found
