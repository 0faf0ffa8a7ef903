"""Objects to GLB bytes and back, through Blender's own glTF add-on and a scratch scene."""

import errno
import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from bake.gltf.container import json_of, with_json
from blender_addon.core.columns import column
from blender_addon.core.display.scratch import ScratchScene
from blender_addon.core.ui.base import viewports
from blender_addon.models.images.linked import absolute_linked_images
from blender_addon.models.materials.substitutes import StandIns
from blender_addon.models.materials.uv_maps import (
    loose_texture_uses,
    supply_uv_maps,
    with_coordinates,
)
from blender_addon.models.materials.wardrobe import Wardrobe
from blender_addon.models.scene.digests import has_noisy_uvs
from blender_addon.models.scene.shapes import IDENTITY, Piece, Shape
from engine_runtime.errors import InputError
from engine_runtime.records import Floats, Json

from .faces import separate_invalid_faces, split_ngons, transform
from .textures import Bakes

PROTECT_ATTRIBUTE = "_PROTECT"

_ANISOTROPY = "KHR_materials_anisotropy"
_UV_STEPS = 2**14
_STATIC = {
    "export_animations": False,
    "export_skins": False,
    "export_morph": False,
    "export_all_vertex_colors": False,
    "export_current_frame": True,
}


@contextmanager
def working_in(scene: bpy.types.Scene) -> Iterator[None]:
    """Call Blender's glTF operators in a scratch scene. They leave the window on it."""
    if "gltf" not in dir(bpy.ops.export_scene):
        cure = "Enable it in Preferences > Add-ons"
        raise InputError("glTF 2.0 format", "Fieldwalk needs this add-on of Blender's", cure)
    with (
        _keeping_window() as window,
        redirect_stdout(io.StringIO()),
        bpy.context.temp_override(window=window),  # Blender crashes if these two are one.
        bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0], active_object=None),
    ):
        yield


@contextmanager
def away_from_level() -> Iterator[None]:
    """For several exports in a row. Each return to a scene evaluates all of it again."""
    with ScratchScene() as idle, _keeping_window() as window:
        window.scene = idle
        yield


@contextmanager
def _keeping_window() -> Iterator[bpy.types.Window]:
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    shown, layer = window.scene, window.view_layer
    # A viewport that looks through a camera stops doing so in a scene that has none.
    spaces = viewports(window.screen)
    views = [(space.region_3d, space.region_3d.view_perspective) for space in spaces]
    try:
        yield window
    finally:
        window.scene, window.view_layer = shown, layer
        for view, perspective in views:
            view.view_perspective = perspective


def objects_glb(objects: Iterable[bpy.types.Object], wardrobe: Wardrobe, **options: Any) -> bytes:
    """Scratch objects that it has dressed. `options` are those of `bpy.ops.export_scene.gltf`."""
    with (
        _explaining_failure(),
        ScratchScene() as scene,
        tempfile.TemporaryDirectory(prefix="fieldwalk-") as folder,
    ):
        for obj in objects:
            scene.collection.objects.link(obj)
        path = Path(folder) / "model.glb"
        options |= {"filepath": str(path), "export_format": "GLB", "use_active_scene": True}
        stand_ins = StandIns(wardrobe.frame, wardrobe.names)
        with working_in(scene), absolute_linked_images(), stand_ins:
            supply_uv_maps(scene.objects)
            stand_ins.dress(scene.objects)
            bpy.ops.export_scene.gltf(**options)
            if _lacking_tangents(json_of(content := path.read_bytes())):
                bpy.ops.export_scene.gltf(**options | {"export_tangents": True})
                content = _without_loose_anisotropy(path.read_bytes())
        return stand_ins.named(_without_loose_textures(content))


def import_glb(content: bytes, **options: Any) -> None:
    """Into the context's scene. `options` are those of `bpy.ops.import_scene.gltf`."""
    with tempfile.TemporaryDirectory(prefix="fieldwalk-") as folder:
        (path := Path(folder) / "model.glb").write_bytes(content)
        options |= {"filepath": str(path), "import_select_created_objects": False}
        bpy.ops.import_scene.gltf(**options)


@contextmanager
def _explaining_failure() -> Iterator[None]:
    """Blender prints the traceback of its exporter, and makes it the text of a RuntimeError."""
    try:
        with redirect_stderr(io.StringIO()):
            yield
    except (RuntimeError, OSError) as error:
        reasons = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
        reason = next((it for it in reasons if it in str(error)), "")
        if reason or isinstance(error, OSError):
            cause = f"A model cannot be written here ({reason or error})"
            cure = "Free some space, or set TMPDIR to another folder"
            raise InputError(str(tempfile.tempdir or "The temporary folder"), cause, cure) from None
        last = str(error).partition("\nLocation:")[0].strip().rpartition("\n")[2]
        raise RuntimeError(last) from error


def _without_loose_textures(content: bytes) -> bytes:
    """A character's modifiers may remove its UV maps during the export."""
    document = json_of(content)
    if not (loose := loose_texture_uses(document)):
        return content
    for use in loose:
        del use["texCoord"]
    return with_coordinates(with_json(content, document))


