"""Which moving object carries each of the level's props and lamps, also inside instances."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.scene import is_version_1, world_matrix
from blender_addon.models.conversion.reading import Placed, catalog_of
from blender_addon.models.properties import instanced_collection
from blender_addon.models.scene.poses import offset_of
from blender_addon.models.scene.shapes import IDENTITY
from blender_addon.objects.props.imported_values import with_imported
from engine_runtime.records import Floats


@dataclass(frozen=True)
class Stage:
    """The scene itself, or one instance of a collection."""

    instancers: tuple[bpy.types.Object, ...] = ()  # From the outermost in.
    matrix: Floats = field(default_factory=IDENTITY.copy, compare=False)  # Into the scene.
    outer: "Stage | None" = field(default=None, compare=False)


@dataclass(eq=False)
class Moving:
    obj: bpy.types.Object
    stage: Stage
    parent: "Moving | None"
    members: list[str] = field(default_factory=list)


class MovingThings:
    def __init__(self, reading: Reading) -> None:
        self.found: dict[tuple[Stage, bpy.types.Object], Moving] = {}
        self._motions = catalog_of(reading).traversal.evaluation.motions
        self._goes_inside = not is_version_1(reading.scene)  # There, rows have another order.
        for placed in catalog_of(reading).placed if self._motions.frames else ():
            if placed.obj not in reading.parts_of:
                ids = list(placed.ids)
                if "/" not in ids[0]:
                    ids[0] = with_imported(placed.obj, {"id": ids[0]})["id"]
                self._share_out(placed._replace(ids=ids), Stage())

    def carrier(self, stage: Stage, obj: bpy.types.Object | None) -> Moving | None:
        """The object, its nearest moving ancestor, or else what carries its instance."""
        if not (moving := self._motions.carrier_of(obj)):
            return self.carrier(stage.outer, stage.instancers[-1]) if stage.outer else None
        if (stage, moving) not in self.found:
            self.found[stage, moving] = Moving(moving, stage, self.carrier(stage, moving.parent))
        return self.found[stage, moving]

    def _share_out(self, placed: Placed, stage: Stage) -> None:
        (obj, ids, traversal), start = placed, 0
        collection = instanced_collection(obj) if self._goes_inside else None
        contents = traversal.contents.get(collection, [])
        if not ids or sum(count for _, count in contents) != len(ids):
            self._give(stage, obj, ids)
            return
        matrix = stage.matrix @ np.array(world_matrix(obj)) @ np.linalg.inv(offset_of(collection))
        inner = Stage((*stage.instancers, obj), matrix, stage)
        for member, count in contents:
            own, start = ids[start : start + count], start + count
            if isinstance(member, bpy.types.Object):
                self._share_out(Placed(member, own, traversal), inner)
            else:
                self._give(stage, obj, own)

    def _give(self, stage: Stage, obj: bpy.types.Object, ids: Sequence[str]) -> None:
        if ids and (carrier := self.carrier(stage, obj)):
            carrier.members += ids
