"""The channels that must be baked, as a node group that needs nothing of the scene."""

from contextlib import ExitStack

import bpy
import numpy as np
from mathutils import Matrix

from blender_addon.models.images.sources import WHOLE, pictures
from blender_addon.rendering.orders import NORMAL, NUMBERS, Stand

from .sayable import Layout
from .sources import is_property, repeats_within, typical
from .terms import WHITE, Output, Term, feed, grey
from .translation import Translation, flat_tree

_EVEN_TILE = 4  # Pixels, where nothing varies over the surface.
_MISSING = grey(0.5)


class ChannelGroup(ExitStack):
    """Closing removes the group."""

    def __init__(self, material: bpy.types.Material, paints: frozenset[str], frame: int) -> None:
        super().__init__()
        with flat_tree(material) as flat:
            self.tree = flat.copy()
        self.callback(bpy.data.node_groups.remove, self.tree)
        self._frame = frame
        self._translation = Translation(self.tree, paints)

    def tile_size(self, tile: Layout, least: int, largest: int) -> tuple[int, int]:
        """Enough for each image to keep its pixels."""
        sizes = [
            np.abs(repeats_within(tile, layout)).T @ tuple(node.image.size)
            for node, layout in self._translation.sources.tiles
        ]
        width, height = (
            np.max([(max(least, _EVEN_TILE),) * 2, *sizes], axis=0)
            .round()
            .clip(1, largest)
            .tolist()
        )
        return int(width), int(height)

    def finish(self, stand: Stand) -> None:
        tree = self.tree
        output = tree.nodes.new("NodeGroupOutput")
        for name, term in self._translation.unsaid.items():
            kind = "Float" if name in NUMBERS else "Vector" if name == NORMAL else "Color"
            tree.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")
            feed(output.inputs[name], term)
        for node in list(tree.nodes):
            if node.type == "TEX_IMAGE" and node.image:
                self._pin_image(node)
            for socket in (it for it in node.outputs if it.is_linked):
                if (stand_in := self._stand_in(socket, stand)) is not None:
                    for user in [link.to_socket for link in socket.links]:
                        feed(user, stand_in)
        for node in list(tree.nodes):
            if node.type == "OUTPUT_MATERIAL":
                tree.nodes.remove(node)
            elif getattr(node, "object", None):
                node.object = None

    def _stand_in(self, socket: bpy.types.NodeSocket, stand: Stand) -> Term | None:
        node = socket.node
        if node.type == "TEX_IMAGE" and not node.image:
            return WHITE if socket.name == "Alpha" else _MISSING
        if (node.type, socket.name) == ("OBJECT_INFO", "Random") and not stand.name:
            return grey(0.5)
        if (node.type, socket.name) == ("TEX_COORD", "Object") and node.object:
            return self._position_within(node.object.matrix_world)
        if is_property(node):
            red, green, blue, alpha = dict(stand.properties).get(node.attribute_name, (0,) * 4)
            numbers = {"Alpha": alpha, "Factor": (red + green + blue) / 3}
            return grey(numbers[socket.name]) if socket.name in numbers else (red, green, blue)
        return typical(socket)

    def _position_within(self, matrix: Matrix) -> Term:
        mapping = self.tree.nodes.new("ShaderNodeMapping")
        mapping.vector_type = "TEXTURE"
        position = self.tree.nodes.new("ShaderNodeNewGeometry").outputs["Position"]
        place, turn, size = matrix.decompose()
        given = Output(position), place[:], turn.to_euler()[:], size[:]
        for socket, term in zip(mapping.inputs, given, strict=True):
            feed(socket, term)
        return Output(mapping.outputs[0])

    def _pin_image(self, node: bpy.types.Node) -> None:
        """To the picture that is shown now, which may be unsaved or one frame of many."""
        image, found = node.image, pictures(node, self._frame)
        if any(it.examined().fault for it in found.values()):
            node.image = None
        elif image.source in ("SEQUENCE", "MOVIE") and WHOLE in found:
            node.image_user.frame_start += 1 - self._frame  # The bake is at frame 1.
        elif image.is_dirty and image.source != "TILED":
            node.image = _packed_copy(image)
            self.callback(bpy.data.images.remove, node.image)


def _packed_copy(image: bpy.types.Image) -> bpy.types.Image:
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    copy = bpy.data.images.new(".Unsaved", *image.size, alpha=True, float_buffer=image.is_float)
    if not image.is_float or image.colorspace_settings.is_data:
        copy.colorspace_settings.name = image.colorspace_settings.name
    copy.alpha_mode = image.alpha_mode
    copy.pixels.foreach_set(pixels)
    copy.pack()
    return copy
