"""Keeps what a texture's Generated coordinates come from, which an evaluated mesh forgets."""

import bpy

from blender_addon.core.columns import column, set_column
from blender_addon.models.scene.evaluation import Evaluation
from blender_addon.rendering.orders import UNDEFORMED

_DEFORMING = frozenset(
    """ARMATURE CAST CORRECTIVE_SMOOTH CURVE DISPLACE HOOK LAPLACIANDEFORM LAPLACIANSMOOTH LATTICE
    MESH_DEFORM SHRINKWRAP SIMPLE_DEFORM SMOOTH SURFACE_DEFORM WARP WAVE""".split()  # noqa: SIM905
)


def keep_generated(mesh: bpy.types.Mesh, obj: bpy.types.Object, evaluation: Evaluation) -> None:
    """`mesh` is a copy of what the object draws."""
    if obj.type != "MESH" or not (obj.modifiers or obj.data.shape_keys):
        return
    mesh.use_auto_texspace = False
    mesh.texspace_location, mesh.texspace_size = obj.data.texspace_location, obj.data.texspace_size
    if obj.data.shape_keys or any(it.type in _DEFORMING for it in obj.modifiers):
        points = evaluation.without_modifiers(obj, _DEFORMING).data.vertices
        if len(points) == len(mesh.vertices):
            layer = mesh.attributes.new(UNDEFORMED, "FLOAT_VECTOR", "POINT")
            set_column(layer.data, "vector", column(points, "co", 3))
