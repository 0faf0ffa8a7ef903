"""Everything that touches bpy, one package per feature.

Blender imports this as `bl_ext.<repository>.fieldwalk`, so it refers to itself only relatively.
"""

import sys

_BUNDLED = ("bake", "engine_runtime", "exporters")


def register() -> None:
    from .core import registration
    from .features import FEATURES

    registration.register(FEATURES)


def unregister() -> None:
    from .core import registration

    registration.unregister()
    if __name__.startswith("bl_ext."):
        _forget_modules()


def _forget_modules() -> None:
    """On an update Blender replaces the bundled wheel, but would go on running its old code."""
    for name in list(sys.modules):
        if name.partition(".")[0] in _BUNDLED or name.startswith(f"{__name__}."):
            del sys.modules[name]