def _without_loose_anisotropy(content: bytes) -> bytes:
    """With no UV map there are no tangents, and so the grain has no direction."""
    document = json_of(content)
    for material in _lacking_tangents(document):
        material["extensions"].pop(_ANISOTROPY, None)
    if not any(_ANISOTROPY in it.get("extensions", ()) for it in document["materials"]):
        document["extensionsUsed"].remove(_ANISOTROPY)
        if not document["extensionsUsed"]:
            del document["extensionsUsed"]
    return with_json(content, document)


def _lacking_tangents(document: Json) -> list[Json]:
    """The anisotropic materials of primitives that have none."""
    materials = (
        document["materials"][primitive["material"]]
        for mesh in document.get("meshes", ())
        for primitive in mesh["primitives"]
        if "material" in primitive and "TANGENT" not in primitive["attributes"]
    )
    return [material for material in materials if _ANISOTROPY in material.get("extensions", ())]


def shape_glb(
    shape: Shape, metres_per_unit: float, protect: str, frame: int, bakes: Bakes
) -> bytes:
    """In metres. `protect` names the vertex group to store as PROTECT_ATTRIBUTE."""
    made: list[bpy.types.ID] = []
    by_piece = {shape.parts[part].piece.digest: found for part, found in bakes.items()}
    with Wardrobe(frame) as wardrobe:
        wardrobe.callback(bpy.data.batch_remove, made)
        meshes: dict[Any, bpy.types.Mesh] = {}
        objects = []
        for number, (piece, matrix) in enumerate(shape.parts):
            placed = matrix.copy()
            placed[:3, 3] *= metres_per_unit
            is_baked = _is_sheared(placed) or len(shape.parts) == 1
            key = number if is_baked else piece.digest
            if key not in meshes:
                meshes[key] = piece_mesh(piece, IDENTITY, 1)
                made.append(meshes[key])
                worn = wardrobe.dressed(
                    meshes[key], piece.materials, by_piece.get(piece.digest, {})
                )
                for slot, material in enumerate(worn):
                    meshes[key].materials[slot] = material
                _move(meshes[key], matrix if is_baked else IDENTITY, metres_per_unit)
                if protect and (weights := piece.weights(protect)) is not None:
                    layer = meshes[key].attributes.new(PROTECT_ATTRIBUTE, "FLOAT", "POINT")
                    layer.data.foreach_set("value", weights)
                separate_invalid_faces(meshes[key])
                if any(map(_is_anisotropic, piece.materials)):
                    split_ngons(meshes[key])  # Blender finds no tangents for them.
            objects.append(bpy.data.objects.new(f".fieldwalk-{number:05}", meshes[key]))
            made.append(objects[-1])
            if not is_baked:
                objects[-1].matrix_basis = Matrix(placed.tolist())
        content = objects_glb(objects, wardrobe, export_attributes=bool(protect), **_STATIC)
    return renamed(content, "model")  # The scratch data's names depend on what else the file holds.


def piece_mesh(piece: Piece, matrix: Floats, metres_per_unit: float) -> bpy.types.Mesh:
    """A copy that the caller owns, moved by the matrix and in metres."""
    mesh = piece.mesh.copy()
    mesh.use_fake_user = False
    mesh.animation_data_clear()
    if mesh.shape_keys:  # The evaluated positions hold their effect already.
        holder = bpy.data.objects.new(".fieldwalk", mesh)
        holder.shape_key_clear()
        bpy.data.objects.remove(holder)
        mesh.attributes["position"].data.foreach_set("vector", piece.positions.ravel())
    if has_noisy_uvs(piece.obj):
        for layer in mesh.uv_layers:
            snapped = np.round(column(layer.uv, "vector", 2) * _UV_STEPS) / _UV_STEPS
            layer.uv.foreach_set("vector", snapped.ravel())
    for slot, material in enumerate(piece.materials):
        if slot == len(mesh.materials):
            mesh.materials.append(None)
        mesh.materials[slot] = material
    _move(mesh, matrix, metres_per_unit)
    return mesh


@contextmanager
def borrowed_mesh(piece: Piece) -> Iterator[bpy.types.Mesh]:
    mesh = piece_mesh(piece, IDENTITY, 1)
    try:
        yield mesh
    finally:
        bpy.data.meshes.remove(mesh)


def _move(mesh: bpy.types.Mesh, matrix: Floats, metres_per_unit: float) -> None:
    moved = np.diag([*[metres_per_unit] * 3, 1.0]) @ matrix
    if not np.array_equal(moved, np.eye(4)):
        transform(mesh, moved)


def _is_anisotropic(material: bpy.types.Material | None) -> bool:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    amounts = (node.inputs["Anisotropic"] for node in nodes if node.type == "BSDF_PRINCIPLED")
    return any(amount.is_linked or amount.default_value for amount in amounts)


def _is_sheared(matrix: Floats) -> bool:
    """A glTF node cannot hold a shear."""
    products = matrix[:3, :3].T @ matrix[:3, :3]
    lengths = np.sqrt(np.diag(products))
    return bool((np.abs(np.triu(products, 1)) > 1e-5 * np.outer(lengths, lengths)).any())


def renamed(content: bytes, name: str) -> bytes:
    """The GLB with its scene, nodes and meshes named after the model."""
    document = json_of(content)
    for kind in ("scenes", "nodes", "meshes"):
        items = document.get(kind, ())
        for number, item in enumerate(items):
            item["name"] = name if len(items) == 1 else f"{name}-{number + 1}"
    return with_json(content, document)
