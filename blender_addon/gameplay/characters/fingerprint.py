"""A digest of all that goes into a character's GLB."""

from collections.abc import Iterator, Mapping
from typing import Any

import bpy
import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.space import Space
from blender_addon.models.scene.digests import digest, material_facts, mesh_digest

from .actions import animated_blocks, clip_seconds, slot_for, unkeyed_pose
from .roles import model_objects

_ONLY_FOR_SHOW = ("is_active", "show_expanded", "active")
_BONE_SWITCHES = ("use_deform", "use_inherit_rotation", "use_local_location")
_MODIFIER_WEIGHTS = ("crease_edge", "crease_vert", "bevel_weight_edge", "bevel_weight_vert")
_EASED = 3  # The first kind of interpolation that has an easing.


def fingerprint(
    scene: bpy.types.Scene, root: bpy.types.Object, clips: Mapping[str, bpy.types.Action]
) -> str:
    objects = model_objects(root)
    items: list[Any] = [Space.of(scene), root.name]
    for obj in objects:
        items += _object(obj, clips, scene.frame_current)
    for name, action in clips.items():
        slots = [slot_for(action, block) for block in animated_blocks(objects)]
        items += [name, clip_seconds(action, scene), tuple(action.frame_range)]
        items += [[slot and slot.handle for slot in slots], *_keys(action)]
    return digest(*items)


def _object(
    obj: bpy.types.Object, clips: Mapping[str, bpy.types.Action], frame: int
) -> Iterator[Any]:
    yield obj.name, obj.type, obj.hide_render, obj.parent.name, obj.parent_bone
    yield np.array([obj.matrix_parent_inverse, obj.matrix_basis])
    yield [_settings(item) for item in (*obj.modifiers, *obj.constraints)]
    for modifier in obj.modifiers:
        if modifier.type == "NODES":  # Its tree may read anything in the scene.
            yield np.random.default_rng().random()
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
            yield curve.data_path, _settings(curve.driver), list(map(_settings, targets))
    if obj.type == "MESH":
        yield from _mesh(obj)
    elif obj.pose:
        for bone in obj.pose.bones:
            yield bone.name, bone.parent and bone.parent.name, bone.rotation_mode
            yield list(map(_settings, bone.constraints)), bone.bone.inherit_scale
            switches = [getattr(bone.bone, name) for name in _BONE_SWITCHES]
            yield from [switches] * (not all(switches))
            yield np.array([bone.bone.matrix_local, *[bone.matrix_basis] * (not clips)])
        yield np.array(unkeyed_pose(obj, clips.values()))
    elif obj.data:  # A curve or a text: too rare to be worth knowing its content.
        yield np.random.default_rng().random()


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


def _keys(action: bpy.types.Action) -> Iterator[Any]:
    strips = [strip for layer in action.layers for strip in layer.strips]
    for bag in (bag for strip in strips for bag in strip.channelbags):
        for curve in bag.fcurves:
            yield curve.data_path, curve.array_index, curve.mute, curve.extrapolation
            yield list(map(_settings, curve.modifiers))
            points = curve.keyframe_points
            yield from (column(points, name, 2) for name in ("co", "handle_left", "handle_right"))
            yield (kinds := column(points, "interpolation"))
            if (kinds >= _EASED).any():
                yield [(it.easing, it.back, it.amplitude, it.period) for it in points]


def _settings(struct: Any) -> list[Any]:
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
