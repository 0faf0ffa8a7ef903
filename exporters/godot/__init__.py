"""The Godot 4 target: a scene that opens and can be walked."""

from exporters.target import ExportTarget

from .checks import problems
from .files import add_files
from .project import folder_problems
from .sound_files import playable

GODOT = ExportTarget(
    name="godot",
    label="Godot 4",
    description="A scene that can be walked, with its collision, light, motion and sound",
    problems=problems,
    add_files=add_files,
    playable=playable,
    folder_problems=folder_problems,
)
