"""The designer's own model as a road's bridges."""

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.ground.current import tracker_of
from blender_addon.ground.objects import ROAD
from blender_addon.ground.properties.roads import road_of
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.objects.props.properties import bridge_model_of
from engine_runtime.authoring.roads.bridges import Bridge
from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline import arc_lengths, points_at
from engine_runtime.level.level import source_id
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from .reading import tidied
from .repeats import end_to_end

_FEATURE = "bridgeModels"
_SHORTEST = 0.05


def with_own_bridges(objects: list[bpy.types.Object]) -> list[bpy.types.Object]:
    return [obj for obj in objects if road_of(obj).bridge_style != "BUILT"]


def read(reading: Reading) -> None:
    if not (landscape := tracker_of(reading.scene).landscape):
        return
    for obj in with_own_bridges(reading.objects(ROAD)):
        key = reading.id_of(obj)
        bridges = [it for it in landscape.bridges if source_id(it.id) == key]
        try:
            model, extent = _model_of(reading, obj)
        except InputError as error:
            reading.warn(obj, error.cause, error.cure)
            continue
        if rows := [_copies(bridge, *extent) for bridge in bridges]:
            positions, bases = (np.concatenate(column) for column in zip(*rows, strict=True))
            ids = tuple(f"{key}/{number}" for number in range(len(positions)))
            made = tidied(Placements(ids, (model,) * len(ids), positions, bases))
            reading.update(placements=reading.level.placements + made)
        reading.store_entry_for_import(_FEATURE, key, model)


def restore(restoring: Restoring) -> None:
    for key, model in (restoring.authored(_FEATURE, dict[str, str]) or {}).items():
        if obj := restoring.objects.get(key):
            bridge_model_of(obj).restore(restoring, model)


def _model_of(reading: Reading, obj: bpy.types.Object) -> tuple[str, tuple[float, float]]:
    """With where it starts and ends along its X."""
    choice = bridge_model_of(obj)
    model = choice.read(reading) if choice.source else None
    shape = catalog_of(reading).whole_of(choice.source, posed=True) if model else None
    if not (model and shape):
        cure = "Choose an object or a collection under Bridges, or set Style to Built In"
        raise InputError("", "It has no model for its bridges, so they are left out", cure)
    start, end = (reading.space.metres(float(corner[0])) for corner in shape.bounds)
    if end - start < _SHORTEST:
        raise InputError("", "Its bridges' model has no length", "Model it along its X axis")
    return model, (start, end)


def _copies(bridge: Bridge, start: float, end: float) -> tuple[Floats, Floats]:
    deck = np.array(bridge.deck)
    length = arc_lengths(deck)[-1]
    count = max(1, round(length / (end - start))) if bridge.settings.bridge_style == "REPEAT" else 1
    points = points_at(deck, np.linspace(0, length, count + 1))
    return end_to_end(points, end - start, -start / (end - start))
