"""The scene's characters and places as the Level's."""

from dataclasses import replace

import bpy

from blender_addon.core.ids import slug
from blender_addon.core.reading import Reading
from blender_addon.core.scene import world_matrix
from blender_addon.gameplay.characters.actions import assigned
from blender_addon.gameplay.characters.rigs import read_model
from blender_addon.gameplay.characters.roles import CHARACTER, PLACE, model_objects, model_owner
from engine_runtime.errors import InputError, Problem
from engine_runtime.level.gameplay.characters import Character, Characters, Rig


def read(reading: Reading) -> None:
    if not (reading.objects(CHARACTER) or reading.objects(PLACE)):
        return
    models = _Models(reading)
    cast, places = [], []
    for obj in (*reading.objects(CHARACTER), *reading.objects(PLACE)):
        try:
            if obj.fieldwalk.role == PLACE:
                places.append(obj.fieldwalk_place.to_record(reading.space, reading))
            elif not obj.hide_render:
                cast.append(_character(reading, obj, models.id_for(obj)))
        except InputError as error:
            reading.error(obj, _with_place(error, obj.name), error.cure)
    shared = Characters()
    try:
        shared = reading.scene.fieldwalk_characters.to_record(reading.space)
    except InputError as error:
        reading.problems.append(Problem("error", "Characters", _with_place(error), error.cure))
    try:
        whole = replace(shared, rigs=models.rigs, cast=tuple(cast), places=tuple(places))
    except InputError as error:
        reading.problems.append(Problem.of(error, place="Characters"))
    else:
        reading.update(characters=whole)


class _Models:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._ids: dict[bpy.types.Object, str] = {}
        self._looks: dict[str, object] = {}
        self.rigs: dict[str, Rig] = {}

    def id_for(self, character: bpy.types.Object) -> str:
        reading, owner = self._reading, model_owner(character)
        if not reading.is_in_scene(owner):
            cure = "Choose another character in Model Of"
            raise InputError("", "The character whose model it uses was deleted", cure)
        if owner not in self._ids:
            key = owner.fieldwalk_rig.model_id or f"character-{slug(reading.id_of(owner))}"
            while key in reading.level.models:
                key += "-2"
            model, rig = read_model(reading, owner, key)
            looks = _parts(owner), replace(model, url=""), rig
            twin = next((other for other, known in self._looks.items() if known == looks), None)
            if twin is None:
                self.rigs[key], self._looks[key] = rig, looks
                reading.update(models=reading.level.models | {key: model})
            self._ids[owner] = twin or key
        return self._ids[owner]


def _parts(root: bpy.types.Object) -> list[object]:
    """Equal for linked duplicates of a whole character, which can then share one model."""
    return [
        (
            obj.data,
            obj.hide_render,
            obj.parent_bone,
            obj.matrix_parent_inverse @ obj.matrix_basis,
            [slot.material for slot in obj.material_slots],
            [modifier.type for modifier in obj.modifiers],
            set(assigned(obj)),
            [bone.matrix_basis for bone in obj.pose.bones] if obj.pose else [],
        )
        for obj in model_objects(root)
    ]


def _character(reading: Reading, obj: bpy.types.Object, model: str) -> Character:
    matrix = world_matrix(obj)
    sizes = matrix.to_scale()
    is_even = min(sizes) > 0.999 * max(sizes) > 0
    if not is_even or matrix.col[2].z < 0.999 * sizes.z:
        cause = "A character stands upright and is scaled evenly, so its tilt or stretch is lost"
        reading.warn(obj, cause, "Tilt or stretch the objects under it instead")
    character = replace(obj.fieldwalk_character.to_record(reading.space, reading), model=model)
    return (
        character if character.behaviour == "needs" else replace(character, schedule=(), mind=None)
    )


def _with_place(error: InputError, known: str = "") -> str:
    return f"{error.place}: {error.cause}" if error.place not in ("", known) else error.cause
