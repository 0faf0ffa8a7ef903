"""A model repeated along a curve."""

from dataclasses import replace

import bpy
import numpy as np

from blender_addon.core.curves import TOLERANCE, curve_from_splines, curve_splines
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.objects.props.properties import REPEAT, RepeatLayout
from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.geometry.polyline import arc_lengths, points_at, sideways_round
from engine_runtime.geometry.splines import Spline, polyline
from engine_runtime.ground.ground import Ground
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats, Record

from .reading import tidied

COLLECTION = "Repeats"
MAX_COPIES = 100_000


class Repeat(Record):
    model: str
    layout: RepeatLayout
    splines: tuple[Spline, ...]
    along: str | None = None  # The id of the curve that it follows, if not its own.


def read(reading: Reading) -> None:
    repeats = {}
    for obj in reading.objects(REPEAT):
        try:
            if not obj.hide_render and (repeat := _repeat_of(reading, obj)):
                made = _placements(reading.id_of(obj), repeat, reading.ground)
                reading.update(placements=reading.level.placements + made)
                repeats[reading.id_of(obj)] = repeat
        except InputError as error:
            reading.refuse(obj, error)
    if repeats:
        reading.store_for_import("repeats", repeats)


def restore(restoring: Restoring) -> None:
    for identifier, repeat in (restoring.authored("repeats", dict[str, Repeat]) or {}).items():
        along = restoring.objects.get(repeat.along or "")
        data = None if along else curve_from_splines(identifier, repeat.splines, restoring.space)
        obj = restoring.new_object(identifier, REPEAT, collection=COLLECTION, data=data)
        obj.fieldwalk_repeat.from_record(repeat.layout, restoring.space)
        obj.fieldwalk_repeat.along, obj.show_in_front = along, True
        obj.fieldwalk_repeat.model.restore(restoring, repeat.model)


def _repeat_of(reading: Reading, obj: bpy.types.Object) -> Repeat | None:
    settings = obj.fieldwalk_repeat
    curve = obj if obj.type == "CURVE" else settings.along
    if not reading.is_in_scene(curve):
        raise InputError(obj.name, "It has no curve to follow", "Choose one in its Repeat panel")
    if not reading.is_finite(curve):
        return None
    if not (model := settings.model.read(reading)):
        reading.warn(obj, "It has no model to repeat", "Choose one in its Repeat panel")
        return None
    return Repeat(
        model=model,
        layout=settings.to_record(reading.space),
        splines=curve_splines(curve, reading.space),
        along=None if curve == obj else reading.id_of(curve),
    )


def _placements(identifier: str, repeat: Repeat, ground: Ground) -> Placements:
    layout, lines = repeat.layout, [polyline(spline, TOLERANCE) for spline in repeat.splines]
    lines = [line for line in lines if len(line) > 1 and arc_lengths(line)[-1] > 0]
    if not lines:
        raise InputError("", "Its curve needs at least two points", "Add a point in Edit Mode")
    if layout.both_sides:
        lines += [line[::-1] for line in lines]
    if sum(arc_lengths(line)[-1] for line in lines) > MAX_COPIES * layout.spacing:
        raise InputError("", f"It would make over {MAX_COPIES:,} copies", "Widen its spacing")
    rows = [_row(_to_the_right(line, layout.side_offset), layout, ground) for line in lines]
    positions, bases = (np.concatenate(column) for column in zip(*rows, strict=True))
    ids = tuple(f"{identifier}/{number}" for number in range(len(positions)))
    made = Placements(ids, (repeat.model,) * len(ids), positions, bases)
    return tidied(replace(made, bases=bases @ upright_bases(layout.rotation)))


def _to_the_right(line: Floats, distance: float) -> Floats:
    return line + np.insert(sideways_round(line) * distance, 1, 0, axis=1)


def _row(line: Floats, layout: RepeatLayout, ground: Ground) -> tuple[Floats, Floats]:
    """Positions and bases, with each copy's X along the line."""
    length = arc_lengths(line)[-1]
    steps = np.linspace(0, length, max(1, round(length / layout.spacing)) + 1)
    points = points_at(line, steps)
    if layout.on_ground:
        points[:, 1] = ground.heights(points[:, 0], points[:, 2])
    points[:, 1] += layout.height_offset
    if layout.mode == "POSTS":
        count = len(steps) - np.array_equal(line[0], line[-1])
        ahead = points_at(line, steps + 0.05) - points_at(line, steps - 0.05)
        return points[:count], upright_bases(np.arctan2(-ahead[:, 2], ahead[:, 0]))[:count]

    return end_to_end(points, layout.spacing, layout.pivot, layout.tilt, layout.stretch)


def end_to_end(
    points: Floats, length: float, pivot: float, tilt: bool = True, stretch: bool = True
) -> tuple[Floats, Floats]:
    """A copy from each point to the next, of a model whose origin is that share along it."""
    chords = np.diff(points, axis=0)
    runs = np.hypot(chords[:, 0], chords[:, 2])
    pitches = np.arctan2(chords[:, 1], runs) * tilt
    sizes = runs / np.cos(pitches) / length if stretch else np.ones(len(runs))
    tilts = np.tile(np.eye(3), (len(runs), 1, 1))
    tilts[:, 0, 0], tilts[:, 0, 1] = np.cos(pitches) * sizes, -np.sin(pitches)
    tilts[:, 1, 0], tilts[:, 1, 1] = np.sin(pitches) * sizes, np.cos(pitches)
    turns = upright_bases(np.arctan2(-chords[:, 2], chords[:, 0]))
    return points[:-1] + chords * pivot, turns @ tilts
