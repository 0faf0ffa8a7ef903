"""Runs the tests that depend on the platform, and the demo, in Windows Python under Wine."""

import hashlib
import importlib.metadata
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .build import ROOT
from .programs import CACHE, Unavailable, make_tree, run_quietly

WINE_TREE = CACHE / "wine-root"
TESTS = ("-m", "platform")
_PYTHON, _SOURCE = WINE_TREE / "w/py", WINE_TREE / "w/src"
_ENVIRONMENT = (
    *("HOME=/root", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "XDG_RUNTIME_DIR=/tmp"),
    *("WINEDEBUG=-all", "WINEPREFIX=/w/prefix"),
    # Microsoft's C runtime comes with Python. Wine's own lacks functions that NumPy needs.
    "WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe=;"
    "ucrtbase,vcruntime140,vcruntime140_1,msvcp140=n,b",
)
# The mounts are private to the namespace, and go with it.
_ENTER = (
    'mount -t proc proc "$0/proc" && mount -t sysfs -o ro sysfs "$0/sys" && exec chroot "$0" "$@"'
)


def main(arguments: Sequence[str]) -> int:
    """With arguments, pytest alone runs, on those."""
    set_up()
    _copy_source()
    failed = _python("-m", "pytest", "-q", "-p", "no:cacheprovider", *(arguments or TESTS))
    if not arguments:
        failed |= _python("-m", "fieldwalk", "demo", "--no-render", "-o", "out/la démo")
    return int(bool(failed))


def set_up() -> None:
    if sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("micromamba"):
        raise Unavailable("it takes root on Debian, and micromamba for a Windows Python")
    if not _is_done("wine"):
        with _step("wine", f"Wine in {WINE_TREE} (4 GB in all)"):
            make_tree(WINE_TREE, "trixie", "wine", "wine64", "libgl1")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    # pip picks dependencies for this system, and so leaves out colorama.
    packages = [*project["dependencies"], *project["optional-dependencies"]["test"], "colorama"]
    pins = ROOT / "constraints.txt"
    python = "python-" + hashlib.sha256(repr(packages).encode() + pins.read_bytes()).hexdigest()
    if not _is_done(python):
        with _step(python, "Python for Windows"):
            _install_python(packages, pins)
    if not _is_done("prefix"):
        with _step("prefix", "Wine's prefix"):
            _SOURCE.mkdir(parents=True, exist_ok=True)
            if _wine("wineboot", "-i"):
                raise Unavailable("wineboot failed")


def _install_python(packages: Sequence[str], pins: Path) -> None:
    shutil.rmtree(_PYTHON, ignore_errors=True)
    for stamp in WINE_TREE.glob("done-python-*"):
        stamp.unlink()
    conda = ("--platform", "win-64", "-c", "conda-forge", "--override-channels")
    run_quietly(
        "micromamba", "create", "-y", "--always-copy", "-p", str(_PYTHON), *conda, "python=3.13"
    )
    site = _PYTHON / "Lib/site-packages"
    wheels = ("--platform", "win_amd64", "--only-binary=:all:", "--no-compile", "-c", str(pins))
    run_quietly(sys.executable, "-m", "pip", "install", "--target", str(site), *wheels, *packages)
    (site / "fieldwalk.pth").write_text("Z:\\w\\src\n", "utf-8")
    version = importlib.metadata.version("fieldwalk")
    (about := site / f"fieldwalk-{version}.dist-info").mkdir()
    (about / "METADATA").write_text(f"Name: fieldwalk\nVersion: {version}\n", "utf-8")


def _is_done(step: str) -> bool:
    return (WINE_TREE / f"done-{step}").exists()


@contextmanager
def _step(step: str, label: str) -> Iterator[None]:
    print(f"run: setting up {label}", file=sys.stderr)
    yield
    (WINE_TREE / f"done-{step}").touch()


def _copy_source() -> None:
    """The working tree as it is, but for what git ignores."""
    listing = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = os.fsdecode(subprocess.check_output(listing, cwd=ROOT)).split("\0")
    shutil.rmtree(_SOURCE, ignore_errors=True)
    for name in names:
        if (ROOT / name).is_file():
            (_SOURCE / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, _SOURCE / name)


def _python(*arguments: str) -> int:
    return _wine("/w/py/python.exe", *arguments)


def _wine(*arguments: str) -> int:
    """Through pipes, which Windows Python can take as its streams."""
    inside = ("env", "-i", "--chdir=/w/src", *_ENVIRONMENT, "wine", *arguments)
    command = ("unshare", "-m", "sh", "-c", _ENTER, str(WINE_TREE), *inside)
    pipe, both = subprocess.PIPE, subprocess.STDOUT
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=both) as wine:
        while wine.stdout and (text := os.read(wine.stdout.fileno(), 4096)):
            sys.stdout.buffer.write(text)
            sys.stdout.flush()
    return wine.returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except Unavailable as reason:
        sys.exit(f"run: Wine could not be set up: {reason}")
