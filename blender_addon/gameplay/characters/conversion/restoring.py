"""A level's characters and places as editable objects."""

import io
import logging
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from bake.gltf import to_glb
from bake.gltf.stored import standalone
from blender_addon.audio.library import restored_sound
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space
from blender_addon.gameplay.characters.actions import clip_name, own_actions
from blender_addon.gameplay.characters.posing.posed_model import placing
from blender_addon.gameplay.characters.properties.characters import GAITS
from blender_addon.gameplay.characters.rig_file import rig_digest
from blender_addon.gameplay.characters.roles import CHARACTER, COLLECTION, PLACE
from blender_addon.models.files.glb import away_from_level, import_glb
from blender_addon.models.files.imported_files import text_holding
from blender_addon.models.meshes.library import ModelLibrary
from engine_runtime.errors import InputError, Problem
from engine_runtime.level.gameplay.characters import Rig
from engine_runtime.level.models import CharacterLod, Model
from engine_runtime.play.characters.checks import character_problems
from engine_runtime.records.text import format_json

type _Actions = Mapping[str, bpy.types.Action]


def restore(restoring: Restoring) -> None:
    if not (characters := restoring.level.characters):
        return
    space = restoring.space
    restoring.scene.fieldwalk_characters.from_record(characters, space)
    for place in characters.places:
        obj = restoring.new_object(place.id, PLACE, collection=COLLECTION, point=place.position)
        obj.fieldwalk_place.from_record(place, space)
    owners: dict[str, bpy.types.Object] = {}
    # The character that a model is named after gets it back.
    for spec in sorted(characters.cast, key=lambda spec: spec.model != f"character-{spec.id}"):
        obj = restoring.new_object(spec.id, CHARACTER, collection=COLLECTION, point=spec.position)
        obj.fieldwalk_character.from_record(spec, space, restoring)
        if owners.setdefault(spec.model, obj) != obj:
            obj.fieldwalk_character.same_model_as = owners[spec.model]
        elif model := restoring.level.models.get(spec.model):
            obj.fieldwalk_rig.model_id = spec.model
            _restore_model(restoring, obj, model, characters.rigs.get(spec.model, Rig()))
    restoring.problems += character_problems(restoring.level)


def _restore_model(restoring: Restoring, root: bpy.types.Object, model: Model, rig: Rig) -> None:
    form, space = root.fieldwalk_rig, restoring.space
    form.from_record(rig, space)
    form.lod.is_on = model.lod is not False
    form.lod.from_record(model.lod or CharacterLod(), space)
    try:
        document = ModelLibrary(restoring.assets).document(model.url)
        content = to_glb(document)
        placed = placing(model, document)
        names = [animation.get("name", "") for animation in document.items("animations")]
        actions = _import(restoring.scene, root, content, placed, names, model.url)
    except InputError as error:
        restoring.problems.append(Problem.of(error))
        return
    _restore_rig(restoring, root, rig, actions)
    if np.array_equal(placed, np.eye(4)):  # Until it is edited, it exports as the same bytes.
        whole = standalone(document, restoring.assets.read(model.url))
        form.kept_file = text_holding(to_glb(whole))
        clips = dict(sorted((clip_name(action), action) for action in own_actions(root)))
        form.kept_digest = rig_digest(restoring.scene, root, clips)


def _import(
    scene: bpy.types.Scene,
    root: bpy.types.Object,
    content: bytes,
    placed: Any,
    clips: list[str],
    url: str,
) -> _Actions:
    before = set(bpy.data.actions)
    with away_from_level():
        window = bpy.context.window or bpy.context.window_manager.windows[0]
        scratch = window.scene
        scratch.render.fps, scratch.render.fps_base = scene.render.fps, scene.render.fps_base
        try:
            # Bones are made in Edit Mode, so the window must really show the scene.
            with bpy.context.temp_override(window=window), redirect_stdout(io.StringIO()):
                import_glb(
                    content,
                    disable_bone_shape=True,
                    guess_original_bind_pose=False,
                    loglevel=logging.ERROR,
                )
        except RuntimeError as error:
            cause = f"Blender cannot import it ({str(error).strip()[-200:]})"
            raise InputError(url, cause, "Export the model again") from None
        space = Space.of(scene)
        into_root = space.matrices(placed[:3, 3], placed[:3, :3] * space.units(1))
        for obj in list(scratch.objects):
            root.users_collection[0].objects.link(obj)
            if obj.parent is None:
                obj.parent, obj.matrix_parent_inverse = root, Matrix(into_root.tolist())
            if obj.type == "ARMATURE":
                obj.data.display_type, obj.show_in_front = "STICK", False
    actions = {}
    for action in sorted(set(bpy.data.actions) - before, key=lambda action: action.session_uid):
        stem = action.name.rpartition(".")[0]
        if stem in clips and (action.name not in clips or action.name in actions):
            action.fieldwalk_clip = stem  # Another model has a clip of this name.
        actions[clip_name(action)] = action
    return actions


def _restore_rig(restoring: Restoring, root: bpy.types.Object, rig: Rig, actions: _Actions) -> None:
    form, space, animation = root.fieldwalk_rig, restoring.space, rig.animation
    if animation.states:
        form.gaits.from_record(animation.states, space)
        for key in GAITS:
            setattr(form.gaits, key, actions.get(getattr(animation.states, key)))
    for name, clips in animation.one_shots.items():
        for clip in [clips] if isinstance(clips, str) else clips:
            row = form.one_shots.add()
            row.name, row.action = name, actions.get(clip)
    for event in rig.events:
        row = form.events.add()
        row.from_record(event, space)
        row.action = actions.get(event.clip)
    for name, sound in rig.sounds.items():
        row = form.sounds.add()
        row.name, row.sound = name, restored_sound(restoring, sound)
    if animation.graph is not None:
        form.graph = bpy.data.texts.new(f"{root.name} Graph.json")
        form.graph.from_string(format_json(animation.graph))
