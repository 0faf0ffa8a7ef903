"""The child's script: `start.py PACKAGE SCRATCH PARENT`. Imports the add-on as Blender named it."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path


class _RepositoryFinder:
    """Only Blender can import `bl_ext.<repository>`, which is the folder around the add-on."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if not sys.argv[-3].startswith(f"{name}.") or name.count(".") > 1:
            return None
        spec = ModuleSpec(name, None)
        spec.submodule_search_locations = [str(Path(__file__).parents[2])]
        return spec


if __name__ == "__main__":
    package, scratch, parent = sys.argv[-3:]
    if package.startswith("bl_ext."):
        sys.meta_path.insert(0, _RepositoryFinder())
    importlib.import_module(f"{package}.child").serve(Path(scratch), int(parent))
