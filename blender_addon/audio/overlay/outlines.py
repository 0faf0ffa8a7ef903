"""The overlay's lines: compiled zones, and the fades and speakers' ranges of the selected ones."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from blender_addon.audio.properties.zones import shape_of
from blender_addon.audio.speakers import speaker_range
from blender_addon.audio.zones import ROLE, Form, engine_zones, zone_form
from blender_addon.core.scene import objects_with_role
from blender_addon.core.space import Space
from blender_addon.core.ui.overlay_shapes import draw_lines, line_batch
from blender_addon.core.watching import PerFile, edit_count
from blender_addon.ground.current import current_ground
from engine_runtime.audio.ambience import ZoneField
from engine_runtime.collision.patch import face_normals
from engine_runtime.errors import InputError
from engine_runtime.level.audio import Zone
from engine_runtime.records import Floats

type Rgb = tuple[float, float, float]
type _Lines = tuple[Any, Rgb, tuple[float, float, float]]  # A batch, its colour and its style.

_PALETTE: tuple[Rgb, ...] = (
    (0.05, 0.45, 1.00),
    (1.00, 0.38, 0.00),
    (0.85, 0.10, 0.80),
    (0.00, 0.75, 0.70),
    (1.00, 0.88, 0.15),
    (0.55, 0.40, 1.00),
    (1.00, 0.25, 0.28),
    (0.65, 0.95, 0.25),
)
_SILENT: Rgb = (0.6, 0.85, 1.0)
_CORNER_STEPS = 12
# By (selected, is the boundary): opacity, width, and opacity behind things.
_STYLES = {
    (True, True): (1.0, 3.0, 0.5),  # A zone is usually half under the ground.
    (True, False): (1.0, 1.2, 0.5),
    (False, True): (0.8, 1.5, 0.0),
}


@dataclass(frozen=True, eq=False)
class DrawnZone:
    form: Form
    zones: list[Zone]
    field: ZoneField
    colour: Rgb
    selected: bool
    visible: bool

    @property
    def peak(self) -> float:
        """The weight in the middle of the authored shape."""
        form = self.form
        if form.mesh:
            return 1.0
        depth = min(form.half_size) if form.half_size else form.radius or 0.0
        return min(1.0, 0.5 + depth / (2 * form.crossfade)) if form.crossfade else 1.0


def drawn_zones(scene: bpy.types.Scene) -> dict[int, DrawnZone]:
    """By session_uid. Compiled as play and export compile them."""
    return _drawn_zones(scene, edit_count())


def forget_outlines() -> None:
    for cache in (_drawn_zones, _sound_colours, _batches, _group_batches):
        cache.cache_clear()


_compiled = PerFile[int, tuple[object, DrawnZone]]()  # With what each was compiled from.


@functools.lru_cache(1)
def _drawn_zones(scene: bpy.types.Scene, _edits: int) -> dict[int, DrawnZone]:
    ground, space, kept = current_ground(scene), Space.of(scene), {}
    colours = _sound_colours(scene, edit_count())
    for obj in objects_with_role(scene, ROLE):
        with contextlib.suppress(InputError):  # The Problems panel names it.
            settings, shape = obj.fieldwalk_zone, shape_of(obj)
            look = colours.get(settings.sound, _SILENT), obj.select_get(), obj.visible_get()
            placing = obj.matrix_world.copy(), obj.empty_display_size, space, shape
            course = (zone_form(obj, scene), ground) if shape in ("CURVE", "MESH") else None
            room = settings.priority, settings.outside, settings.reverb
            source = look, placing, course, settings.fade, settings.gain, room
            known = _compiled.get(obj.session_uid)
            if known is None or known[0] != source:
                form = zone_form(obj, scene)
                zones = engine_zones("", "", form, ground, settings)
                known = source, DrawnZone(form, zones, ZoneField.of(zones), *look)
            kept[obj.session_uid] = known
    _compiled.clear()
    _compiled.update(kept)
    return {uid: drawn for uid, (_, drawn) in kept.items()}


@functools.lru_cache(1)
def _sound_colours(scene: bpy.types.Scene, _edits: int) -> dict[Any, Rgb]:
    """Zones' sounds take the first colours, so that few of them share one."""
    beds = {obj.fieldwalk_zone.sound for obj in objects_with_role(scene, ROLE)}
    sounds = sorted(bpy.data.sounds, key=lambda sound: sound not in beds)
    return {sound: _PALETTE[index % len(_PALETTE)] for index, sound in enumerate(sounds)}


def draw_outlines(context: bpy.types.Context) -> None:
    for batch, colour, (opacity, width, hidden) in _batches(context.scene, edit_count()):
        draw_lines(batch, (*colour, opacity), width=width, hidden=hidden)


