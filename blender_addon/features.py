"""The add-on's features. A scene is read, and an import restored, in this order."""

from importlib import import_module

from .core.feature import Feature

_PACKAGES = [
    "level",
    # The ground, which all the rest stands on.
    "terrain",
    "roads",
    "regions",
    # What stands on it.
    "models",
    "props",
    "markers",
    "scatter",
    "lod",
    # What is heard.
    "audio",
    # What moves.
    "routes",
    "actors",
    "traffic",
    "game_loop",
    "characters",
    # What is solid, of all the models that those have added.
    "collision",
    # What is done with the whole level.
    "ledger",
    "play",
    "starting",
    "problems",
    "export",
    "importing",
    "preferences",
]

FEATURES: list[Feature] = [import_module(f".{name}", __package__).FEATURE for name in _PACKAGES]
