"""The `Level`: plain data in engine space (Y up, metres), from which everything else starts."""

from .assets import Assets, FolderAssets, LazyAssets
from .level import Level, LoadedLevel

__all__ = ["Assets", "FolderAssets", "LazyAssets", "Level", "LoadedLevel"]
