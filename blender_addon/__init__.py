"""Everything that touches bpy, one package per feature.

Blender imports this as `bl_ext.<repository>.fieldwalk`; `tools/nesting.py` makes it fit for that.
"""

import sys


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
        if name.startswith(f"{__name__}."):
            del sys.modules[name]
