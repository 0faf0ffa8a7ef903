"""A whole scene to a Level, and back."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from engine_runtime.errors import Problem
from engine_runtime.level import LoadedLevel

from .reading import Reading
from .registration import features
from .restoring import Restoring
from .scene import DATA_VERSION, require_readable


def read_scene(scene: bpy.types.Scene) -> LoadedLevel:
    with whole_reading(scene) as reading:
        return reading.finish()


@contextmanager
def whole_reading(scene: bpy.types.Scene) -> Iterator[Reading]:
    """For those who need what reading found, such as each model's meshes, beside the Level."""
    require_readable(scene)
    reading = Reading(scene)
    with reading.cleanup:
        for feature in features:
            if feature.read:
                feature.read(reading)
        yield reading


def restore_scene(scene: bpy.types.Scene, loaded: LoadedLevel) -> list[Problem]:
    """Fill an empty scene."""
    scene.fieldwalk.data_version = DATA_VERSION
    restoring = Restoring(scene, loaded)
    for feature in features:
        if feature.restore:
            feature.restore(restoring)
    return restoring.problems
