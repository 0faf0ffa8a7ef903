"""Finds the lamps, light probes and volumes that Blender renders, also inside instances."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.scene import world_matrix
from blender_addon.core.visibility import is_only_instanced
from blender_addon.models.conversion.reading import Placed, catalog_of
from blender_addon.models.scene.evaluation import Evaluation, has_instancing_modifier
from blender_addon.models.scene.mesh_reader import MeshReader
from blender_addon.models.scene.shapes import Drawn, Shape, ShapeSource
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.errors import InputError
from engine_runtime.level.level import source_id
from engine_runtime.records import Floats
from engine_runtime.world import World

_IN_A_MODEL = ":light-"  # In the id of such a lamp.
_GLOW = "Give the model a glowing material in their place"


class Found(NamedTuple):
    id: str
    obj: bpy.types.Object
    matrix: Floats


class _NoMeshes(MeshReader):
    def drawn(self, *_: Any, **__: Any) -> Drawn:
        return Drawn()


class _LightTraversal(Traversal):
    """Follows instances as props are followed. Each shape is empty, and named by what it is."""

    def __init__(self, props: Traversal) -> None:
        super().__init__(props.scene, props.depsgraph)
        self._props, self.meshes = props, _NoMeshes(props.scene)

    @cached_property
    def evaluation(self) -> Evaluation:
        return self._props.evaluation

    def is_wanted(self, obj: bpy.types.Object) -> bool:
        if obj.type == "VOLUME":  # Unless its nodes make meshes, which are props.
            return not has_instancing_modifier(obj)
        return obj.type in ("LIGHT", "LIGHT_PROBE") or self._props.is_fog(obj)

    def is_scenery(self, obj: bpy.types.Object) -> bool:
        return not is_only_instanced(obj) if self.is_wanted(obj) else super().is_scenery(obj)

    def skips(self, member: bpy.types.ID, *, is_placed: bool = False) -> bool:
        """No camera sees a lamp."""
        is_wanted = isinstance(member, bpy.types.Object) and self.is_wanted(member)
        return not is_wanted and super().skips(member, is_placed=is_placed)

    def drawn(self, obj: bpy.types.Object) -> Drawn:
        if self.is_wanted(obj):
            return Drawn.own(Shape((), obj, obj, ShapeSource(obj.session_uid)))
        return super().drawn(obj) if _may_instance(obj) else Drawn()

    def in_model(self, shape: Shape) -> Drawn:
        """In the space of a model that is a collection, or an object with its children."""
        return self.parts_of(shape.named_by).at(shape.pose[None])


def _may_instance(obj: bpy.types.Object) -> bool:
    return obj.instance_type != "NONE" or has_instancing_modifier(obj)


def found_lights(reading: Reading) -> Iterator[Found]:
    lights = _LightTraversal(catalog_of(reading).traversal)
    if not (wanted := set(filter(lights.is_wanted, bpy.data.objects))):
        return
    rendered = reading.visibility.rendered
    for obj in (*reading.objects(""), *reading.background_objects()):
        if (
            not (obj in wanted or _may_instance(obj))
            or obj not in rendered
            or is_only_instanced(obj)
        ):
            continue
        if obj in wanted:
            found = [Found(reading.id_of(obj), obj, np.array(world_matrix(obj)))]
            if obj.name == found[0].id and _IN_A_MODEL in obj.name:
                del reading.names[obj.name]  # It was imported, and never had a name.
        elif lights.is_scenery(obj) and not lights.skips(obj, is_placed=True):
            try:
                if not len(drawn := lights.drawn(obj)):
                    continue
            except InputError:  # Reading its meshes has said why.
                continue
            found = list(_named(reading, obj, drawn.at(np.array(world_matrix(obj))[None])))
        else:
            continue
        catalog_of(reading).placed.append(Placed(obj, [it.id for it in found], lights))
        yield from found
    yield from _in_models(reading, lights)


def _in_models(reading: Reading, lights: _LightTraversal) -> Iterator[Found]:
    """Those of the models that repeats, scatters and markers place."""
    catalog, instances = catalog_of(reading), None
    for user, models in catalog.used_by.items():
        found = []
        for model in dict.fromkeys(models):
            if len(inside := lights.in_model(catalog.shapes[model][-1])):
                instances = instances or World(reading.level, reading.assets).instances
                owner = reading.id_of(user) if isinstance(user, bpy.types.Object) else None
                rows = instances.rows_by_model().get(model, [])
                rows = [row for row in rows if source_id(instances.ids[row]) == owner]
                at = reading.space.matrices(instances.positions[rows], instances.bases[rows])
                found.append(inside.at(at))
                if not rows and (owner is None or user.fieldwalk.role != "scatter"):
                    cause = "Its model's lamps are left out, since the game moves or removes it"
                    reading.warn(user, cause, _GLOW)
                if any(it.id == owner and it.tiles for it in reading.level.instance_sets):
                    reading.warn(user, "Its models' lamps are too many, and are left out", _GLOW)
        yield from _named(reading, user, Drawn.joined(found))


def _named(reading: Reading, owner: bpy.types.Object, drawn: Drawn) -> Iterator[Found]:
    for number, (pick, matrix) in enumerate(zip(drawn.picks.tolist(), drawn.matrices, strict=True)):
        yield Found(
            f"{reading.id_of(owner)}{_IN_A_MODEL}{number}", drawn.shapes[pick].named_by, matrix
        )
