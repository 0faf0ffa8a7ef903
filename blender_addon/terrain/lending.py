"""A level's ground as meshes for play, with all that a scene's preview has built already."""

from collections.abc import Iterator

import bpy

from engine_runtime.landscape.drawing import Drawing
from engine_runtime.level import Level
from engine_runtime.world.ground import Ground

from ..core.space import Space
from .current import preview_of
from .preview import preview_collection, shows, write_part
from .tracker import PREVIEW_KEY


def ground_meshes(level: Level, space: Space) -> Iterator[tuple[str, bpy.types.Mesh]]:
    """Each with its kind, such as "Terrain". One that has users is borrowed: do not change it."""
    drawing, built = Drawing(), dict[str, bpy.types.Mesh]()
    for scene in bpy.data.scenes:
        if (collection := preview_collection(scene)) and (not built or scene.name == level.name):
            drawing = preview_of(scene).drawing.copy()
            built = {obj.get(PREVIEW_KEY): obj.data for obj in collection.objects}
    drawing.update(level, Ground.of(level))
    for name, part in drawing.parts.items():
        mesh = built.get(name)
        if mesh is None or not shows(mesh, part, space):
            mesh = bpy.data.meshes.new(name)
            write_part(mesh, part, space)
        yield name.partition(" ")[0], mesh
