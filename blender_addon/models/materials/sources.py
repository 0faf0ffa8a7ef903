"""What a term's value comes from, which decides how it is baked and what a bake loses."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import bpy
import numpy as np

from .closures import colour_of_shader
from .sayable import Layout, layout_of
from .terms import BLACK, UNBENT, WHITE, Term, grey, outputs_in, source_of

# Their outputs follow from their inputs alone.
_PURE = frozenset(
    """BLACKBODY BRIGHTCONTRAST BUMP CLAMP COMBINE_COLOR COMBXYZ CURVE_FLOAT CURVE_RGB CURVE_VEC
    GAMMA HUE_SAT INVERT MAPPING MAP_RANGE MATH MIX MIX_RGB RGB RGBTOBW SEPARATE_COLOR SEPXYZ
    VALTORGB VALUE VECTOR_ROTATE VECT_MATH WAVELENGTH""".split()  # noqa: SIM905
)
# By node type or by (node type, output): what an eye some way off and facing it would see.
_TYPICAL: dict[str | tuple[str, str], Term] = {
    "FRESNEL": grey(0.08),
    ("LAYER_WEIGHT", "Fresnel"): grey(0.15),
    ("LAYER_WEIGHT", "Facing"): grey(0.33),
    ("LIGHT_PATH", "Is Camera Ray"): WHITE,
    ("LIGHT_PATH", "Ray Length"): grey(10),
    "LIGHT_PATH": BLACK,
    ("CAMERA", "View Vector"): (0, 0, 1),
    "CAMERA": grey(10),
    ("NEW_GEOMETRY", "Backfacing"): BLACK,
    ("NEW_GEOMETRY", "Incoming"): UNBENT,
    ("TEX_COORD", "Reflection"): UNBENT,
    ("TEX_COORD", "Camera"): (0, 0, 10),
    ("TEX_COORD", "Window"): (0.5, 0.5, 0),
    "PARTICLE_INFO": grey(0.5),
    ("SHADERTORGB", "Alpha"): WHITE,
}
_PLACED = {("NEW_GEOMETRY", name) for name in ("Position", "Normal", "True Normal", "Tangent")}
_MOST_REPEATS = 16  # Of one image within the tile of another.


def typical(socket: bpy.types.NodeSocket) -> Term | None:
    """What stands in for an output that no texture can hold. None for any other."""
    kind = socket.node.type
    if (kind, socket.name) == ("SHADERTORGB", "Color"):
        return colour_of_shader(socket.node.inputs[0])
    if kind == "ATTRIBUTE" and socket.node.attribute_type == "VIEW_LAYER":
        return grey(0.5)
    return _TYPICAL.get((kind, socket.name), _TYPICAL.get(kind))


def is_property(node: bpy.types.Node) -> bool:
    """Whether it reads a property of the object, which is the same all over its surface."""
    return node.type == "ATTRIBUTE" and node.attribute_type in ("OBJECT", "INSTANCER")


def output_label(socket: bpy.types.NodeSocket) -> str:
    node = socket.node
    is_plain = len(node.outputs) == 1 or node.type in ("SHADERTORGB", "ATTRIBUTE")
    return node.bl_label if is_plain else f"{node.bl_label} > {socket.name}"


@dataclass
class Sources:
    tiles: list[tuple[bpy.types.Node, Layout]] = field(default_factory=list)  # Repeating images.
    needs_mesh: bool = False
    has_bump: bool = False
    unbakeable: set[str] = field(default_factory=set)  # Labels, as are the next.
    placed: set[str] = field(default_factory=set)  # They differ between a model's placements.
    attributes: set[str] = field(default_factory=set)
    properties: set[str] = field(default_factory=set)  # The object's.

    @classmethod
    def of(cls, terms: Iterable[Term]) -> "Sources":
        found, seen = cls(), set()
        pending = [socket for term in terms for socket in outputs_in(term)]
        while pending:
            if (socket := pending.pop()) not in seen:
                seen.add(socket)
                pending += found._note(socket)
        return found

    def _note(self, socket: bpy.types.NodeSocket) -> list[bpy.types.NodeSocket]:
        """Gives the outputs that this one depends on."""
        node, kind = socket.node, socket.node.type
        if (stand_in := typical(socket)) is not None:
            self.unbakeable.add(output_label(socket))
            return list(outputs_in(stand_in))
        if kind == "TEX_IMAGE" and not node.image:
            return []
        if is_property(node):
            self.properties.add(node.attribute_name)
            self.placed.add(f'the property "{node.attribute_name}"')
            return []
        repeats = kind == "TEX_IMAGE" and node.extension == "REPEAT"
        if repeats and node.image.source != "TILED" and (layout := layout_of(node)):
            self.tiles.append((node, layout))
            return []
        is_anchored = kind == "TEX_COORD" and socket.name == "Object" and node.object
        if kind in ("OBJECT_INFO", "VECT_TRANSFORM") or (kind, socket.name) in _PLACED:
            self.placed.add(output_label(socket))
        elif is_anchored:
            self.placed.add(f'the coordinates of "{node.object.name}"')
        if kind == "ATTRIBUTE":
            self.attributes.add(node.attribute_name)
        self.has_bump |= kind == "BUMP"
        is_flat = kind == "OBJECT_INFO" or (kind == "NORMAL_MAP" and node.space == "TANGENT")
        self.needs_mesh |= kind not in _PURE and not is_flat
        return [source for it in node.inputs if it.enabled and (source := source_of(it))]

    def tile(self) -> Layout | None:
        """The layout of an image within which all the others repeat, if there is one."""
        if self.needs_mesh or len({layout.uv_map for _, layout in self.tiles}) > 1:
            return None
        layouts = sorted((it for _, it in self.tiles), key=lambda it: abs(np.linalg.det(it.matrix)))
        for tile in (*layouts[:1], Layout(layouts[0].uv_map if layouts else "")):
            repeats = np.array([repeats_within(tile, it) for it in layouts])
            is_whole = np.allclose(repeats, repeats.round(), atol=1e-3)
            if is_whole and np.abs(repeats).max(initial=0) <= _MOST_REPEATS and not tile.is_sheared:
                return tile
        return None


def repeats_within(tile: Layout, other: Layout) -> np.typing.NDArray[np.float64]:
    """How far across the other's image each side of the tile goes, as the columns of a matrix."""
    return (other.matrix @ np.linalg.inv(tile.matrix))[:2, :2]