@functools.lru_cache(1)
def _batches(scene: bpy.types.Scene, _edits: int) -> list[_Lines]:
    space, groups = Space.of(scene), defaultdict(list)
    for zone in drawn_zones(scene).values():
        if zone.visible and (zone.selected or scene.fieldwalk_audio.show_zones):
            groups[zone.colour, zone.selected, len(zone.zones) == 1].append(zone)
    of_zones = (lines for zones in groups.values() for lines in _group_batches(space, *zones))
    return [*of_zones, *_speaker_batches(scene, space)]


@functools.lru_cache(4 * (len(_PALETTE) + 1))
def _group_batches(space: Space, *alike: DrawnZone) -> list[_Lines]:
    """Kept, so that dragging one zone does not redraw a thousand."""
    first, meshes = alike[0], [it for zone in alike for it in zone.field.meshes.values()]
    plain = [zone.field for zone in alike if not zone.field.meshes]
    field = ZoneField.joined([ZoneField.of(()), *plain])
    selected, is_whole = first.selected, len(first.zones) == 1
    boundaries = boundary_lines(field, upright_too=selected or is_whole)
    boundaries += [_creases(mesh.corners) for mesh in meshes]
    fades = fade_lines(field, upright_too=is_whole) if selected else []
    return [
        (line_batch(space.locations(np.concatenate(ends))), first.colour, _STYLES[selected, bold])
        for ends, bold in ((boundaries, True), (fades, False))
        if any(map(len, ends))
    ]


def _speaker_batches(scene: bpy.types.Scene, space: Space) -> Iterator[_Lines]:
    colours = _sound_colours(scene, edit_count())
    for obj in scene.objects if bpy.data.speakers else ():
        if obj.type == "SPEAKER" and obj.select_get() and (radii := speaker_range(obj.data)):
            centre = space.points([obj.matrix_world.translation])
            for is_near, radius in zip((True, False), radii, strict=True):
                rings = _rings(centre, centre * 0, np.array([space.metres(radius)]), True)
                batch = line_batch(space.locations(rings))
                yield batch, colours[obj.data.sound], _STYLES[True, is_near]


def boundary_lines(field: ZoneField, *, upright_too: bool) -> list[Floats]:
    """Pairs of ends."""
    centre, half, is_box = *_centres_and_halves(field), field.radius == 0
    rings = _rings(centre[~is_box], half[~is_box], field.radius[~is_box], upright_too)
    return [rings, (centre[is_box, None] + half[is_box, None] * _CUBE_EDGES).reshape(-1, 3)]


def fade_lines(field: ZoneField, *, upright_too: bool) -> list[Floats]:
    """Where each zone falls silent, and where it reaches its full level if it does."""
    (centre, half), fade, is_box = _centres_and_halves(field), field.crossfade, field.radius == 0
    inner_half, inner_radius = half - (fade * is_box)[:, None], field.radius - fade * ~is_box
    full = np.where(is_box, inner_half.min(axis=1), inner_radius) > 0
    return [
        _rings(centre, half, field.radius + fade, upright_too),
        _rings(centre[full], inner_half[full], inner_radius[full], upright_too),
    ]


def _creases(corners: Floats) -> Floats:
    """Pairs of ends: the edges of triangles, but for those in the middle of a flat face."""
    normals = face_normals(corners)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    ends = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    keys = np.hstack([ends.sum(axis=1), normals.repeat(3, axis=0).round(2) + 0.0])
    _, firsts, counts = np.unique(keys, axis=0, return_index=True, return_counts=True)
    return ends[firsts[counts == 1]].reshape(-1, 3)


def _centres_and_halves(field: ZoneField) -> tuple[Floats, Floats]:
    return (field.high + field.low).T / 2, (field.high - field.low).T / 2


def _rings(centres: Floats, halves: Floats, radii: Floats, upright_too: bool) -> Floats:
    """Rounded rectangles through the middles of rounded boxes, as pairs of ends."""
    corners, bearings = (part[: 3 if upright_too else 1].reshape(-1, 3) for part in _unit_rings())
    points = centres[:, None] + halves[:, None] * corners + radii[:, None, None] * bearings
    return points.reshape(-1, 3)


@functools.cache
def _unit_rings() -> tuple[Floats, Floats]:
    quarters = np.repeat(np.arange(4, dtype=np.float64), _CORNER_STEPS + 1)
    turns = quarters + np.tile(np.linspace(0, 1, _CORNER_STEPS + 1), 4)

    def on_three_planes(quarter_turns: Floats) -> Floats:
        angles = np.roll(np.repeat(quarter_turns, 2), -1) * np.pi / 2
        level = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
        return np.stack([np.roll(level, shift, axis=1) for shift in range(3)])

    return np.sign(on_three_planes(quarters + 0.5)), on_three_planes(turns)


_CUBE_EDGES = np.array(
    [
        np.roll((end, first, second), axis)
        for axis in range(3)
        for first in (-1, 1)
        for second in (-1, 1)
        for end in (-1, 1)
    ]
)
