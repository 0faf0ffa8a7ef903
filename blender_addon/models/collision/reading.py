"""Fills a level's `mesh_collision`."""

import hashlib
import math
from functools import partial

from engine_runtime.collision.mesh_file import SUFFIX, joined_meshes
from engine_runtime.level.collision import CollisionMesh, MeshCollision

from ...core.ids import slug
from ...core.reading import Reading
from ..kept import kept_collision
from ..level_collision import collides_by_meshes
from ..settings import MESH_MODES, settings_of
from .triangles import part_mesh


def read(reading: Reading) -> None:
    scene = reading.scene
    if not collides_by_meshes(scene):
        return
    meshes = {}
    for model, (shape, *_) in sorted(reading.models.shapes.items()):
        settings = settings_of(scene, shape.block)
        if settings.collision not in MESH_MODES:
            continue
        if kept := kept_collision(settings, shape.digest):
            meshes[model], content = kept
        else:
            content = joined_meshes([part_mesh(it, reading.space) for it in shape.parts]).to_bytes()
            url = f"collision/{slug(model)}-{hashlib.sha256(content).hexdigest()[:12]}{SUFFIX}"
            meshes[model] = CollisionMesh(url=url)
        reading.assets.add(meshes[model].url, partial(bytes, content))
    slope_limit = round(math.degrees(scene.fieldwalk_collision.slope_limit), 3)
    reading.update(mesh_collision=MeshCollision(meshes=meshes, slope_limit=slope_limit))
