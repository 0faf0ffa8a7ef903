"""An object that draws many instances: a point for each, and Geometry Nodes.

`write_instances` makes one that is saved, and whose points the designer can move. An `Instancer`
makes those of play, which change in every frame. Files hold the names below, so they must stay.
"""

from collections.abc import Callable, Sequence

import bpy
import numpy as np
from numpy.typing import ArrayLike, NDArray

from blender_addon.core.columns import set_column
from engine_runtime.records import Floats

from .ownership import remove_objects, remove_unused
from .undoing import point_at

_MODIFIER, _PICK, _BASIS = "Fieldwalk Instances", "pick", "basis"


class Points:
    """Places that each draw one of an instancer's choices, or nothing while their pick is -1."""

    def __init__(self, name: str, matrices: Floats) -> None:
        self.mesh = bpy.data.meshes.new(name)
        self._shown = b""
        _write_points(self.mesh, np.full(len(matrices), -1), matrices)

    def fill(self, matrices: Floats) -> None:
        """With other places, none of which draws anything yet."""
        self.mesh.clear_geometry()
        _write_points(self.mesh, np.full(len(matrices), -1), matrices)

    def pick(self, picks: NDArray[np.int32]) -> None:
        set_column(self.mesh.attributes[_PICK].data, "value", picks)
        self.mesh.update_tag()

    def move(self, picks: NDArray[np.int32], matrices: Floats) -> None:
        """Writes only on a change, so that a still picture can settle."""
        if (shown := picks.tobytes() + matrices[picks >= 0].tobytes()) != self._shown:
            self._shown = shown
            set_column(self.mesh.attributes[_BASIS].data, "value", matrices.transpose(0, 2, 1))
            self.pick(picks)


class Instancer:
    """Meshes for points to pick from. That takes microseconds, unlike changing an object's mesh."""

    def __init__(
        self, name: str, add_object: Callable[[str, bpy.types.Mesh], bpy.types.Object]
    ) -> None:
        self._name, self._add_object = name, add_object
        self._collection = bpy.data.collections.new(name)
        self._tree = _new_tree(name, self._collection)
        self.choices: list[bpy.types.Object] = []

    def add_choice(self, mesh: bpy.types.Mesh) -> bpy.types.Object:
        """Its pick is its place in `choices`, and its own matrix applies before a point's."""
        # Collection Info orders the objects by name.
        obj = bpy.data.objects.new(f"{self._name} {len(self.choices):06}", mesh)
        self._collection.objects.link(obj)
        self.choices.append(obj)
        return obj

    def add_points(self, matrices: Floats, *, shadows: bool = True) -> Points:
        """One for each (4, 4) world matrix of Blender's."""
        points = Points(f"{self._name} Points", matrices)
        obj = self._add_object(points.mesh.name, points.mesh)
        obj.modifiers.new("Draw", "NODES").node_group, obj.visible_shadow = self._tree, shadows
        return points


def write_instances(
    obj: bpy.types.Object, sources: Sequence[bpy.types.ID], picks: ArrayLike, matrices: Floats
) -> None:
    """`sources[picks[n]]`, an object or a collection, is drawn at `matrices[n]`."""
    if obj.data.users > 1:  # A duplicate shares it, and must not change.
        point_at(obj, "data", bpy.data.meshes.new(obj.data.name))
    mesh = obj.data
    mesh.clear_geometry()
    if len(matrices):
        bases = matrices.copy()
        bases[:, :3, 3] = 0
        _write_points(mesh, picks, bases)
        set_column(mesh.attributes["position"].data, "vector", matrices[:, :3, 3])
    mesh.update()
    if not (modifier := next(iter(_own_modifiers(obj)), None)):
        modifier = obj.modifiers.new(_MODIFIER, "NODES")
        obj.modifiers.move(obj.modifiers.find(modifier.name), 0)
    if modifier.node_group is None or modifier.node_group.users > 1:
        point_at(modifier, "node_group", _new_tree(_MODIFIER))
    if _sources_of(modifier.node_group) != list(sources):
        _set_sources(modifier.node_group, sources)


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


def _write_points(mesh: bpy.types.Mesh, picks: ArrayLike, matrices: Floats) -> None:
    """Whole matrices, since a rotation and a scale cannot shear. Blender stores them by column."""
    mesh.vertices.add(len(matrices))
    columns = matrices.transpose(0, 2, 1)
    set_column(mesh.attributes.new(_BASIS, "FLOAT4X4", "POINT").data, "value", columns)
    set_column(mesh.attributes.new(_PICK, "INT", "POINT").data, "value", picks)


def _new_tree(name: str, collection: bpy.types.Collection | None = None) -> bpy.types.NodeTree:
    """It picks among the collection's objects, or else among what `_set_sources` gives it."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def add(kind: str, column: int, row: int, *inputs: bpy.types.NodeSocket) -> bpy.types.Node:
        node = tree.nodes.new(kind)
        node.location = (220 * column, -200 * row)
        for source, socket in zip(inputs, node.inputs, strict=False):
            tree.links.new(source, socket)
        return node

    def attribute(key: str, kind: str, column: int, row: int) -> bpy.types.NodeSocket:
        node = add("GeometryNodeInputNamedAttribute", column, row)
        node.data_type, node.inputs["Name"].default_value = kind, key
        return node.outputs["Attribute"]

    choices = add(f"GeometryNode{'CollectionInfo' if collection else 'GeometryToInstance'}", 0, 1)
    choices.name = "Choices"
    on_points = add("GeometryNodeInstanceOnPoints", 1, 0, add("NodeGroupInput", 0, 0).outputs[0])
    on_points.inputs["Pick Instance"].default_value = True
    tree.links.new(choices.outputs[0], on_points.inputs["Instance"])
    tree.links.new(pick := attribute(_PICK, "INT", 0, 2), on_points.inputs["Instance Index"])
    moved = add("GeometryNodeInstanceTransform", 1, 2).outputs[0]
    factors = [moved, attribute(_BASIS, "FLOAT4X4", 1, 3)]
    if collection:
        choices.inputs["Collection"].default_value = collection
        choices.inputs["Separate Children"].default_value = True
        factors.reverse()  # Its points lie at the origin, so `moved` is the choice's own matrix.
        shown = add("FunctionNodeCompare", 0, 3)
        shown.data_type, shown.operation = "INT", "GREATER_EQUAL"
        tree.links.new(pick, shown.inputs["A"])
        tree.links.new(shown.outputs[0], on_points.inputs["Selection"])
    turned = add("FunctionNodeMatrixMultiply", 2, 2, *factors)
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
        node.location = (-260, -240 * row)
        point_at(node.inputs[0], "default_value", source)
        if is_object:
            node.inputs["As Instance"].default_value = True
        tree.links.new(node.outputs[-1], tree.nodes["Choices"].inputs[0])
