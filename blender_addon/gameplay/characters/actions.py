"""A model's actions as clips: which they are, how long they last and how their root travels."""

import re
from collections.abc import Iterable, Iterator

import bpy
import numpy as np
from bpy_extras.anim_utils import action_get_channelbag_for_slot
from mathutils import Matrix

from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from blender_addon.models.scene.object_facts import animated_blocks
from engine_runtime.level.gameplay.characters import RootTrack

from .roles import model_objects

_BONE_PATH = re.compile(r'pose\.bones\["(.+?)"\]')
_CHANNELS = ("location", "rotation", "scale")
_ROOT_KEYS_PER_SECOND = 30
_MOST_ROOT_KEYS = 2000


def clip_name(action: bpy.types.Action) -> str:
    """The action's name, less the number that Blender added to keep it apart from another's."""
    stem = action.fieldwalk_clip
    return stem if stem and re.fullmatch(rf"{re.escape(stem)}\.\d+", action.name) else action.name


def assigned(block: bpy.types.ID) -> dict[bpy.types.Action, bpy.types.ActionSlot]:
    """Its active action, and those in the NLA editor, where importers stash them."""
    if not (data := block.animation_data):
        return {}
    users = [data, *(strip for track in data.nla_tracks for strip in track.strips)]
    return {user.action: user.action_slot for user in users if user.action and user.action_slot}


def slot_for(action: bpy.types.Action, block: bpy.types.ID) -> bpy.types.ActionSlot | None:
    """The part of an action that moves this object or these shape keys, if any does."""
    if slot := assigned(block).get(action):
        return slot
    slots = [slot for slot in action.slots if slot.target_id_type in (block.id_type, "UNSPECIFIED")]
    if named := next((slot for slot in slots if slot.name_display == block.name), None):
        return named
    if getattr(block, "type", "") != "ARMATURE":
        return None
    for slot in slots:
        paths = (_BONE_PATH.match(curve.data_path) for curve in _curves(action, slot))
        bones = {path[1] for path in paths if path}
        if 2 * sum(bone in block.data.bones for bone in bones) > len(bones):
            return slot
    return None


def fits(action: bpy.types.Action, root: bpy.types.Object) -> bool:
    return any(slot_for(action, block) for block in animated_blocks(model_objects(root)))


def own_actions(root: bpy.types.Object) -> list[bpy.types.Action]:
    """Those that the model uses or has stashed, and those that were keyed on it."""
    blocks = list(animated_blocks(model_objects(root)))
    names = {(block.id_type, block.name) for block in blocks}
    found = {action for block in blocks for action in assigned(block)}
    for action in bpy.data.actions:
        if any((slot.target_id_type, slot.name_display) in names for slot in action.slots):
            found.add(action)
    return sorted(found, key=lambda action: action.name_full)


def keyed_channels(action: bpy.types.Action, block: bpy.types.ID) -> set[tuple[str, str]]:
    """Each as its owner's path, and a word such as "rotation" whatever its mode."""
    slot = slot_for(action, block)
    paths = {curve.data_path.rpartition(".") for curve in _curves(action, slot)} if slot else ()
    return {(owner, channel.partition("_")[0]) for owner, _, channel in paths}


def unkeyed_pose(obj: bpy.types.Object, clips: Iterable[bpy.types.Action]) -> list[Matrix]:
    """Each bone's pose less what an action keys, which would make it depend on the frame."""
    keyed = {key for action in {*clips, *assigned(obj)} for key in keyed_channels(action, obj)}
    pose = []
    for bone in obj.pose.bones:
        parts = zip(_CHANNELS, bone.matrix_basis.decompose(), strict=True)
        path = bone.path_from_id()
        pose.append(
            Matrix.LocRotScale(*(None if (path, key) in keyed else it for key, it in parts))
        )
    return pose


def stash(block: bpy.types.ID, action: bpy.types.Action) -> None:
    track = (block.animation_data or block.animation_data_create()).nla_tracks.new()
    track.name = action.name
    track.strips.new(action.name, 1, action).action_slot = action.slots[0]
    track.mute = True


def clip_seconds(action: bpy.types.Action, scene: bpy.types.Scene) -> float:
    start, end = action.frame_range
    return round((end - start) * scene.render.fps_base / scene.render.fps, 4)


def root_track(
    action: bpy.types.Action, root: bpy.types.Object, bone: str, scene: bpy.types.Scene
) -> RootTrack | None:
    """How `bone` travels, or else the topmost bone or object whose location the action changes."""
    seconds = clip_seconds(action, scene)
    count = min(round(seconds * _ROOT_KEYS_PER_SECOND) + 1, _MOST_ROOT_KEYS)
    start, end = action.frame_range
    frames = np.linspace(start, end, max(count, 2))
    for name, curves, frame_of in _locations(action, root):
        if bone and name != bone:
            continue
        local = np.zeros((len(frames), 3))
        for curve in curves:
            local[:, curve.array_index] = [curve.evaluate(frame) for frame in frames]
        points = Space.of(scene).points((local - local[0]) @ np.array(frame_of.to_3x3()).T)
        if np.abs(points).max() > 1e-4:
            times = np.linspace(0, seconds, len(frames))
            return RootTrack(times=times.round(4), values=points.round(4).ravel() + 0.0)
    return None


def _locations(
    action: bpy.types.Action, root: bpy.types.Object
) -> Iterator[tuple[str, list[bpy.types.FCurve], Matrix]]:
    """Parents first: a name, its location's curves, and from their axes to the model's."""
    into_model = world_matrix(root).inverted_safe()
    for obj in model_objects(root):
        if slot := slot_for(action, obj):
            curves = _curves(action, slot)
            parent = into_model @ world_matrix(obj.parent) @ obj.matrix_parent_inverse
            yield obj.name, [curve for curve in curves if curve.data_path == "location"], parent
            for bone in obj.pose.bones if obj.pose else ():
                path, rest = bone.path_from_id("location"), bone.bone.matrix_local
                own = [curve for curve in curves if curve.data_path == path]
                yield bone.name, own, into_model @ world_matrix(obj) @ rest


def _curves(action: bpy.types.Action, slot: bpy.types.ActionSlot) -> list[bpy.types.FCurve]:
    bag = action_get_channelbag_for_slot(action, slot)
    return list(bag.fcurves) if bag else []
