"""Everything that touches bpy, one package per feature.

Blender imports this as `bl_ext.<repository>.fieldwalk`; `tools/nesting.py` makes it fit for that.
"""

import importlib
import sys
from pathlib import Path
from types import ModuleType


class _OutdatedModule(ModuleType):
    """Reloads when next used, so that modules reload in the order that the new code imports."""

    def __getattribute__(self, attribute: str) -> object:
        names = super().__getattribute__("__dict__")
        vars(sys.modules[names["__name__"].rpartition(".")[0]])  # Its package comes first.
        if type(self) is not ModuleType:
            self.__class__ = ModuleType  # type: ignore[assignment]
            for name in [name for name in names if not name.startswith("__")]:
                del names[name]
            importlib.reload(self)
        return getattr(self, attribute)


def _outdate_modules() -> None:
    for name, value in list(globals().items()):
        is_ours = type(value) is ModuleType and value.__name__ == f"{__name__}.{name}"
        if is_ours and value.__name__ not in sys.modules:
            del globals()[name]  # Release 1 unloaded it, but `from . import` would still find it.
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__name__}."):
            path = Path(__file__).parent.joinpath(*name.removeprefix(f"{__name__}.").split("."))
            if path.with_suffix(".py").is_file() or (path / "__init__.py").is_file():
                module.__class__ = _OutdatedModule


# Blender forgets all the modules of an extension that it updates while it is on. If it was turned
# off first, Blender reloads only this one, and the others are still those of the old version.
_outdate_modules()


def register() -> None:
    from .core import registration
    from .features import FEATURES

    registration.register(FEATURES)


def unregister() -> None:
    from .core import registration

    registration.unregister()
