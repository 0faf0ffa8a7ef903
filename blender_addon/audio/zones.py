"""Zone objects as spheres, upright boxes and meshes, and back."""

import json
import math
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Vector

from blender_addon.core.curves import TOLERANCE, curve_from_splines, curve_splines
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space, directions, tidy
from engine_runtime.audio.fitting import MOST_PIECES, ZonePiece, fit_box, fit_path, sphere_piece
from engine_runtime.collision.groups import boxes_mesh
from engine_runtime.errors import InputError
from engine_runtime.geometry.splines import Spline, polyline
from engine_runtime.ground.ground import Ground
from engine_runtime.level.audio import Interior, MeshShape, Reverb, SphereShape, Zone
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Box
from engine_runtime.records import Floats, Point3, Record

from .library import AMBIENCE_BUS, restored_sound, sound_id
from .properties.zones import NO_REVERB, ZoneProperties, half_size, set_half_size, shape_of
from .speakers import COLLECTION
from .zone_meshes import is_open, mesh_of, shaping_mesh, show_as_zone, zone_corners

ROLE = "zone"
EAR_HEIGHT = 1.7

_SMALLEST = 0.001
_MOST_GROUND_SAMPLES = 512


class Form(Record):
    """A zone's shape as authored, which import needs where compiling loses it."""

    crossfade: float
    gain: float
    center: Point3 = (0.0, 0.0, 0.0)
    radius: float | None = None  # A sphere's, or half a curve's width.
    half_size: Point3 | None = None  # With `turn`, in Blender's axes.
    turn: Point3 = (0.0, 0.0, 0.0)
    splines: tuple[Spline, ...] = ()
    follows: str | None = None
    on_ground: bool = False
    mesh: MeshShape | None = None
    is_exact: bool | None = None  # A turned box is to be a mesh, since rough walls would leak.


def zone_form(obj: bpy.types.Object, scene: bpy.types.Scene) -> Form:
    """Raises InputError for a zone that has no shape."""
    settings, space, shape = obj.fieldwalk_zone, Space.of(scene), shape_of(obj)
    form = Form(
        crossfade=space.metres(settings.fade),
        gain=tidy(settings.gain),
        center=(0.0, 0.0, 0.0)
        if obj.type == "CURVE"
        else space.point(world_matrix(obj).translation),
    )
    x, y, z = (round(space.metres(half), 4) for half in half_size(obj))
    if shape == "MESH":
        if not (source := shaping_mesh(obj, scene)):
            raise InputError("", "The zone has no mesh", "Choose one in its panel")
        mesh = MeshShape(corners=zone_corners(source, scene).ravel())
        return replace(form, center=(0.0, 0.0, 0.0), mesh=mesh)
    if shape == "CURVE":
        curve = followed_curve(obj, scene)
        splines = curve_splines(curve, space) if curve else ()
        if not any(len(polyline(spline, TOLERANCE)) > 1 for spline in splines):
            cure = "Add a point to the curve" if curve else "Choose one in its panel"
            raise InputError("", "The zone has no curve of two points or more", cure)
        x = y = z = space.metres(settings.width / 2)
        form = replace(form, radius=x, splines=splines, on_ground=settings.on_ground)
    elif shape == "SPHERE":
        x = y = z = max(x, y, z)
        form = replace(form, radius=x)
    else:
        a, b, c = (round(angle, 5) + 0.0 for angle in world_matrix(obj).decompose()[1].to_euler())
        is_room = settings.priority or settings.reverb != NO_REVERB
        form = replace(form, half_size=(x, y, z), turn=(a, b, c), is_exact=bool(is_room) or None)
    if not min(x, y, z) >= _SMALLEST or not math.isfinite(x + y + z + sum(form.center)):
        raise InputError("", "The zone has no size", "Give it one in its panel")
    return form


def followed_curve(obj: bpy.types.Object, scene: bpy.types.Scene) -> bpy.types.Object | None:
    curve = obj if obj.type == "CURVE" else obj.fieldwalk_zone.curve
    return curve if curve and scene.objects.get(curve.name) == curve else None


