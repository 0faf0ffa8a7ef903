"""A character's model and clips as the Level's Model and Rig."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from blender_addon.audio.library import sound_id
from blender_addon.core.columns import column
from blender_addon.core.finite import check_object
from blender_addon.core.reading import Reading
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.materials.uv_maps import uv_faults
from engine_runtime.errors import InputError
from engine_runtime.level.environment import Bounds
from engine_runtime.level.gameplay.characters import Animation, ClipData, Rig
from engine_runtime.level.models import Centre, Dims, Model
from engine_runtime.play.animation.locomotion import LOCOMOTION
from engine_runtime.play.characters.rigs import playable_graph
from engine_runtime.records import Floats, Json
from engine_runtime.records.text import parse_json

from .actions import clip_name, clip_seconds, fits, own_actions, root_track
from .properties.characters import GAITS
from .rig_file import RigFile
from .roles import model_objects

_DRAWN_TYPES = ("CURVE", "FONT", "META", "SURFACE")


def read_model(reading: Reading, root: bpy.types.Object, model_id: str) -> tuple[Model, Rig]:
    """Raises InputError if there is nothing to draw."""
    form, scene = root.fieldwalk_rig, reading.scene
    _check_finite(reading, root)
    dims = _dims(root, reading.space)
    animation = replace(animation_of(form, reading.space), graph=_graph(reading, root))
    rig = replace(
        form.to_record(reading.space),
        animation=animation,
        events=tuple(
            it.to_record(reading.space) for it in form.events if it.action and it.name.strip()
        ),
        sounds={row.name: sound_id(reading, row.sound) for row in form.sounds if row.sound},
    )
    graph, _ = playable_graph(rig)
    played = set(graph.clips) if graph else set()
    rooted = {
        clip.name
        for state in (graph.states if graph else ())
        if state.root_motion
        for clip in state.clips
    }
    actions = _actions(reading, root, played)
    clips = {
        name: ClipData(
            duration=clip_seconds(action, scene),
            root_track=root_track(action, root, form.root_bone, scene) if name in rooted else None,
        )
        for name, action in actions.items()
    }
    _report_gaps(reading, root)
    _report_materials(reading, root)

    url = f"models/{model_id}.glb"
    whole = RigFile(scene, root, actions)
    needed_clips = {name: it for name, it in actions.items() if name in played}
    needed = RigFile(scene, root, needed_clips, bakes=False)
    # An imported file holds every clip, and is there for the taking.
    catalog_of(reading).assets.add_file(url, whole, played=None if form.kept_file else needed)
    lod: Any = form.lod.to_record(reading.space) if form.lod.is_on else False
    return Model(url=url, anchor="origin", dims=dims, lod=lod), replace(rig, clips=clips)


def _report_materials(reading: Reading, root: bpy.types.Object) -> None:
    catalog = catalog_of(reading)
    facts_of = catalog.traversal.meshes.material
    for obj in model_objects(root):
        materials = tuple(slot.material for slot in obj.material_slots) * (not obj.hide_render)
        if obj.type != "MESH" or not obj.data.polygons:
            continue
        faults = list(
            catalog.looks.faults(catalog.traversal.meshes.drawn(obj.data, materials, obj).shapes[0])
        )
        is_textured = any(it and facts_of(it).textures for it in materials)
        if is_textured and any(it.type != "ARMATURE" for it in obj.modifiers):
            _, geometry = catalog.traversal.evaluation.geometry(obj)
            faults += uv_faults(geometry.mesh, materials, facts_of) if geometry.mesh else ()
        for cause, cure in dict.fromkeys(faults):
            reading.warn(obj, cause, cure)


def animation_of(form: Any, space: Space) -> Animation:
    """From the clips that are chosen in the panel."""
    gaits = form.gaits.to_record(space)
    variants: dict[str, list[str]] = {}
    for row in form.one_shots:
        if row.action and row.name.strip() and row.name != LOCOMOTION:
            variants.setdefault(row.name, []).append(clip_name(row.action))
    return Animation(
        states=gaits if gaits.idle else None,
        one_shots={
            name: tuple(clips) if clips[1:] else clips[0] for name, clips in variants.items()
        },
    )


def model_points(objects: list[bpy.types.Object]) -> Floats:
    """In Blender's world space, and as they are before any rig bends them."""
    found = [np.empty((0, 3))]
    for obj in objects:
        if obj.type == "MESH" and obj.data.polygons:
            points = column(obj.data.vertices, "co", 3)
        else:
            points = np.array(obj.bound_box if obj.type in _DRAWN_TYPES else found[0])
        matrix = np.array(world_matrix(obj))
        found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(found)


