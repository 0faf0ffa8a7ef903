"""A glTF model as one joined Blender mesh. Blender's importer is used for the materials alone."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from bake.geometry.arrays import equal_rows, face_normals, unit
from bake.gltf import Document, DrawnPrimitive, drawn_primitives, to_glb
from blender_addon.core.display.scratch import ScratchScene
from blender_addon.core.space import blender_directions
from blender_addon.models.files.glb import PROTECT_ATTRIBUTE, import_glb, working_in
from engine_runtime.records import Floats

type _GltfArray = NDArray[Any]

_UV_SETS = 4
_MADE_BY_IMPORT = ("objects", "meshes", "collections")


class _PlacedPrimitive(NamedTuple):
    """One primitive where it stands, with a row for each triangle's corner."""

    material: int | None
    corners: dict[str, _GltfArray]


def build_mesh(
    name: str,
    document: Document,
    materials: Mapping[int, bpy.types.Material],
    matrix: Floats | None = None,
    uv_names: Sequence[str] = (),
) -> bpy.types.Mesh:
    """In its rest pose, in Blender's axes. `matrix` acts on the model's points first."""
    mesh = bpy.data.meshes.new(name)
    if not (patches := list(_patches(document, np.eye(4) if matrix is None else matrix))):
        return mesh

    def joined(key: str, absent: Sequence[float]) -> _GltfArray | None:
        if not any(key in patch.corners for patch in patches):
            return None
        rows = [
            found.get(key, np.broadcast_to(absent, (len(found["POSITION"]), len(absent))))
            for _, found in patches
        ]
        return np.concatenate(rows, dtype=np.float32)

    positions = np.concatenate([patch.corners["POSITION"] for patch in patches])
    first, vertices = equal_rows([positions])
    mesh.vertices.add(len(first))
    mesh.loops.add(len(vertices))
    mesh.polygons.add(len(vertices) // 3)
    mesh.attributes["position"].data.foreach_set("vector", positions[first].ravel())
    mesh.attributes[".corner_vert"].data.foreach_set("value", vertices.astype(np.intc))
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(vertices), 3, dtype=np.uintc))
    mesh.update(calc_edges=True)

    slots = list(dict.fromkeys(patch.material for patch in patches))
    if slots != [None]:
        for number in slots:
            mesh.materials.append(None if number is None else materials.get(number))
    counts = [len(patch.corners["POSITION"]) // 3 for patch in patches]
    numbers = np.repeat([slots.index(patch.material) for patch in patches], counts)
    _store(mesh, "material_index", "INT", "FACE", numbers.astype(np.intc))
    _shade(mesh, positions, np.concatenate([patch.corners["NORMAL"] for patch in patches]))
    for number in range(_UV_SETS):
        if (uvs := joined(f"TEXCOORD_{number}", (0, 1))) is not None:
            uvs[:, 1] = 1 - uvs[:, 1]
            layer = mesh.uv_layers.new(name=(*uv_names[number:], "UVMap")[0], do_init=False)
            layer.uv.foreach_set("vector", uvs.ravel())
    if (colours := joined("COLOR_0", (1, 1, 1, 1))) is not None:
        for layer_name in _colour_names(mesh):
            _store(mesh, layer_name, "FLOAT_COLOR", "CORNER", colours)
            mesh.attributes.default_color_name = mesh.attributes.active_color_name = layer_name
    if (weights := joined(PROTECT_ATTRIBUTE, (0,))) is not None:
        _store(mesh, PROTECT_ATTRIBUTE, "FLOAT", "POINT", weights[first])
    return mesh


def import_materials(document: Document, wanted: Sequence[int]) -> dict[int, bpy.types.Material]:
    """New materials, with their images packed."""
    samples: dict[int, DrawnPrimitive] = {}
    for drawn in drawn_primitives(document) if wanted else ():
        if drawn.json.get("material") in wanted:
            samples.setdefault(drawn.json["material"], drawn)
    if not samples:
        return {}
    with ScratchScene() as scene:
        before = {block for kind in _MADE_BY_IMPORT for block in getattr(bpy.data, kind)}
        try:
            with working_in(scene):
                import_glb(to_glb(_one_triangle_each(document, samples)))
            return {obj["material"]: obj.data.materials[0] for obj in scene.objects}
        finally:
            after = {block for kind in _MADE_BY_IMPORT for block in getattr(bpy.data, kind)}
            bpy.data.batch_remove(after - before)


def _one_triangle_each(document: Document, samples: dict[int, DrawnPrimitive]) -> Document:
    """The importer wires a material to suit the attributes of the mesh that uses it."""
    stub = document.copy()
    for key in ("skins", "animations", "cameras", "extensions", "scene"):
        stub.json.pop(key, None)
    stub.json |= {"meshes": [], "nodes": [], "scenes": [{"nodes": list(range(len(samples)))}]}
    for material, drawn in samples.items():
        rows = drawn.triangles()[0]
        attributes = {
            name: stub.add_attribute(name, drawn.values(name)[rows])
            for name in drawn.attributes
            if name == "POSITION" or name.startswith(("TEXCOORD_", "COLOR_"))
        }
        mesh = stub.add(
            "meshes", {"primitives": [{"attributes": attributes, "material": material}]}
        )
        stub.add("nodes", {"mesh": mesh, "extras": {"material": material}})
    return stub


def _patches(document: Document, outer: Floats) -> Iterator[_PlacedPrimitive]:
    for drawn in drawn_primitives(document):
        values = {name: drawn.values(name) for name in drawn.attributes}
        if "COLOR_0" in values and values["COLOR_0"].shape[1] == 3:
            values["COLOR_0"] = np.pad(values["COLOR_0"], ((0, 0), (0, 1)), constant_values=1)
        triangles = drawn.triangles()
        for matrix in drawn.at.matrices:
            corners = _placed(values, triangles, outer @ matrix)
            if len(corners["POSITION"]):
                yield _PlacedPrimitive(drawn.json.get("material"), corners)


def _placed(
    values: dict[str, _GltfArray], triangles: _GltfArray, matrix: Floats
) -> dict[str, _GltfArray]:
    linear = matrix[:3, :3]
    moved = blender_directions(values["POSITION"] @ linear.T + matrix[:3, 3])
    points = moved.astype(np.float32) + 0.0  # Negative zero would keep vertices from welding.
    corners = points[triangles]
    has_area = (corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)
    triangles = triangles[has_area][:, :: -1 if np.linalg.det(linear) < 0 else 1]
    placed = {
        name: rows[triangles.ravel()] for name, rows in (values | {"POSITION": points}).items()
    }
    if "NORMAL" in placed:
        placed["NORMAL"] = unit(blender_directions(placed["NORMAL"] @ np.linalg.pinv(linear)))
    else:
        placed["NORMAL"] = np.repeat(unit(face_normals(points, triangles)), 3, axis=0)
    return placed


def _shade(mesh: bpy.types.Mesh, positions: _GltfArray, normals: _GltfArray) -> None:
    """A flat-shaded mesh gets no custom normals, so that it stays right when it is edited."""
    faces = face_normals(positions, np.arange(len(positions)).reshape(-1, 3))
    agreement = np.einsum("ij,ikj->ik", unit(faces), normals.reshape(-1, 3, 3))
    if (agreement > 0.9999).all():
        mesh.shade_flat()
    else:
        _store(mesh, "custom_normal", "FLOAT_VECTOR", "CORNER", normals.astype(np.float32))


def _colour_names(mesh: bpy.types.Mesh) -> list[str]:
    """What the materials call their vertex colours."""
    trees = [material.node_tree for material in mesh.materials if material and material.node_tree]
    names = [
        getattr(node, "layer_name", "") if node.type == "VERTEX_COLOR" else node.attribute_name
        for tree in trees
        for node in tree.nodes
        if node.type in ("VERTEX_COLOR", "ATTRIBUTE")
    ]
    return sorted({name for name in names if name and name not in mesh.attributes}) or ["Color"]


def _store(mesh: bpy.types.Mesh, name: str, kind: str, domain: str, values: _GltfArray) -> None:
    field = {"FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color"}.get(kind, "value")
    mesh.attributes.new(name, kind, domain).data.foreach_set(field, values.ravel())
