"""The engines that a level can be exported to."""

from engine_runtime.errors import InputError

from .godot import GODOT
from .jgengine import JGENGINE
from .target import ExportTarget

GLTF = ExportTarget(
    name="gltf",
    label="glTF",
    description="The whole level as one GLB for any viewer or engine, with its parts beside it",
    takes_gltf_options=True,
)

# Blender files store the position in this list, so add new targets at its end.
TARGETS: dict[str, ExportTarget] = {target.name: target for target in [GLTF, JGENGINE, GODOT]}


def target_named(name: str) -> ExportTarget:
    if name not in TARGETS:
        raise InputError(name, "There is no such target", f"Choose {', '.join(TARGETS)}")
    return TARGETS[name]
