"""Where the selected characters start and wander, and the places of their schedules."""

import bpy
import numpy as np

from blender_addon.core.ui.overlay_shapes import draw_polylines

from .roles import character_of

_COLOUR = (0.35, 0.85, 1.0, 0.9)
_TURNS = np.linspace(0, 2 * np.pi, 65)
_CIRCLE = np.stack([np.cos(_TURNS), np.sin(_TURNS), np.zeros_like(_TURNS)], axis=1)


def draw_ranges(context: bpy.types.Context) -> None:
    lines = []
    for character in set(filter(None, map(character_of, context.selected_objects))):
        form, centre = character.fieldwalk_character, np.array(character.matrix_world.translation)
        if form.behaviour != "ROUTE" and (form.count > 1 or form.behaviour != "STAND"):
            lines.append(centre + _CIRCLE * form.spread)
        if form.behaviour == "NEEDS":
            stops = sorted((stop for stop in form.schedule if stop.place), key=lambda it: it.hour)
            day = [stop.place.matrix_world.translation for stop in stops]
            lines.append(np.array([centre, *day, *day[:1]]))
    draw_polylines(lines, _COLOUR)
