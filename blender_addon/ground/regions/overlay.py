"""Each region's core outlined on the ground, and a selected one's falloff."""

from collections import defaultdict
from typing import NamedTuple

import bpy
import numpy as np

from blender_addon.core.space import Space
from blender_addon.core.ui.overlay_shapes import draw_polylines
from blender_addon.ground.current import preview_of, tracker_of
from engine_runtime.authoring.outlines import outlines
from engine_runtime.authoring.plan import Area
from engine_runtime.records import Floats

_LIFT = 0.3
_SELECTED, _OTHER = (1.0, 0.6, 0.15), (1.0, 1.0, 1.0)


class Outline(NamedTuple):
    obj: bpy.types.Object
    is_core: bool
    locations: Floats


def draw_outlines(context: bpy.types.Context) -> None:
    groups = defaultdict(list)
    for it in shown_outlines(context):
        groups[it.obj.select_get(), it.is_core].append(it.locations)
    for (is_selected, is_core), lines in sorted(groups.items()):
        colour, opacity = (_SELECTED, 1.0) if is_selected else (_OTHER, 0.55)
        width = 2.0 if is_selected and is_core else 1.0
        shade = (*colour, opacity * (0.4 + 0.3 * width))
        draw_polylines(lines, shade, width=width, hidden=0.4 * is_selected)


def shown_outlines(context: bpy.types.Context) -> list[Outline]:
    scene = context.scene
    tracker, mesh = tracker_of(scene), preview_of(scene).world.surfaces.terrain_mesh
    if tracker.landscape is None or mesh is None:
        return []
    owners, lines = [], []
    for obj, item in tracker.listed():
        if isinstance(item, Area) and obj.visible_get(viewport=context.space_data):
            is_shown = obj.select_get() or scene.fieldwalk_terrain.show_outlines
            for record in tracker.landscape.areas.get(item.id, ()) if is_shown else ():
                core, falloff = outlines(record)
                owners.append((obj, True))
                lines.append(core)
                if obj.select_get():
                    owners.append((obj, False))
                    lines.append(falloff)
    if not lines:
        return []
    x, z = np.concatenate(lines).T
    points = np.stack([x, mesh.heights_at(x, z) + _LIFT, z], axis=1)
    ends = np.cumsum([len(line) for line in lines])[:-1]
    draped = np.split(Space.of(scene).locations(points), ends)
    return [Outline(*owner, line) for owner, line in zip(owners, draped, strict=True)]
