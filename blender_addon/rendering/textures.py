"""Bakes a material's channels as glows, so that no light gets into them."""

import bpy
import numpy as np
from mathutils import Matrix

from blender_addon.core.columns import column, set_column
from engine_runtime.errors import InputError
from engine_runtime.progress import Progress

from .cycles import Pixels, empty_scene, pixels_of
from .orders import NORMAL, NUMBERS, UNDEFORMED, Baked, Order
from .packing import packed
from .unwrapping import corners_of, rendered_uvs, unwrapped

TILE_UVS = "Fieldwalk Bake"
_SMALL = 512  # Up to this many pixels a side, a second sample that smooths edges costs little.
_MARGIN_PIXELS = 8


def bake_textures(order: Order, *, progress: Progress) -> bytes:
    try:
        return _bake(order, progress).to_bytes()
    except (RuntimeError, MemoryError) as error:
        cause = str(error).strip()[-200:] or "It ran out of memory"
        raise InputError("", cause, "Mend its mesh or its nodes") from None


def _bake(order: Order, progress: Progress) -> Baked:
    scene = empty_scene(samples=1)
    with bpy.data.libraries.load(str(order.file)) as (stored, loaded):
        loaded.meshes, loaded.node_groups = stored.meshes, stored.node_groups
    (mesh,), (group,) = loaded.meshes, loaded.node_groups
    progress("Unwrapping", 0)
    layout = None if order.tile_size else unwrapped(mesh, order)
    if layout:
        _add_target_uvs(mesh, order, layout.uvs)
    obj = bpy.data.objects.new(order.stand.name or "Baked", mesh)
    obj.matrix_world = Matrix(order.stand.placing.tolist())
    obj.color, obj.pass_index = order.stand.colour, order.stand.index
    scene.collection.objects.link(obj)
    _restore_undeformed(obj)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    size = (layout.size, layout.size) if layout else order.tile_size or ()
    target = bpy.data.images.new("Baked", *size, alpha=True, float_buffer=True, is_data=True)
    target.generated_color = 0, 0, 0, 0
    scene.cycles.samples += max(size) <= _SMALL
    numbers = tuple(it for it in order.channels if it in NUMBERS)
    passes = [(it,) for it in order.channels if it not in NUMBERS] + [numbers] * bool(numbers)
    channels = {}
    for done, names in enumerate(passes):
        progress(names[0], done / len(passes))
        pixels = _bake_pass(obj, group, names, target, is_tile=not layout)
        for name in names:
            channels[name] = pixels[..., [NUMBERS.index(name)] if name in NUMBERS else [0, 1, 2]]
    if not (covered := pixels[..., 3] > 0.5).any():
        raise RuntimeError("Its faces have no area")
    baked = packed(channels, covered)
    baked.uvs = layout.uvs if layout and baked.images and not layout.is_own else None
    return baked


def _restore_undeformed(obj: bpy.types.Object) -> None:
    """Blender takes Generated coordinates from the mesh as it is before its shape keys."""
    if layer := obj.data.attributes.get(UNDEFORMED):
        drawn = column(obj.data.vertices, "co", 3)
        set_column(obj.data.vertices, "co", column(layer.data, "vector", 3))
        _, deformed = (obj.shape_key_add(from_mix=False) for _ in range(2))
        set_column(deformed.data, "co", drawn)
        deformed.value = 1


def _add_target_uvs(mesh: bpy.types.Mesh, order: Order, uvs: np.typing.ArrayLike) -> None:
    """The other faces stay, for the normals and the occlusion that they cause."""
    rendered = (rendered_uvs(mesh) or mesh.uv_layers.new(do_init=False)).name
    placed = np.full((len(mesh.loops), 2), -2.0)
    placed[corners_of(mesh, order.faces)] = uvs
    if not (layer := mesh.uv_layers.new(name=TILE_UVS, do_init=False)):
        raise RuntimeError("Its mesh has eight UV maps, and a bake needs one more")
    set_column(layer.uv, "vector", placed)
    mesh.uv_layers[rendered].active_render = True


def _bake_pass(
    obj: bpy.types.Object,
    group: bpy.types.NodeTree,
    names: tuple[str, ...],
    target: bpy.types.Image,
    *,
    is_tile: bool,
) -> Pixels:
    material = bpy.data.materials.new("Pass")
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    source = nodes.new("ShaderNodeGroup")
    source.node_tree, is_normal = group, names == (NORMAL,)
    value = source.outputs[names[0]]
    if names[0] in NUMBERS:
        joined = nodes.new("ShaderNodeCombineXYZ")
        value = joined.outputs[0]
        for name in names:
            link(source.outputs[name], joined.inputs[NUMBERS.index(name)])
    shader = nodes.new("ShaderNodeBsdfDiffuse" if is_normal else "ShaderNodeEmission")
    link(value, shader.inputs["Normal" if is_normal else "Color"])
    link(shader.outputs[0], material.node_tree.get_output_node("ALL").inputs["Surface"])
    material.cycles.emission_sampling = "NONE"
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image, nodes.active.select = target, True
    obj.data.materials.clear()
    obj.data.materials.append(material)
    obj.data.uv_layers.active = obj.data.uv_layers[TILE_UVS]
    bpy.ops.object.bake(
        type="NORMAL" if is_normal else "EMIT",
        normal_space="OBJECT" if is_tile else "TANGENT",  # A tile's axes are its U and V.
        margin=0 if is_tile else _MARGIN_PIXELS,
        margin_type="EXTEND",
        use_clear=False,
        uv_layer=TILE_UVS,
    )
    return pixels_of(target)
