"""How many layers of cut-outs a renderer must test for each pixel that it draws."""

import numpy as np

from bake.geometry.arrays import face_normals
from bake.geometry.mesh import Mesh
from bake.geometry.views import Views
from bake.source.materials import Materials


def overdraw(materials: Materials, mesh: Mesh, views: Views) -> float | None:
    """None if nothing of it is cut out."""
    parts = materials.model.parts_of(mesh) if materials.is_cut_out.any() else np.zeros(0, int)
    if not len(rows := np.flatnonzero(materials.is_cut_out[parts])):
        return None
    facing = face_normals(mesh.positions, mesh.triangles[rows]) @ views.axes[:, 2].T / 2
    areas = np.where(materials.two_sided[parts[rows], None], np.abs(facing), facing.clip(0))
    covered = materials.coverage(mesh, views).sum()
    return float(areas.sum() / views.pixel**2 / covered) if covered else None
