"""The Godot 4 target: a scene that opens and can be walked."""

from exporters.target import ExportTarget

from .files import add_files
from .problems import problems

GODOT = ExportTarget(
    name="godot",
    label="Godot 4",
    description="A scene that can be walked, with collision, levels of detail and ambience",
    problems=problems,
    add_files=add_files,
)
