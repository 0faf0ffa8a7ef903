"""A character's model file: what its bones and clips add to the models' digest and export."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from blender_addon.core.display.scratch import ScratchScene
from blender_addon.core.scene import by_session_uid
from blender_addon.core.space import Space
from blender_addon.models.files.cache import ModelFile
from blender_addon.models.files.object_copies import ObjectCopies, mesh_sources
from blender_addon.models.files.texture_plan import VERSION
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.object_facts import (
    action_facts,
    animated_blocks,
    can_be_hashed,
    further_facts,
    object_facts,
    plain_settings,
    stand_alone,
)
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError

from .actions import clip_seconds, slot_for, unkeyed_pose
from .roles import model_objects
from .sampling import Sampler

_BONE_SWITCHES = ("use_deform", "use_inherit_rotation", "use_local_location")
_SESSION = uuid.uuid4().hex

type Clips = Mapping[str, bpy.types.Action]


class RigFile(ModelFile):
    """It is hashed only when read, since most readings of a scene never ask for it."""

    def __init__(
        self, scene: bpy.types.Scene, root: bpy.types.Object, clips: Clips, *, bakes: bool = True
    ) -> None:
        """Without `bakes`, a material that needs one gets its nearest look."""
        self._bakes = bakes
        self.label, self.scene, self._root = root.name, scene.session_uid, root.session_uid
        self._clips = {name: action.session_uid for name, action in clips.items()}

    @cached_property
    def key(self) -> str:  # type: ignore[override]
        scene, root, clips = self._found()
        objects = model_objects(root)
        # What the digest may have missed must not outlast a restart, or reach another file.
        scope = None if stand_alone(objects) else (_SESSION, self._root)
        further = further_facts(objects, clips.values())
        meshes = [obj for obj in objects if obj.type == "MESH" and self._bakes]
        textures = [bake.key for obj in meshes for bake in mesh_sources(scene, obj)]
        return self._digest and digest(self._digest, scope, VERSION, textures, *further)[:32]

    def read(self) -> bytes:
        form = self._found()[1].fieldwalk_rig
        is_unedited = form.kept_file and self._digest and form.kept_digest == self._digest
        return form.kept_file["content"] if is_unedited else super().read()

    def export(self, _shared: Traversal | None) -> bytes:
        scene, root, clips = self._found()
        with ObjectCopies(scene) as copies:
            copies.add(root, model_objects(root))
            for obj, copy in copies.of.items():
                if obj.pose and clips:
                    copy.data.pose_position, pose = "POSE", unkeyed_pose(obj, clips.values())
                    for bone, basis in zip(copy.pose.bones, pose, strict=True):
                        bone.matrix_basis = basis
            document = copies.exported(in_rest_pose=bool(clips), bakes=self._bakes)
            if clips:
                stage = copies.enter_context(ScratchScene())
                for copy in copies.of.values():
                    stage.collection.objects.link(copy)
                sampler = Sampler(document, stage, copies.of)
                for name, action in clips.items():
                    sampler.add_clip(name, action, clip_seconds(action, scene))
            return copies.finished(document)

    def store(self, content: bytes) -> None:
        with suppress(InputError):  # Nothing is baked from it, so it need not be on disk.
            super().store(content)

    @cached_property
    def _digest(self) -> str:
        return rig_digest(*self._found())

    def _found(self) -> tuple[bpy.types.Scene, bpy.types.Object, Clips]:
        root = by_session_uid(self._root, bpy.data.objects)
        clips = {name: by_session_uid(uid, bpy.data.actions) for name, uid in self._clips.items()}
        if not (root and all(clips.values())):
            raise InputError(self.label, "It or one of its actions was deleted", "Try again")
        return self.found_scene(), root, clips


def rig_digest(scene: bpy.types.Scene, root: bpy.types.Object, clips: Clips) -> str:
    """Empty if it cannot be told. An imported character stores it, so it must never change."""
    objects = model_objects(root)
    if not all(map(can_be_hashed, objects)):
        return ""
    items: list[Any] = [Space.of(scene), root.name]
    for obj in objects:
        items += object_facts(obj, scene.frame_current)
        items += _bone_facts(obj, clips) if obj.pose else ()
    for name, action in clips.items():
        slots = [slot_for(action, block) for block in animated_blocks(objects)]
        items += [name, clip_seconds(action, scene), tuple(action.frame_range)]
        items += [[slot and slot.handle for slot in slots], *action_facts(action)]
    return digest(*items)


def _bone_facts(obj: bpy.types.Object, clips: Clips) -> Iterator[Any]:
    for bone in obj.pose.bones:
        yield bone.name, bone.parent and bone.parent.name, bone.rotation_mode
        yield list(map(plain_settings, bone.constraints)), bone.bone.inherit_scale
        switches = [getattr(bone.bone, name) for name in _BONE_SWITCHES]
        yield from [switches] * (not all(switches))
        yield np.array([bone.bone.matrix_local, *[bone.matrix_basis] * (not clips)])
    yield np.array(unkeyed_pose(obj, clips.values()))
