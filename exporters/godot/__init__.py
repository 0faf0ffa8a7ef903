"""The Godot 4 target: a scene that opens and can be walked."""

from exporters.target import ExportTarget

from .checks import problems
from .files import add_files

GODOT = ExportTarget(
    name="godot",
    label="Godot 4",
    description="A scene that can be walked, with collision, levels of detail and ambience",
    problems=problems,
    add_files=add_files,
)
