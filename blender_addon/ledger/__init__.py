"""The end of reading a scene: what Blender would render is in the level, or a problem names it."""

from blender_addon.core.feature import Feature
from blender_addon.core.reading import Reading

from . import libraries, modifiers, objects, views


def _read(reading: Reading) -> None:
    libraries.report_missing(reading)
    objects.warn_of_missing(reading)
    objects.warn_of_excluded(reading)
    views.warn_of_other_layers(reading)
    views.warn_of_unseen(reading)
    views.warn_of_rendered_cutters(reading)
    modifiers.warn_of_render_settings(reading)
    modifiers.warn_of_resolutions(reading)


FEATURE = Feature(read=_read)
