"""Draws many instances from a few points: Geometry Nodes picks each one's object, or none."""

import bpy
import numpy as np
from numpy.typing import NDArray

from blender_addon.core.columns import set_column
from engine_runtime.records import Floats

from .view import ViewContext

_PICK, _PLACEMENT = "pick", "placement"


class Instancer:
    """Changing a pick costs microseconds, where changing an object's mesh rebuilds relations."""

    def __init__(self, context: ViewContext, name: str) -> None:
        self._context, self._name = context, name
        self._collection = bpy.data.collections.new(name)
        self._tree = _build_tree(name, self._collection)
        self.choices: list[bpy.types.Object] = []

    def add_choice(self, mesh: bpy.types.Mesh) -> bpy.types.Object:
        """Its pick is its place in `choices`, and its own matrix applies before a placement's."""
        # Collection Info orders the objects by name.
        obj = bpy.data.objects.new(f"{self._name} {len(self.choices):06}", mesh)
        self._collection.objects.link(obj)
        self.choices.append(obj)
        return obj

    def add_points(self, matrices: Floats, *, shadows: bool = True) -> bpy.types.Mesh:
        """One for each (4, 4) world matrix of Blender's. They draw nothing until `set_picks`."""
        points = bpy.data.meshes.new(f"{self._name} Points")
        points.vertices.add(len(matrices))
        points.attributes.new(_PLACEMENT, "FLOAT4X4", "POINT")
        set_placements(points, matrices)
        points.attributes.new(_PICK, "INT", "POINT")
        set_picks(points, np.full(len(matrices), -1, dtype=np.int32))
        obj = self._context.add(points.name, points)
        obj.modifiers.new("Draw", "NODES").node_group, obj.visible_shadow = self._tree, shadows
        return points


def set_placements(points: bpy.types.Mesh, matrices: Floats) -> None:
    """They show after the next `set_picks`."""
    set_column(points.attributes[_PLACEMENT].data, "value", matrices.transpose(0, 2, 1))


def set_picks(points: bpy.types.Mesh, picks: NDArray[np.int32]) -> None:
    """A negative pick draws nothing."""
    set_column(points.attributes[_PICK].data, "value", picks)
    points.update_tag()


def _build_tree(name: str, choices: bpy.types.Collection) -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    new, link = tree.nodes.new, tree.links.new

    def attribute(key: str, data_type: str) -> bpy.types.NodeSocket:
        node = new("GeometryNodeInputNamedAttribute")
        node.data_type, node.inputs["Name"].default_value = data_type, key
        return node.outputs["Attribute"]

    source = new("GeometryNodeCollectionInfo")
    source.inputs["Collection"].default_value = choices
    source.inputs["Separate Children"].default_value = True
    pick, shown = attribute(_PICK, "INT"), new("FunctionNodeCompare")
    shown.data_type, shown.operation = "INT", "GREATER_EQUAL"
    link(pick, shown.inputs["A"])

    place = new("GeometryNodeInstanceOnPoints")
    place.inputs["Pick Instance"].default_value = True
    link(new("NodeGroupInput").outputs[0], place.inputs["Points"])
    link(shown.outputs[0], place.inputs["Selection"])
    link(source.outputs[0], place.inputs["Instance"])
    link(pick, place.inputs["Instance Index"])

    # A whole matrix, since a rotation and a scale cannot shear.
    product, move = new("FunctionNodeMatrixMultiply"), new("GeometryNodeSetInstanceTransform")
    link(attribute(_PLACEMENT, "FLOAT4X4"), product.inputs[0])
    link(new("GeometryNodeInstanceTransform").outputs[0], product.inputs[1])
    link(place.outputs[0], move.inputs["Instances"])
    link(product.outputs[0], move.inputs["Transform"])
    link(move.outputs[0], new("NodeGroupOutput").inputs[0])
    return tree
