"""Builds the extension zip and the wheel into dist/."""

import hashlib
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from .nesting import NESTED_PACKAGES, make_imports_relative
from .programs import CACHE

ROOT = Path(__file__).resolve().parents[1]
_JUNK = shutil.ignore_patterns("__pycache__")


def build_extension(destination: Path, source: Path = ROOT) -> Path:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    archive = destination / f"fieldwalk-{version}.zip"
    destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        extension = shutil.copytree(source / "blender_addon", Path(scratch, "zip"), ignore=_JUNK)
        for package in NESTED_PACKAGES:
            shutil.copytree(source / package, extension / package, ignore=_JUNK)
        make_imports_relative(extension)
        shutil.copy(ROOT / "LICENSE", extension)
        wheels = shutil.copytree(_dependency_wheels(), extension / "wheels")
        listed = json.dumps([f"./wheels/{wheel.name}" for wheel in sorted(wheels.iterdir())])
        manifest = extension / "blender_manifest.toml"
        settings = manifest.read_text("utf-8").partition("\n")[2]
        manifest.write_text(f'version = "{version}"\nwheels = {listed}\n{settings}', "utf-8")
        _python(packager(), "build", "--source-dir", extension, "--output-filepath", archive)
    return archive


def build_wheel(destination: Path) -> None:
    _python("-m", "hatchling", "build", "-t", "wheel", "-d", destination, cwd=ROOT)


def _dependency_wheels() -> Path:
    """Pure Python only: one compiled wheel would tie the whole zip to one version of Python."""
    constraints = ROOT / "constraints.txt"
    folder = CACHE / f"wheels-{hashlib.sha256(constraints.read_bytes()).hexdigest()[:12]}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        download = Path(tempfile.mkdtemp(dir=CACHE))
        pure = ("--platform", "any", "--only-binary=:all:")
        _python("-m", "pip", "download", *pure, "-c", constraints, "-d", download, "pygltflib")
        if not folder.exists():
            download.rename(folder)
    return folder


def bpy_folder() -> Path:
    spec = importlib.util.find_spec("bpy") if "bpy" not in sys.modules else None
    origin = Path(spec.origin if spec and spec.origin else str(sys.modules["bpy"].__file__))
    return [folder for folder in origin.parents if folder.name == "bpy"][-1]


def packager() -> Path:
    """Blender's own, which also validates the manifest."""
    return next(bpy_folder().glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))


def _python(*arguments: object, cwd: Path | None = None) -> None:
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")


if __name__ == "__main__":
    build_wheel(ROOT / "dist")
    build_extension(ROOT / "dist")
    print(*sorted((ROOT / "dist").iterdir()), sep="\n")
