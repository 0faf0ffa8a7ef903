"""A character's objects and actions as a GLB. Blender's exporter works on copies of them."""

from collections.abc import Mapping
from contextlib import ExitStack

import bpy
from mathutils import Matrix

from bake.gltf import Document, read_bytes, to_glb
from blender_addon.core.display.scratch import ScratchScene
from blender_addon.core.space import Space
from blender_addon.models.files.glb import objects_glb
from blender_addon.models.scene.evaluation import by_session_uid
from engine_runtime.errors import InputError

from .actions import animated_blocks, clip_seconds, unkeyed_pose
from .fingerprint import fingerprint
from .roles import model_objects
from .sampling import Sampler

_REMEMBERED = 16

type Clips = Mapping[str, bpy.types.Action]

_recent: dict[str, bytes] = {}  # By fingerprint, so that playing again starts at once.


def playing_url(url: str) -> str:
    """A scene also offers its model with only the clips that play, which is quicker to make."""
    return f"{url}#playing"


def model_bytes(scene_uid: int, root_uid: int, clip_uids: Mapping[str, int]) -> bytes:
    """Looks everything up again, since undo frees what a reference points to."""
    scene = by_session_uid(scene_uid, bpy.data.scenes)
    root = by_session_uid(root_uid, bpy.data.objects)
    clips = {name: by_session_uid(uid, bpy.data.actions) for name, uid in clip_uids.items()}
    if not (scene and root and all(clips.values())):
        raise InputError("", "A character or one of its actions was deleted meanwhile", "Try again")
    key, rig = fingerprint(scene, root, clips), root.fieldwalk_rig
    if rig.kept_file and rig.kept_digest == key:
        return rig.kept_file["content"]
    content = _recent.pop(key, None) or _export(scene, root, clips)
    _recent[key] = content
    if len(_recent) > _REMEMBERED:
        del _recent[next(iter(_recent))]
    return content


def _export(scene: bpy.types.Scene, root: bpy.types.Object, clips: Clips) -> bytes:
    with ExitStack() as cleanup:
        copies = _copies(root, clips, cleanup)
        copies[root].matrix_basis = Matrix.Scale(Space.of(scene).metres_per_unit, 4)
        try:
            content = objects_glb(
                copies.values(),
                scene.frame_current,
                export_apply=True,
                export_animations=False,
                export_current_frame=True,
                export_rest_position_armature=bool(clips),
                export_all_vertex_colors=False,
            )
        except RuntimeError as error:
            cause = f"Blender cannot export it as glTF ({str(error).strip()[-200:]})"
            raise InputError(root.name, cause, "Try File > Export > glTF 2.0 on it") from None
        document = read_bytes(content)
        if clips:
            stage = cleanup.enter_context(ScratchScene())
            for copy in copies.values():
                stage.collection.objects.link(copy)
            sampler = Sampler(document, stage, copies)
            for name, action in clips.items():
                sampler.add_clip(name, action, clip_seconds(action, scene))
        _name_as_originals(document, copies)
    _drop_idle_top(document)
    return to_glb(document)


def _copies(
    root: bpy.types.Object, clips: Clips, cleanup: ExitStack
) -> dict[bpy.types.Object, bpy.types.Object]:
    made: list[bpy.types.ID] = []
    cleanup.callback(bpy.data.batch_remove, made)
    copies = {root: bpy.data.objects.new(".fieldwalk-top", None)}
    made.append(copies[root])
    for number, obj in enumerate(model_objects(root)):
        if obj.hide_render and not obj.children:
            continue
        copy = copies[obj] = obj.copy()
        made.append(copy)
        copy.name, copy.hide_viewport = f".fieldwalk-{number:05}", False
        if obj.data:
            copy.data = obj.data.copy()
            made.append(copy.data)
            copy.data.name = copy.name
        copy.parent = copies[obj.parent]
        copy.parent_type, copy.parent_bone = obj.parent_type, obj.parent_bone
        copy.matrix_parent_inverse = obj.matrix_parent_inverse
        if obj.pose and clips:
            copy.data.pose_position = "POSE"
            for bone, basis in zip(copy.pose.bones, unkeyed_pose(obj, clips.values()), strict=True):
                bone.matrix_basis = basis
    for copy in copies.values():
        _point_at_copies(copy, copies)
    for block in animated_blocks(copies.values()):
        if data := block.animation_data:
            data.use_tweak_mode, data.action, data.use_nla = False, None, False
    return copies


def _point_at_copies(
    copy: bpy.types.Object, copies: Mapping[bpy.types.Object, bpy.types.Object]
) -> None:
    bones = copy.pose.bones if copy.pose else ()
    holders = [*copy.modifiers, *copy.constraints, *(c for bone in bones for c in bone.constraints)]
    holders += [target for holder in holders for target in getattr(holder, "targets", ())]
    for block in animated_blocks([copy]):
        for curve in block.animation_data.drivers if block.animation_data else ():
            holders += [target for item in curve.driver.variables for target in item.targets]
    for holder in holders:
        for name in ("object", "target", "pole_target", "mirror_object", "id"):
            if isinstance(old := getattr(holder, name, None), bpy.types.Object) and old in copies:
                setattr(holder, name, copies[old])


def _name_as_originals(
    document: Document, copies: Mapping[bpy.types.Object, bpy.types.Object]
) -> None:
    names = {copy.name: original.name for original, copy in copies.items()}
    for kind in ("nodes", "meshes", "skins"):
        for item in document.items(kind):
            item["name"] = names.get(item.get("name"), item.get("name", ""))
    document.json["scenes"][0]["name"] = next(iter(copies)).name


def _drop_idle_top(document: Document) -> None:
    """The copy of the character's empty, unless it holds the Unit Scale."""
    nodes, scene = document.items("nodes"), document.json["scenes"][0]
    if scene.get("nodes") == [len(nodes) - 1] and nodes[-1].keys() == {"name", "children"}:
        scene["nodes"] = nodes.pop()["children"]
