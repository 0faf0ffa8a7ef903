"""An object that draws many instances: a point for each, and Geometry Nodes."""

from collections.abc import Sequence

import bpy
import numpy as np
from numpy.typing import ArrayLike

from blender_addon.core.columns import set_column
from engine_runtime.records import Floats

from .ownership import remove_objects, remove_unused
from .undoing import note_unrecorded_link

_MODIFIER, _PICK, _BASIS = "Fieldwalk Instances", "pick", "basis"


def write_instances(
    obj: bpy.types.Object, sources: Sequence[bpy.types.ID], picks: ArrayLike, matrices: Floats
) -> None:
    """`sources[picks[n]]`, an object or a collection, is drawn at `matrices[n]`."""
    if obj.data.users > 1:  # A duplicate shares it, and must not change.
        obj.data = bpy.data.meshes.new(obj.data.name)
        note_unrecorded_link()
    mesh = obj.data
    mesh.clear_geometry()
    mesh.vertices.add(len(matrices))
    if len(matrices):
        bases = matrices.astype(np.float32).transpose(0, 2, 1).copy()  # Blender stores columns.
        set_column(mesh.attributes["position"].data, "vector", bases[:, 3, :3])
        bases[:, 3, :3] = 0
        set_column(mesh.attributes.new(_BASIS, "FLOAT4X4", "POINT").data, "value", bases)
        set_column(mesh.attributes.new(_PICK, "INT", "POINT").data, "value", picks)
    mesh.update()
    if not (modifier := next(iter(_own_modifiers(obj)), None)):
        modifier = obj.modifiers.new(_MODIFIER, "NODES")
        obj.modifiers.move(obj.modifiers.find(modifier.name), 0)
    if modifier.node_group is None or modifier.node_group.users > 1:
        modifier.node_group = _new_tree()
    if _sources_of(modifier.node_group) != list(sources):
        _set_sources(modifier.node_group, sources)
        note_unrecorded_link()


def stop_instancing(obj: bpy.types.Object) -> None:
    """The designer's own modifiers stay."""
    for modifier in _own_modifiers(obj):
        tree = modifier.node_group
        obj.modifiers.remove(modifier)
        remove_unused([tree])


def remove_instancer(obj: bpy.types.Object) -> None:
    stop_instancing(obj)
    remove_objects([obj])


def holds_instances(mesh: bpy.types.Mesh) -> bool:
    return not mesh.edges and _BASIS in mesh.attributes


def _own_modifiers(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Known by the tree, and by either name, since the designer may have changed the other."""
    found = []
    for modifier in (it for it in obj.modifiers if it.type == "NODES"):
        tree = modifier.node_group
        is_named = any(it.name.startswith(_MODIFIER) for it in (modifier, tree) if it)
        if is_named and (tree is None or "Choices" in tree.nodes):
            found.append(modifier)
    return found


def _new_tree() -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(_MODIFIER, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def add(kind: str, column: int, row: int, *inputs: bpy.types.NodeSocket) -> bpy.types.Node:
        node = tree.nodes.new(kind)
        node.location = (220 * column, -200 * row)
        for source, socket in zip(inputs, node.inputs, strict=False):
            tree.links.new(source, socket)
        return node

    def attribute(name: str, kind: str, column: int, row: int) -> bpy.types.NodeSocket:
        node = add("GeometryNodeInputNamedAttribute", column, row)
        node.data_type, node.inputs["Name"].default_value = kind, name
        return node.outputs["Attribute"]

    choices = add("GeometryNodeGeometryToInstance", 0, 1)
    choices.name = "Choices"
    on_points = add("GeometryNodeInstanceOnPoints", 1, 0, add("NodeGroupInput", 0, 0).outputs[0])
    on_points.inputs["Pick Instance"].default_value = True
    tree.links.new(choices.outputs[0], on_points.inputs["Instance"])
    tree.links.new(attribute(_PICK, "INT", 0, 2), on_points.inputs["Instance Index"])
    moved = add("GeometryNodeInstanceTransform", 1, 2).outputs[0]
    turned = add("FunctionNodeMatrixMultiply", 2, 2, moved, attribute(_BASIS, "FLOAT4X4", 1, 3))
    placed = add("GeometryNodeSetInstanceTransform", 3, 0, on_points.outputs[0])
    tree.links.new(turned.outputs[0], placed.inputs["Transform"])
    add("NodeGroupOutput", 4, 0, placed.outputs[0])
    return tree


def _source_nodes(tree: bpy.types.NodeTree) -> list[bpy.types.Node]:
    found = [node for node in tree.nodes if node.type in ("OBJECT_INFO", "COLLECTION_INFO")]
    return sorted(found, key=lambda node: -node.location.y)


def _sources_of(tree: bpy.types.NodeTree) -> list[bpy.types.ID]:
    return [node.inputs[0].default_value for node in _source_nodes(tree)]


def _set_sources(tree: bpy.types.NodeTree, sources: Sequence[bpy.types.ID]) -> None:
    for node in _source_nodes(tree):
        tree.nodes.remove(node)
    # The newest link of a socket that takes many comes first.
    for row, source in reversed(list(enumerate(sources))):
        is_object = isinstance(source, bpy.types.Object)
        node = tree.nodes.new(f"GeometryNode{'Object' if is_object else 'Collection'}Info")
        node.location, node.inputs[0].default_value = (-260, -240 * row), source
        if is_object:
            node.inputs["As Instance"].default_value = True
        tree.links.new(node.outputs[-1], tree.nodes["Choices"].inputs[0])