def compile_form(form: Form, ground: Ground) -> list[ZonePiece]:
    if form.mesh:
        return [ZonePiece(form.mesh, form.crossfade)]
    if form.half_size:
        axes = np.array(Euler(form.turn).to_matrix()).T * np.array(form.half_size)[:, None]
        if form.is_exact and (np.abs(axes) > 0.01).sum() > 3:
            unit = boxes_mesh([Box(center=(0, 0, 0), half_extents=(1, 1, 1))]).corners()
            corners = (unit @ directions(axes) + form.center).round(4) + 0.0
            return [ZonePiece(MeshShape(corners=corners.ravel()), form.crossfade)]
        return fit_box(form.center, directions(axes), form.crossfade)
    radius = form.radius or 0.0
    if not form.splines:
        return [ZonePiece(SphereShape(center=form.center, radius=radius), form.crossfade)]
    pieces = []
    for line in (polyline(spline, TOLERANCE) for spline in form.splines):
        if len(line) > 1:
            path = _at_ear_height(line, radius, ground) if form.on_ground else line
            centres, scale = fit_path(path, radius, form.crossfade)
            pieces += [sphere_piece(at, radius * scale, form.crossfade * scale) for at in centres]
    return pieces


def _at_ear_height(line: Floats, step: float, ground: Ground) -> Floats:
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(line[:, ::2], axis=0).T))])
    count = min(_MOST_GROUND_SAMPLES, math.ceil(2 * along[-1] / step) + 2)
    x, z = (np.interp(np.linspace(0, along[-1], count), along, line[:, axis]) for axis in (0, 2))
    water = [ground.water_height(*point) for point in zip(x.tolist(), z.tolist(), strict=True)]
    floor = np.fmax(ground.heights(x, z), np.array(water, dtype=np.float64))
    return np.column_stack([x, floor + EAR_HEIGHT, z])


def engine_zones(
    identifier: str, sound: str, form: Form, ground: Ground, settings: ZoneProperties
) -> list[Zone]:
    pieces = compile_form(form, ground)
    return [
        Zone(
            id=f"{identifier}/{index}" if len(pieces) > 1 else identifier,
            sound=sound,
            shape=piece.shape,
            crossfade=piece.crossfade,
            gain=tidy(form.gain * piece.gain),
            **_acoustics(settings),
        )
        for index, piece in enumerate(pieces)
    ]


def read_zones(reading: Reading, ground: Ground) -> tuple[Zone, ...]:
    zones: list[Zone] = []
    forms: dict[str, Form] = {}
    for obj in sorted(reading.objects(ROLE), key=lambda obj: obj.fieldwalk_zone.order or math.inf):
        settings, identifier = obj.fieldwalk_zone, reading.id_of(obj)
        curve = shape_of(obj) == "CURVE" and followed_curve(obj, reading.scene)
        if curve and not reading.is_finite(curve):
            continue
        try:
            form = zone_form(obj, reading.scene)
        except InputError as error:
            reading.refuse(obj, error)
            continue
        sound = sound_id(reading, settings.sound, AMBIENCE_BUS) or ""
        compiled = engine_zones(identifier, sound, form, ground, settings)
        _warn_of_losses(reading, obj, form, compiled)
        zones += [replace(zone, extra=json.loads(settings.extra or "{}")) for zone in compiled]
        if form.splines and obj.type != "CURVE":
            form = replace(form, follows=reading.id_of(settings.curve))
        if form.splines or any(form.turn):
            forms[identifier] = form
    if forms:
        reading.store_for_import("zones", forms)
    return tuple(zones)


def _acoustics(settings: ZoneProperties) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if settings.priority:
        found["indoor_mix"] = Interior(priority=settings.priority, outside=tidy(settings.outside))
    if settings.reverb != NO_REVERB:
        found["reverb_send"] = Reverb(
            preset=settings.reverb.lower(), amount=tidy(settings.reverb_amount)
        )
    return found


