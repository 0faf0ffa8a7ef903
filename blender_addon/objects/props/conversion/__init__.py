"""Props and repeats to the Level, and back."""

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring

from . import bridges, repeats
from .reading import read as read_placements
from .restoring import restore as restore_placements


def read(reading: Reading) -> None:
    read_placements(reading)
    repeats.read(reading)
    bridges.read(reading)


def restore(restoring: Restoring) -> None:
    repeats.restore(restoring)
    bridges.restore(restoring)
    restore_placements(restoring)
