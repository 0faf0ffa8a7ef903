"""The add-on's features. A scene is read, and an import restored, in this order."""

from . import (
    audio,
    collision,
    gameplay,
    interface,
    ledger,
    level,
    lighting,
    models,
    play,
    preferences,
    starting,
)
from .exchange import export, importing, problems
from .gameplay import characters, game_loop, movers, routes, traffic
from .ground import layers, regions, roads, terrain
from .models import lod
from .objects import instances, markers, props, scatter
from .objects.props import tiled
from .objects.scatter import growing

_PACKAGES = (
    # Its panels hold those of the others, and Blender must know a parent first.
    interface,
    level,
    # The ground, which all the rest stands on.
    *(terrain, roads, regions),
    # What stands on it.
    *(models, props, markers, scatter, instances, lod),
    # What covers the ground, whose materials are baked with those of the models.
    layers,
    # What grows on that, and keeps off the rest.
    growing,
    # What is heard.
    audio,
    # What moves.
    *(routes, gameplay, traffic, game_loop, characters),
    # What shines, also in the models that those have added.
    lighting,
    # What is solid, of all the models that those have added.
    *(collision, tiled),
    # What carries any of that.
    movers,
    # What is done with the whole level.
    *(ledger, play, starting, export, problems, importing, preferences),
)

FEATURES = [package.FEATURE for package in _PACKAGES]