def _warn_of_losses(reading: Reading, obj: bpy.types.Object, form: Form, zones: list[Zone]) -> None:
    first = zones[0].shape
    if form.mesh and is_open(form.mesh.corners.reshape(-1, 3, 3)):
        cause = "The zone's mesh has large holes or flipped faces, so its inside is unsure"
        reading.warn(obj, cause, "Close it and recalculate its normals, or use Fit to Room")
    if not (obj.fieldwalk_zone.sound or _acoustics(obj.fieldwalk_zone)):
        reading.error(obj, "The zone has no sound", "Choose one in its panel")
    if shape_of(obj) == "SPHERE" and min(half_size(obj)) < 0.99 * max(half_size(obj)):
        cause = "A sphere zone cannot be squashed, so this one has its largest radius"
        reading.warn(obj, cause, "Scale it evenly, or make it a box")
    elif isinstance(first, SphereShape) and form.radius and first.radius > 1.25 * form.radius:
        cause = f"The zone was widened to {2 * first.radius:.0f} m to fit in {MOST_PIECES} spheres"
        reading.warn(obj, cause, "Widen it or its fade, or split the curve")


def restore_zones(restoring: Restoring) -> None:
    forms = restoring.authored("zones", dict[str, Form]) or {}
    made = set()
    for order, zone in enumerate(restoring.level.audio.zones, start=1):
        form = forms.get(source_id(zone.id))
        identifier = source_id(zone.id) if form else zone.id
        if form and identifier in made:
            continue
        made.add(identifier)
        settings = _restore_form(restoring, identifier, form or _plain_form(zone)).fieldwalk_zone
        settings.sound, settings.order = restored_sound(restoring, zone.sound), order
        settings.extra = json.dumps(zone.extra) if zone.extra else ""
        if interior := zone.indoor_mix:
            settings.priority, settings.outside = min(interior.priority, 1 << 30), interior.outside
        if reverb := zone.reverb_send:
            settings.reverb, settings.reverb_amount = reverb.preset.upper(), reverb.amount


def _plain_form(zone: Zone) -> Form:
    shape, form = zone.shape, Form(crossfade=zone.crossfade, gain=zone.gain)
    if isinstance(shape, SphereShape):
        return replace(form, center=shape.center, radius=shape.radius)
    if isinstance(shape, MeshShape):
        return replace(form, mesh=shape)
    x, y, z = (np.add(shape.min, shape.max) / 2).tolist()
    half = Space().location((np.subtract(shape.max, shape.min) / 2).tolist())
    return replace(form, center=(x, y, z), half_size=(abs(half[0]), abs(half[1]), abs(half[2])))


def _restore_form(restoring: Restoring, identifier: str, form: Form) -> bpy.types.Object:
    space, followed = restoring.space, restoring.objects.get(form.follows or "")
    if followed and followed.type != "CURVE":
        followed = None
    if form.mesh:
        mesh = mesh_of(restoring.level.name_of(identifier), form.mesh.corners, space)
        show_as_zone(
            obj := restoring.new_object(identifier, ROLE, collection=COLLECTION, data=mesh)
        )
    elif form.splines and not followed:
        curve = curve_from_splines(restoring.level.name_of(identifier), form.splines, space)
        obj = restoring.new_object(identifier, ROLE, collection=COLLECTION, data=curve)
    else:
        obj = restoring.new_object(identifier, ROLE, collection=COLLECTION, point=form.center)
    settings, radius = obj.fieldwalk_zone, space.units(form.radius or 0.0)
    obj.empty_display_size, obj.rotation_euler = space.units(1), form.turn
    kinds = {"MESH": form.mesh, "CURVE": form.splines, "BOX": form.half_size}
    settings.shape = next((kind for kind, given in kinds.items() if given), "SPHERE")
    settings.fade, settings.gain = space.units(form.crossfade), form.gain
    if form.splines:
        settings.curve, settings.width, settings.on_ground = followed, 2 * radius, form.on_ground
    elif form.half_size:
        set_half_size(obj, Vector([space.units(half) for half in form.half_size]))
    elif not form.mesh:
        settings.radius = radius
    return obj
