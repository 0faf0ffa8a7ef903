"""Each region's core outlined on the ground, and a selected one's falloff."""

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


def draw_outlines(context: bpy.types.Context) -> None:
    scene = context.scene
    tracker, mesh = tracker_of(scene), preview_of(scene).world.surfaces.terrain_mesh
    if tracker.landscape is None or mesh is None:
        return
    groups: dict[bool, list[tuple[Floats, Floats]]] = {False: [], True: []}
    for obj, item in tracker.listed():
        if isinstance(item, Area) and obj.visible_get(viewport=context.space_data):
            records = tracker.landscape.areas.get(item.id, ())
            if (is_selected := obj.select_get()) or scene.fieldwalk_terrain.show_outlines:
                groups[is_selected] += map(outlines, records)

    for is_selected, pairs in groups.items():
        colour, opacity = (_SELECTED, 1.0) if is_selected else (_OTHER, 0.55)
        widths = (2.0, 1.0) if is_selected else (1.0,)
        for lines, width in zip(zip(*pairs, strict=True), widths, strict=False):
            x, z = np.concatenate(lines).T
            points = np.stack([x, mesh.heights_at(x, z) + _LIFT, z], axis=1)
            ends = np.cumsum([len(line) for line in lines])[:-1]
            draped = np.split(Space.of(scene).locations(points), ends)
            shade = (*colour, opacity * (0.4 + 0.3 * width))
            draw_polylines(draped, shade, width=width, hidden=0.4 * is_selected)
