"""Everything that touches bpy, one package per feature.

Blender imports this as `bl_ext.<repository>.fieldwalk`, so it refers to itself only relatively.
"""


def register() -> None:
    from .core import registration
    from .features import FEATURES

    registration.register(FEATURES)


def unregister() -> None:
    from .core import registration

    registration.unregister()
