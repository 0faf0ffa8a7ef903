"""One mesh with its materials as a shape: checked for numbers that are not finite, and hashed."""

import bpy
import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.finite import LARGEST, check_group, check_nodes, check_positions
from blender_addon.models.properties import GEOMETRY_TYPES, settings_of
from engine_runtime.errors import InputError

from .digests import MaterialFacts, digest, material_facts, mesh_digest
from .shapes import Drawn, Piece, PlacedPiece, Shape, ShapeSource

_finite_materials: set[str] = set()  # By digest, since checking one costs as much as hashing it.


class MeshReader:
    """Remembers each material, so use it for one pass over a scene."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._scene = scene
        self._materials: dict[bpy.types.Material, MaterialFacts] = {}

    def material(self, material: bpy.types.Material) -> MaterialFacts:
        if material not in self._materials:
            facts = material_facts(material, self._scene.frame_current)
            if facts.digest not in _finite_materials:
                check_nodes(facts.nodes, material.name, f'the material "{material.name}"')
                _finite_materials.add(facts.digest)
            self._materials[material] = facts
        return self._materials[material]

    def drawn(
        self,
        mesh: bpy.types.Mesh,
        materials: tuple[bpy.types.Material | None, ...],
        obj: bpy.types.Object,
        like: bpy.types.Object | None = None,
    ) -> Drawn:
        """`like` is the object whose mesh a node tree of `obj` took."""
        if not mesh.polygons:
            return Drawn()
        positions = column(mesh.attributes["position"].data, "vector", 3)
        check_positions(positions, obj.name)
        _check_attributes(mesh, obj)
        materials = tuple(material and material.original for material in materials)
        looks = [material and self.material(material).digest for material in materials]
        owner = like or obj
        content = digest(mesh_digest(mesh, positions, owner), looks)
        part = PlacedPiece(Piece(content, mesh, materials, positions, owner))
        block = owner.data if owner.type in GEOMETRY_TYPES else owner
        check_group(settings_of(self._scene, block), obj.name)
        return Drawn.own(Shape((part,), block, owner, ShapeSource(obj.session_uid)))


def _check_attributes(mesh: bpy.types.Mesh, obj: bpy.types.Object) -> None:
    stored = [(layer, layer.uv, "vector", 2) for layer in mesh.uv_layers]
    stored += [(layer, layer.data, "color", 4) for layer in mesh.color_attributes]
    if (normals := mesh.attributes.get("custom_normal")) and normals.data_type == "FLOAT_VECTOR":
        # Touching its `data` can move it, and Blender's cached normals then point at freed memory.
        stored.append((normals, mesh.corner_normals, "vector", 3))
    for layer, values, name, width in stored:
        if not np.abs(column(values, name, width)).max(initial=0) < LARGEST:
            cause = f'Its attribute "{layer.name}" has numbers that are not finite'
            raise InputError(obj.name, cause, "Remove it, or mend what makes it")
