"""The faces of models whose material has footsteps of its own."""

from collections.abc import Iterator, Mapping

import bpy
import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.ids import slug
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.conversion.restoring import restored_models
from blender_addon.models.materials.wardrobe import faces_with
from blender_addon.models.scene.shapes import Shape
from engine_runtime.collision.mesh_file import SUFFIX, TriangleMesh
from engine_runtime.collision.patch import face_normals
from engine_runtime.files import digest_of
from engine_runtime.level.audio import OF_MESH, Floor
from engine_runtime.records import Floats

_LEAST_UP = 0.3  # Of a floor's normal.


def surface_of(material: bpy.types.Material) -> str:
    return OF_MESH + material.name


def read_floors(reading: Reading, surfaces: Mapping[bpy.types.Material, str]) -> Iterator[Floor]:
    if not surfaces:
        return
    placements = reading.level.placements
    rows_by_model = placements.rows_by_model()
    carrier_of = catalog_of(reading).traversal.evaluation.motions.carrier_of
    for model, (shape, *_) in sorted(catalog_of(reading).shapes.items()):
        bases = placements.bases[rows_by_model.get(model, [])]
        is_upright = not np.abs(bases[:, 1, ::2]).max(initial=0) > 0.01
        is_upright &= not any(carrier_of(piece.obj) for piece, _ in shape.parts)
        for material in (it for it in shape.materials if it in surfaces):
            corners = reading.space.points(_corners(shape, material))
            normals = face_normals(corners)
            if is_upright:
                corners = corners[
                    np.abs(normals[:, 1]) > _LEAST_UP * np.linalg.norm(normals, axis=1)
                ]
            if len(corners):
                content = _indexed(corners).to_bytes()
                url = f"collision/{slug(model)}-floor-{digest_of(content)[:12]}{SUFFIX}"
                reading.assets.add(url, content.__bytes__)
                yield Floor(model=model, surface=surfaces[material], url=url)


def restored_material(restoring: Restoring, surface: str) -> bpy.types.Material | None:
    """An imported one has a number after its name if the file had that name already."""
    name, models = surface.removeprefix(OF_MESH), restored_models(restoring).objects.values()
    found = {it for obj in models for it in obj.data.materials if it}
    alike = (it for it in found if name in (it.name, it.name.rpartition(".")[0]))
    return min(alike, key=lambda it: it.name, default=None)


def _corners(shape: Shape, material: bpy.types.Material) -> Floats:
    found = []
    for piece, at in shape.parts:
        mesh, points = piece.mesh, piece.positions @ at[:3, :3].T + at[:3, 3]
        is_own = faces_with(mesh, piece.materials, material)
        is_own = is_own[column(mesh.loop_triangle_polygons, "value").ravel()]
        found.append(points[column(mesh.loop_triangles, "vertices", 3)[is_own]])
    return np.concatenate(found)


def _indexed(corners: Floats) -> TriangleMesh:
    rounded = corners.reshape(-1, 3).round(4).astype(np.float32) + np.float32(0)
    positions, numbers = np.unique(rounded, axis=0, return_inverse=True)
    return TriangleMesh(positions, numbers.reshape(-1, 3).astype(np.uint32))
