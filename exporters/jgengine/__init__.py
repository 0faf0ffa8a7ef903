"""The jgengine target: its scene document, the values its game config takes, and a module."""

from exporters.target import ExportTarget
from exporters.zones import with_fitted_zones

from .checks import problems
from .files import add_files
from .solids import with_boxes
from .within_limits import with_engine_ground, with_markers

JGENGINE = ExportTarget(
    name="jgengine",
    label="jgengine",
    description="A scene document, and a TypeScript module that makes a game of it",
    compile=lambda loaded: with_boxes(with_fitted_zones(with_markers(with_engine_ground(loaded)))),
    problems=problems,
    add_files=add_files,
)
