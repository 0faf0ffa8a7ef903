"""The cache on disk, in which each file lies under the hash of all that decides its bytes."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import bpy

from blender_addon.core.preferences import ADDON_ID
from engine_runtime.errors import InputError
from engine_runtime.files import digest_of, replace_file

_LAYOUT = 3  # Raise it when the same model starts to give other bytes.
_KEPT_DAYS = 60
_ENTRY = re.compile(r"\.?[0-9a-f]{32}(\.glb|\.npz|\.hdr|\.sha256|\.latest)?(\.\d+\.(part|tmp))?")


def cache_folder() -> Path:
    has_own = ADDON_ID.startswith("bl_ext.") and not os.environ.get("FIELDWALK_CACHE")
    own = has_own and bpy.utils.extension_path_user(ADDON_ID, path="cache")
    return Path(own) if own else _common_folder()


def _common_folder() -> Path:
    """The command line's cache, which was once the extension's too."""
    if chosen := os.environ.get("FIELDWALK_CACHE"):
        return Path(chosen)
    homes = {
        "win32": os.environ.get("LOCALAPPDATA") or "~/AppData/Local",
        "darwin": "~/Library/Caches",
    }
    home = homes.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(home).expanduser() / "fieldwalk"


def entry_path(name: str) -> Path:
    """Its place in the cache, where it is first copied if only the common folder has it."""
    inside = Path("models-{}-blender-{}.{}.{}".format(_LAYOUT, *bpy.app.version), name)
    path, common = cache_folder() / inside, _common_folder() / inside
    with suppress(OSError):  # Half a copy is a damaged entry, which is made again.
        if path != common and not path.exists() and common.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if common.is_dir() else shutil.copyfile)(common, path)
    return path


def keep_fresh(used: Iterable[Path]) -> None:
    """Mark these entries as used today, and remove those that nothing has used for long."""
    for path in used:
        _mark_used(path)
    oldest = time.time() - _KEPT_DAYS * 86400
    folders = {cache_folder(), _common_folder()}
    for path in [it for folder in folders for it in folder.glob("models-*-blender-*/*")]:
        with suppress(OSError):
            if _ENTRY.fullmatch(path.name) and path.stat().st_mtime < oldest:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)


class CachedFile:
    """With a checksum beside it, so that a damaged one is made again."""

    key: str
    suffix = ".glb"

    @property
    def path(self) -> Path:
        return entry_path(self.key + self.suffix)

    def is_whole(self) -> bool:
        return self.cached() is not None

    def cached(self) -> bytes | None:
        with suppress(OSError):
            content = self.path.read_bytes()
            if digest_of(content).encode() == _checksum_path(self.path).read_bytes():
                _mark_used(self.path)
                return content
        return None

    def store(self, content: bytes) -> None:
        write_whole(self.path, content)
        write_whole(_checksum_path(self.path), digest_of(content).encode())


def _mark_used(entry: Path) -> None:
    with suppress(OSError):
        os.utime(entry)
        os.utime(_checksum_path(entry))


def _checksum_path(entry: Path) -> Path:
    return entry_path(f"{entry.stem}.sha256")


def write_whole(path: Path, content: bytes) -> None:
    try:
        replace_file(path, content)
    except InputError as error:
        cause = error.cause.replace("The file", "The cache")
        cure = "Make room, or set FIELDWALK_CACHE to another folder"
        raise InputError(str(path.parent), cause, cure) from None
