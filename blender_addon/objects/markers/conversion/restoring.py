"""Makes the objects of markers and volumes: for the operators and for an import."""

from collections.abc import Sequence

import bpy

from blender_addon.core.curves import new_curve
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import new_object
from blender_addon.core.space import Space
from blender_addon.ground.current import current_ground
from blender_addon.objects.markers.items import finish_restoring, store_properties
from blender_addon.objects.markers.properties import MARKER, NOTE, PATH, VOLUME
from blender_addon.objects.props.grounding import restore_grounded, settle
from blender_addon.objects.props.properties import prop_of
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import catalog_id, vertical_offset
from engine_runtime.instances.scatter import SCATTER
from engine_runtime.javascript import is_finite
from engine_runtime.level.document import DocumentPath, Marker, Volume

from .reading import GROUNDED, READERS

COLLECTION = "Markers"
_DEFAULT_RADIUS = 5.0


def add_marker(
    scene: bpy.types.Scene,
    name: str,
    kind: str,
    location: Sequence[float],
    rotation: float,
    *,
    on_ground: bool,
) -> bpy.types.Object:
    obj, space = (
        new_object(scene, name, MARKER, collection=COLLECTION, location=location),
        Space.of(scene),
    )
    _dress_marker(obj, kind, rotation, space)
    prop_of(obj).on_ground = on_ground
    if on_ground:
        settle(obj, current_ground(scene), space)
    return obj


def dress_volume(obj: bpy.types.Object, kind: str, shape: str, half_size: Sequence[float]) -> None:
    obj.fieldwalk_item.kind, obj.fieldwalk_item.shape = kind, shape
    obj.scale, obj.lock_rotation = half_size, (True, True, True)


def restore(restoring: Restoring) -> None:
    document, ground = restoring.level.document, Ground.of(restoring.level)
    for marker in document.markers:
        _restore_marker(restoring, marker, ground)
    for volume in document.volumes:
        _restore_volume(restoring, volume)
    paths = [path for path in document.paths if path.kind != SCATTER]
    for identifier, splines in by_curve(paths).items():
        lines = [[point.point for point in path.points] for path in splines]
        curve = new_curve(identifier, lines, restoring.space)
        obj = restoring.new_object(identifier, PATH, collection=COLLECTION, data=curve)
        obj.fieldwalk_item.width = restoring.space.units(4)  # For a path that gives none.
        _restore_common(restoring, obj, splines[0])
    for note in document.annotations:
        obj = restoring.new_object(note.id, NOTE, collection=COLLECTION, point=note.position.point)
        obj.fieldwalk_item.text, obj.show_name = note.text, True
        store_properties(obj, note.meta, ())
    restore_grounded(restoring, GROUNDED)
    for into, reader in READERS.values():
        finish_restoring(restoring, paths if into == "paths" else getattr(document, into), reader)


def by_curve(paths: Sequence[DocumentPath]) -> dict[str, list[DocumentPath]]:
    """Undoes `paths_along`."""
    curves: dict[str, list[DocumentPath]] = {}
    for path in paths:
        first, _, number = path.id.rpartition("/spline")
        curves.setdefault(first if first in curves and number.isdigit() else path.id, []).append(
            path
        )
    return curves


def _dress_marker(obj: bpy.types.Object, kind: str, rotation: float, space: Space) -> None:
    obj.fieldwalk_item.kind, obj.rotation_euler.z = kind, rotation
    obj.empty_display_type, obj.empty_display_size = "SINGLE_ARROW", space.units(1.8)
    obj.lock_rotation, obj.show_name = (True, True, False), True


def _restore_marker(restoring: Restoring, marker: Marker, ground: Ground) -> None:
    x, y, z = marker.position.point
    if catalog_id(marker):
        y = ground.height(x, z) + vertical_offset(marker)
    obj = restoring.new_object(marker.id, MARKER, collection=COLLECTION, point=(x, y, z))
    _dress_marker(obj, marker.kind, marker.rotation_y or 0, restoring.space)
    if model := marker.catalog_id or catalog_id(marker):
        obj.fieldwalk_item.model.restore(restoring, model)
    _restore_common(restoring, obj, marker, ["verticalOffset"] if catalog_id(marker) else [])


def _restore_volume(restoring: Restoring, volume: Volume) -> None:
    radius = _DEFAULT_RADIUS if volume.radius is None else volume.radius
    half = (radius, radius, radius)
    if volume.shape == "box":
        half = volume.half_extents.point if volume.half_extents else (_DEFAULT_RADIUS,) * 3
    elif volume.shape == "cylinder" and volume.height is not None:
        half = (radius, volume.height / 2, radius)
    obj = restoring.new_object(volume.id, VOLUME, collection=COLLECTION, point=volume.center.point)
    dress_volume(
        obj, volume.kind, volume.shape.upper(), list(map(abs, restoring.space.location(half)))
    )
    _restore_common(restoring, obj, volume)


def _restore_common(
    restoring: Restoring,
    obj: bpy.types.Object,
    item: Marker | Volume | DocumentPath,
    compiled: Sequence[str] = (),
) -> None:
    settings = obj.fieldwalk_item
    settings.write_fields(item, restoring.space)
    if is_finite(clearance := item.meta.get("clearance")):
        settings.use_clearance, settings.clearance = True, restoring.space.units(clearance)
    store_properties(obj, item.meta, [*compiled, *["clearance"] * settings.use_clearance])
