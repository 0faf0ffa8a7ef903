"""Finds the real Blender and Godot for the tests, or sets them up in a Debian sid tree.

Uses the standard library alone, so that CI can run it while the environment is being installed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fieldwalk"
TREE = CACHE / "blender-root"
_COMPLETE = TREE / "complete"
_PACKAGES = (
    *("blender", "godot", "libegl-mesa0", "libegl1", "libgl1", "libgl1-mesa-dri", "libglx-mesa0"),
    *("libvulkan1", "mesa-vulkan-drivers"),  # For Godot's Forward+.
    *("python3-cattr", "python3-numpy", "python3-requests"),
)


class Unavailable(Exception):
    pass


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    root: Path | None = None

    @contextmanager
    def job_folder(self) -> Iterator[Path]:
        """A temporary folder that has the same path for us and for the program."""
        inside = self.root / "tmp" if self.root else None
        with tempfile.TemporaryDirectory(prefix="fieldwalk-", dir=inside) as folder:
            if not self.root:
                yield Path(folder)
                return
            link = Path("/tmp", Path(folder).name)
            link.symlink_to(folder)
            try:
                yield link
            finally:
                link.unlink()


def find_program(name: str) -> Program:
    """`blender` or `godot`: the one that FIELDWALK_<NAME> names, else the tree's."""
    variable = f"FIELDWALK_{name.upper()}"
    if chosen := os.environ.get(variable):
        if not (path := shutil.which(chosen)):
            sys.exit(f"{variable}: {chosen} is not a program. Correct or unset the variable.")
        return Program((path,))
    if not _COMPLETE.exists():
        raise Unavailable(f"set {variable}, or run ./run test-window as root on Debian")
    return Program(("chroot", str(TREE), name), TREE)


def set_up() -> None:
    for program in ("Xvfb", "xdotool"):
        if not shutil.which(program):
            _install(program.lower())
    needs_tree = not (os.environ.get("FIELDWALK_BLENDER") or _COMPLETE.exists())
    if needs_tree and not shutil.which("debootstrap"):
        _install("debootstrap")  # First, since only one program at a time can install here.
    with ThreadPoolExecutor() as meanwhile:
        if not shutil.which("chromium"):  # If this fails, its one test is skipped and says so.
            meanwhile.submit(_install, "chromium")
        if needs_tree:
            print(f"run: setting up Blender and Godot in {TREE} (2 GB)", file=sys.stderr)
            make_tree(TREE, "sid", *_PACKAGES)
            _COMPLETE.touch()


def make_tree(tree: Path, suite: str, *packages: str) -> None:
    """A Debian system in a folder, in place of any that is there."""
    if not shutil.which("debootstrap"):
        _install("debootstrap")
    _require_root()
    shutil.rmtree(tree, ignore_errors=True)
    tree.mkdir(parents=True)
    run_quietly("debootstrap", "--variant=minbase", suite, str(tree))
    quick = ("--no-install-recommends", "-o", "Dpkg::Options::=--force-unsafe-io")
    run_quietly("chroot", str(tree), "apt-get", "install", "-y", *quick, *packages)


def _require_root() -> None:
    if not shutil.which("apt-get") or os.geteuid() != 0:
        raise Unavailable("it takes root on Debian, or Xvfb, xdotool and FIELDWALK_BLENDER")


def _install(package: str) -> None:
    _require_root()
    run_quietly("apt-get", "update")
    run_quietly("apt-get", "install", "-y", "--no-install-recommends", package)


def run_quietly(*command: str) -> None:
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    result = subprocess.run(command, env=quiet, capture_output=True, text=True, check=False)
    if result.returncode:
        raise Unavailable(f"{' '.join(command)} failed:\n{(result.stdout + result.stderr)[-2000:]}")


if __name__ == "__main__":
    try:
        set_up()
    except Unavailable as reason:
        print(f"run: no Blender could be set up: {reason}", file=sys.stderr)
        sys.exit(3)
