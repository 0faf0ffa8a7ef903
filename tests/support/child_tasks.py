"""Tasks for a ChildProcess, which must be able to import them."""

import os
import sys

from engine_runtime.errors import InputError


def refuse(progress):
    raise InputError("Rock", "It is odd", "Mend it")


def crash(progress):
    raise ZeroDivisionError("a bug")


def spin(progress):
    """Says where it is, and then never listens again."""
    progress(str(os.getpid()), 0.5)
    while True:
        pass


def imported(progress):
    return set(sys.modules)


def built(progress):
    from blender_addon.background.exporting import build_cache

    return id(build_cache.get("world", None, lambda: None)), set(build_cache._results)
