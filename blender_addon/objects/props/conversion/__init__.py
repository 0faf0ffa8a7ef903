"""Props and repeats to the Level, and back."""

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring

from . import repeats
from .reading import read as read_placements
from .restoring import restore as restore_placements


def read(reading: Reading) -> None:
    read_placements(reading)
    repeats.read(reading)


def restore(restoring: Restoring) -> None:
    repeats.restore(restoring)
    restore_placements(restoring)
