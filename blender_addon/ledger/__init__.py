"""The end of reading a scene: what Blender would render is in the level, or a problem names it."""

from ..core.feature import Feature
from ..core.reading import Reading
from . import libraries, modifiers, objects


def _read(reading: Reading) -> None:
    libraries.report_missing(reading)
    objects.warn_of_missing(reading)
    objects.warn_of_excluded(reading)
    modifiers.warn_of_render_settings(reading)


FEATURE = Feature(read=_read)
