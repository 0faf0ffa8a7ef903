"""Shows which way markers face, what they clear, and volumes as the engine has them."""

from collections.abc import Iterator

import bpy
import numpy as np

from blender_addon.core.scene import objects_with_role
from blender_addon.core.space import Space, yaw
from blender_addon.core.ui.overlay_shapes import draw_polylines
from engine_runtime.instances.scatter.masks import kind_clearance
from engine_runtime.level.level import SPAWN_KINDS
from engine_runtime.records import Floats

from .properties import MARKER, VOLUME

_SPAWN, _MARKER, _VOLUME = (0.3, 1.0, 0.4, 1.0), (1.0, 0.8, 0.2, 1.0), (1.0, 0.45, 0.75, 0.9)
_CLEARANCE = (1.0, 1.0, 1.0, 0.5)
_TURNS = np.linspace(0, 2 * np.pi, 41)
_RING = np.stack([np.cos(_TURNS), np.sin(_TURNS), 0 * _TURNS], axis=1)
_SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0), (-1, -1, 0)], dtype=float)
_ARROW = np.array([(0, -0.4, 0), (0, -1.3, 0), (0.25, -0.95, 0), (-0.25, -0.95, 0), (0, -1.3, 0)])
_UP = np.array([0.0, 0.0, 1.0])


def draw(context: bpy.types.Context) -> None:
    metre = Space.of(context.scene).units(1)
    lines: dict[tuple[float, ...], list[Floats]] = {}
    for obj in objects_with_role(context.scene, MARKER, VOLUME):
        if not obj.visible_get():
            continue
        settings, matrix = obj.fieldwalk_item, np.array(obj.matrix_world)
        if obj.fieldwalk.role == VOLUME:
            colour, shapes = (
                _VOLUME,
                _volume(settings.shape, matrix[:3, :3] * obj.empty_display_size),
            )
        else:
            is_spawn = settings.kind in SPAWN_KINDS
            colour, shapes = (
                _SPAWN if is_spawn else _MARKER,
                _marker(yaw(obj.matrix_world), metre, is_spawn),
            )
            usual = kind_clearance(settings.kind) * metre
            if obj.select_get() and (
                room := settings.clearance if settings.use_clearance else usual
            ):
                lines.setdefault(_CLEARANCE, []).append(_RING * room + matrix[:3, 3])
        lines.setdefault(colour, []).extend(shape + matrix[:3, 3] for shape in shapes)
    for key, polylines in lines.items():
        draw_polylines(polylines, key)


def _marker(turn: float, metre: float, is_spawn: bool) -> Iterator[Floats]:
    cosine, sine = np.cos(turn), np.sin(turn)
    lift = _UP * 0.05
    yield (_ARROW + lift) @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]) * metre
    yield (_RING * 0.4 + lift) * metre
    if is_spawn:
        yield (_RING * 0.3 + _UP * 1.7) * metre


def _volume(shape: str, basis: Floats) -> Iterator[Floats]:
    half = np.abs(basis).sum(axis=1) if shape == "BOX" else np.linalg.norm(basis, axis=0)
    if shape == "SPHERE":
        yield from (np.roll(_RING, axis, axis=1) * half.max() for axis in range(3))
        return
    outline = _SQUARE * half if shape == "BOX" else _RING * half[:2].max()
    bottom, top = outline - _UP * half[2], outline + _UP * half[2]
    yield from (bottom, top, *np.stack([bottom, top], axis=1)[: -1 : len(outline) // 4])
