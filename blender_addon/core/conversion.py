"""A whole scene to a Level, and back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy

from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.world import World

from .feature import Feature, features
from .finite import check_group, check_settings
from .reading import Reading
from .registration import upgrade
from .restoring import Restoring
from .scene import DATA_VERSION, require_readable


def read_scene(scene: bpy.types.Scene, *, to_play: bool = False) -> LoadedLevel:
    with whole_reading(scene, to_play=to_play) as reading:
        return reading.finish()


def world_of(scene: bpy.types.Scene) -> World:
    loaded = read_scene(scene)
    return World(loaded.level, loaded.assets)


@contextmanager
def whole_reading(scene: bpy.types.Scene, *, to_play: bool = False) -> Iterator[Reading]:
    """For those who need what reading found, such as each model's meshes, beside the Level."""
    require_readable(scene)
    upgrade(scene)  # Without a window, enabling the add-on gets no later chance to.
    check_group(scene.unit_settings, scene.name)
    reading = Reading(scene)
    reading.is_to_play = to_play
    with reading.cleanup:
        with ExitStack() as entered:
            for enter in filter(None, (feature.while_reading for feature in features)):
                entered.enter_context(enter(reading))
            for feature in features:
                if _has_finite_settings(reading, feature) and feature.read:
                    feature.read(reading)
        yield reading


def _has_finite_settings(reading: Reading, feature: Feature) -> bool:
    scene = reading.scene
    try:
        for owner, name, _ in feature.properties:
            if owner is bpy.types.Scene:
                check_settings(scene, only=name)
    except InputError as error:
        reading.refuse(scene, error)
        return False
    return True


def restore_scene(scene: bpy.types.Scene, loaded: LoadedLevel) -> list[Problem]:
    """Fill an empty scene."""
    scene.fieldwalk.data_version = DATA_VERSION
    restoring = Restoring(scene, loaded)
    for feature in features:
        if feature.restore:
            feature.restore(restoring)
    return restoring.problems
