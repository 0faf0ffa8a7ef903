"""A whole scene to a Level, and back."""

import bpy

from engine_runtime.errors import Problem
from engine_runtime.level import LoadedLevel

from .reading import Reading
from .registration import features
from .restoring import Restoring
from .scene import DATA_VERSION, require_level


def read_scene(scene: bpy.types.Scene) -> LoadedLevel:
    require_level(scene)
    reading = Reading(scene)
    with reading.cleanup:
        for feature in features:
            if feature.read:
                feature.read(reading)
    return reading.finish()


def restore_scene(scene: bpy.types.Scene, loaded: LoadedLevel) -> list[Problem]:
    """Fill an empty scene."""
    scene.fieldwalk.data_version = DATA_VERSION
    restoring = Restoring(scene, loaded)
    for feature in features:
        if feature.restore:
            feature.restore(restoring)
    return restoring.problems