def _check_finite(reading: Reading, root: bpy.types.Object) -> None:
    for obj in model_objects(root):
        check_object(obj)
        for slot in obj.material_slots:
            if slot.material:
                catalog_of(reading).traversal.meshes.material(slot.material)


def _dims(root: bpy.types.Object, space: Space) -> Dims:
    # What hangs on a bone moves with the frame, and must not make the level depend on it.
    shown = [obj for obj in model_objects(root) if not obj.hide_render]
    points = model_points([obj for obj in shown if obj.parent_type != "BONE"])
    if not len(points) and not len(points := model_points(shown)):
        cure = "Parent a mesh to it, or choose another character in Model Of"
        raise InputError(root.name, "The character has no model", cure)
    inverse = np.array(world_matrix(root).inverted_safe())
    points = space.points(points @ inverse[:3, :3].T + inverse[:3, 3])
    low, high = points.min(axis=0), points.max(axis=0)
    size, middle, low, high = (
        (it.round(3) + 0.0).tolist() for it in (high - low, (high + low) / 2, low, high)
    )
    footprint, centre = Bounds(w=size[0], d=size[2]), Centre(x=middle[0], z=middle[2])
    return Dims(footprint=footprint, center=centre, min_y=low[1], max_y=high[1])


def _graph(reading: Reading, root: bpy.types.Object) -> Json:
    if not (text := root.fieldwalk_rig.graph):
        return None
    try:
        graph = parse_json(text.as_string())
    except InputError as error:
        place = f", at {error.place}" if error.place else ""
        reading.error(root, f'Animation graph "{text.name}"{place}: {error.cause}', error.cure)
        return None
    if graph is None:
        reading.error(root, f'Animation graph "{text.name}": Found null', "Write an object")
    return graph


def _actions(
    reading: Reading, root: bpy.types.Object, played: set[str]
) -> dict[str, bpy.types.Action]:
    """By clip name: those chosen in the panel, the model's own, and any that the graph names."""
    form = root.fieldwalk_rig
    chosen = [getattr(form.gaits, key) for key in GAITS]
    chosen += [row.action for row in (*form.one_shots, *form.events)]
    found: dict[str, bpy.types.Action] = {}
    for action in dict.fromkeys(filter(None, chosen)):
        if not fits(action, root):
            cause = f'The action "{action.name}" moves nothing in its model'
            reading.warn(root, cause, "Choose another, or assign it to the model once")
        elif found.setdefault(clip_name(action), action) != action:
            cause = f'Two of its actions are the clip "{clip_name(action)}"'
            reading.warn(root, cause, f'Rename "{action.name}"')
    for action in own_actions(root):
        found.setdefault(clip_name(action), action)
    for name in played - found.keys():
        if (action := bpy.data.actions.get(name)) and fits(action, root):
            found[name] = action
    return dict(sorted(found.items()))


def _report_gaps(reading: Reading, root: bpy.types.Object) -> None:
    """An action that is deleted leaves an empty field behind."""
    form = root.fieldwalk_rig
    for kind, rows in (("one-shot", form.one_shots), ("clip event", form.events)):
        for row in rows:
            if not row.action:
                cause = f'The clip of its {kind} "{row.name}" is missing'
                reading.warn(root, cause, "Choose an action, or remove the row")
            elif not row.name.strip() or (kind, row.name) == ("one-shot", LOCOMOTION):
                reading.warn(root, f'A {kind} cannot be called "{row.name}"', "Rename it")
    if not form.graph and (form.one_shots or any(getattr(form.gaits, key) for key in GAITS)):
        moves = root.fieldwalk_character.behaviour != "STAND"
        for key in ("idle", "walk")[: 1 + moves]:
            if not getattr(form.gaits, key):
                reading.warn(root, f"Its {key} clip is missing", "Choose an action in Animation")
