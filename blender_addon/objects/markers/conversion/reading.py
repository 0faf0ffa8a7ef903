"""Markers, volumes, paths and notes, as the items of the scene document."""

from dataclasses import replace

import bpy
import numpy as np

from blender_addon.core.curves import curve_polylines
from blender_addon.core.reading import Reading
from blender_addon.core.space import tidy, yaw
from blender_addon.models.scene.shapes import tidy_array
from blender_addon.objects.markers.items import ItemReader, custom_properties, read_items
from blender_addon.objects.markers.properties import MARKER, NOTE, PATH, VOLUME
from blender_addon.objects.props.grounding import POSITION_DECIMALS, standing_matrix, store_grounded
from engine_runtime.errors import InputError
from engine_runtime.instances.instances import catalog_id
from engine_runtime.instances.scatter import SCATTER
from engine_runtime.level.document import Annotation, DocumentPath, Marker, Volume, Xyz
from engine_runtime.records import Floats, Json

GROUNDED = "groundedMarkers"


def read(reading: Reading) -> None:
    for role, (into, reader) in READERS.items():
        read_items(reading, reading.objects(role), into, reader)
    store_grounded(reading, GROUNDED, [*reading.objects(MARKER), *reading.objects(VOLUME)])


def read_paths(reading: Reading) -> None:
    read_items(reading, reading.objects(PATH), *READERS[PATH])


def read_marker(reading: Reading, obj: bpy.types.Object) -> list[Marker]:
    matrix = _matrix(reading, obj)
    marker = Marker(
        **_common(reading, obj, Marker),
        position=_xyz(reading.space.points(matrix[:3, 3])),
        rotation_y=yaw(matrix.tolist()) or None,
        catalog_id=obj.fieldwalk_item.model.read(reading),
    )
    if catalog_id(marker):  # The engine ignores its height, and stands it on the ground.
        x, y, z = marker.position.point
        if offset := round(y - reading.ground.height(x, z), 3):
            marker = replace(marker, meta={"verticalOffset": offset} | marker.meta)
    return [marker]


def read_volume(reading: Reading, obj: bpy.types.Object) -> list[Volume]:
    matrix, shape = _matrix(reading, obj), obj.fieldwalk_item.shape
    position, basis = reading.space.transforms(matrix)
    basis = basis * reading.space.metres_per_unit * obj.empty_display_size
    half = _xyz(np.abs(basis).sum(axis=1) if shape == "BOX" else np.linalg.norm(basis, axis=0))
    if min(half.point) <= 0:
        raise InputError(obj.name, "The volume has no size", "Scale it up")
    if shape == "BOX" and not np.allclose(np.abs(basis).max(axis=1), half.point, rtol=1e-3):
        cause = "A trigger box cannot be turned, so this one grows to the unturned box round it"
        reading.warn(obj, cause, "Clear its rotation, or use several boxes")
    volume = Volume(
        **_common(reading, obj, Volume),
        center=_xyz(position),
        half_extents=half if shape == "BOX" else None,
        radius={"SPHERE": max(half.point), "CYLINDER": max(half.x, half.z)}.get(shape),
        height=tidy(2 * half.y) if shape == "CYLINDER" else None,
    )
    return [volume]


def read_path(reading: Reading, obj: bpy.types.Object) -> list[DocumentPath]:
    lines = [line for line in curve_polylines(obj, reading.space) if len(line) > 1]
    if not lines:
        raise InputError(obj.name, "A path needs at least two points", "Add a point in Edit Mode")
    if obj.fieldwalk_item.kind == SCATTER:
        raise InputError(
            obj.name, f'The kind "{SCATTER}" is taken', "Use Add > Fieldwalk > Scatter"
        )
    return paths_along(DocumentPath(**_common(reading, obj, DocumentPath), points=()), lines)


def read_note(reading: Reading, obj: bpy.types.Object) -> list[Annotation]:
    position = _xyz(reading.space.points(_matrix(reading, obj)[:3, 3]))
    meta = custom_properties(reading, obj)
    return [
        Annotation(
            id=reading.id_of(obj), text=obj.fieldwalk_item.text, position=position, meta=meta
        )
    ]


def paths_along(path: DocumentPath, lines: list[Floats]) -> list[DocumentPath]:
    """A path for each spline of a curve."""
    return [
        replace(
            path,
            id=f"{path.id}/spline{number + 1}" if number else path.id,
            points=tuple(map(Xyz.of, (line.round(3) + 0.0).tolist())),
        )
        for number, line in enumerate(lines)
    ]


def _common(reading: Reading, obj: bpy.types.Object, kind: type) -> dict[str, Json]:
    settings, meta = obj.fieldwalk_item, custom_properties(reading, obj)
    if not settings.kind.strip():
        raise InputError(obj.name, "It has no kind", "Choose or type one in the Fieldwalk tab")
    if settings.use_clearance:
        meta["clearance"] = reading.space.metres(settings.clearance)
    return {"id": reading.id_of(obj), "meta": meta} | settings.read_fields(kind, reading.space)


def _matrix(reading: Reading, obj: bpy.types.Object) -> Floats:
    matrix = standing_matrix(obj, reading.ground, reading.space)
    if not np.abs(matrix).max() < 1e30:
        raise InputError(obj.name, "Its transform is not finite", "Clear it, and place it again")
    return matrix


def _xyz(point: Floats) -> Xyz:
    return Xyz.of(tidy_array(point, POSITION_DECIMALS).tolist())


READERS: dict[str, tuple[str, ItemReader]] = {
    MARKER: ("markers", read_marker),
    VOLUME: ("volumes", read_volume),
    PATH: ("paths", read_path),
    NOTE: ("annotations", read_note),
}
