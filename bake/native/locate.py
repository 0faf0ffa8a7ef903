"""Finds a meshoptimizer library, without importing bpy or NumPy."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine_runtime.errors import InputError

VARIABLE = "FIELDWALK_MESHOPTIMIZER"
_PATTERNS = ("libmeshoptimizer.so*", "libmeshoptimizer*.dylib", "meshoptimizer.dll")


@dataclass(frozen=True)
class Library:
    path: str  # For the system's copy, a name that its loader resolves.
    origin: str


def find_library(chosen: str = "") -> Library:
    """The user's choice, else Blender's copy, else the PyPI package's, else the system's."""
    if chosen := chosen or os.environ.get(VARIABLE, ""):
        path = Path(chosen).expanduser()
        if not path.is_file():
            cure = f"Correct or clear the meshoptimizer path ({VARIABLE}, or the preferences)"
            raise InputError(chosen, "The meshoptimizer library is not there", cure)
        return Library(str(path.absolute()), "set by the user")
    for library in installed_libraries():
        return library
    cure = (
        "Use Blender 5.2 or later from blender.org, install your system's meshoptimizer package, "
        f"or set {VARIABLE} to the library's path"
    )
    raise InputError("", "No meshoptimizer library was found", cure)


def installed_libraries() -> Iterator[Library]:
    packages = [Path(entry) for entry in sys.path if entry]
    # Blender's Python is <application>/5.2/python/bin/python.
    application = Path(sys.executable or ".").resolve().parents[3:4]
    homes = [*(package / "bpy" for package in packages)]
    homes += [home for home in application if any(home.glob("[0-9].[0-9]*/scripts"))]
    for home in homes:
        for folder in (home / "lib", home, home / "blender.shared"):
            yield from _matches(folder, _PATTERNS, "Blender's")
    for package in packages:
        patterns = ("_meshoptimizer*.so", "_meshoptimizer*.pyd")
        yield from _matches(package / "meshoptimizer", patterns, "the PyPI package's")

    from ctypes.util import find_library as find_in_system

    if name := find_in_system("meshoptimizer"):
        yield Library(name, "the system's")


def _matches(folder: Path, patterns: tuple[str, ...], origin: str) -> Iterator[Library]:
    for pattern in patterns:
        yield from (Library(str(path), origin) for path in sorted(folder.glob(pattern)))
