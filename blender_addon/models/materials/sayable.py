"""The wirings that glTF can say as they are: a factor, times an image, times a vertex colour."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Matrix

from blender_addon.rendering.orders import ALPHA, COLOUR, EMISSION, NORMAL
from engine_runtime.records import Floats

from .terms import UNBENT, WHITE, Operation, Output, Rgb, Term, mixed, source_of, term_of

WHOLE_COLOUR = "Color"
_UNMOVED = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)


class Layout(NamedTuple):
    """How an image lies on a mesh."""

    uv_map: str = ""  # Empty for the one that is rendered.
    rows: tuple[float, ...] = _UNMOVED  # The top two of a 3 x 3 matrix, from UV to the image.

    @property
    def matrix(self) -> Floats:
        return np.reshape([*self.rows, 0, 0, 1], (3, 3))

    @property
    def is_moved(self) -> bool:
        return self.rows != _UNMOVED

    @property
    def is_sheared(self) -> bool:
        """glTF scales, and then turns."""
        u, v = self.matrix[:2, :2].T
        return bool(abs(u @ v) > 1e-4 * np.linalg.norm(u) * np.linalg.norm(v))


@dataclass(frozen=True)
class Texture:
    image: bpy.types.Image
    part: str = WHOLE_COLOUR  # Or Alpha, Red, Green or Blue.
    layout: Layout = Layout()  # noqa: RUF009
    like: bpy.types.Node | None = None  # Has its interpolation, extension and frame.
    extension: str = "REPEAT"
    interpolation: str = "Linear"


@dataclass(frozen=True)
class Said:
    factor: Rgb = WHITE  # A normal map's strength.
    texture: Texture | None = None
    paint: tuple[str, str] | None = None  # A colour attribute's name, and Color or Alpha.
    cutoff: float | None = None


def layout_of(node: bpy.types.Node) -> Layout | None:
    """Of an Image Texture. None unless it follows a UV map, moved evenly if at all."""
    if node.projection != "FLAT":
        return None
    matrix, source = Matrix(), source_of(node.inputs[0])
    while source and (step := _moving(source.node)):
        matrix, source = matrix @ step[0], source_of(step[1])
        if source is None:
            return None
    if source and (source.node.type, source.name) not in (("UVMAP", "UV"), ("TEX_COORD", "UV")):
        return None
    own = node.texture_mapping
    if any(own.translation) or any(own.rotation) or tuple(own.scale) != WHITE:
        matrix = _mapping(own.vector_type, own.translation, own.rotation, own.scale) @ matrix
    rows = np.array(matrix)[:2, [0, 1, 3]].round(6) + 0.0
    if abs(np.linalg.det(rows[:, :2])) < 1e-12:
        return None
    return Layout(getattr(source and source.node, "uv_map", ""), tuple(rows.ravel().tolist()))


def _moving(node: bpy.types.Node) -> tuple[Matrix, bpy.types.NodeSocket] | None:
    """The matrix of a node that only moves a vector, and the input that takes the vector."""
    if node.type == "MAPPING" and node.vector_type != "NORMAL":
        if any(it.is_linked for it in node.inputs[1:]):
            return None
        place, turn, size = (it.default_value for it in node.inputs[1:])
        return _mapping(node.vector_type, place, turn, size), node.inputs[0]
    if node.type != "VECT_MATH" or node.operation not in ("ADD", "MULTIPLY", "SCALE"):
        return None
    used = sorted((it for it in node.inputs if it.enabled), key=lambda it: not it.is_linked)
    if not isinstance(amount := term_of(used[1]), tuple) or used[0].type != "VECTOR":
        return None
    is_shift = node.operation == "ADD"
    return (Matrix.Translation(amount) if is_shift else Matrix.Diagonal((*amount, 1))), used[0]


def _mapping(kind: str, place: Rgb, turn: Rgb, size: Rgb) -> Matrix:
    matrix = Matrix.LocRotScale(None if kind == "VECTOR" else place, Euler(turn), size)
    return matrix.inverted_safe() if kind == "TEXTURE" else matrix


def said(channel: str, term: Term, paints: Container[str]) -> Said | None:
    """None if it must be baked. `paints` are the names of the mesh's colour attributes."""
    if channel == NORMAL:
        return _normal_map(term)
    term, cutoff = _without_cutoff(term) if channel == ALPHA else (term, None)
    if not (found := _factors(term, paints)):
        return None
    if found.paint and (channel, found.paint[1]) not in ((COLOUR, "Color"), (ALPHA, "Alpha")):
        return None
    if found.texture and not _suits(found.texture, is_colour=channel in (COLOUR, EMISSION)):
        return None
    most = 1.0001 if channel != EMISSION else np.inf
    if (found.texture or found.paint) and not 0 <= min(found.factor) <= max(found.factor) <= most:
        return None
    return replace(found, cutoff=cutoff)


def _suits(texture: Texture, *, is_colour: bool) -> bool:
    """glTF fixes each channel's colour space, and the exporter converts nothing."""
    space = texture.image.colorspace_settings
    if is_colour:
        return texture.part == WHOLE_COLOUR and space.name in ("sRGB", "")
    return texture.part == "Alpha" or space.is_data or space.name in ("Linear Rec.709", "")


def _normal_map(term: Term) -> Said | None:
    if term == UNBENT:
        return Said()
    if not isinstance(term, Output) or (node := term.socket.node).type != "NORMAL_MAP":
        return None
    strength, found = term_of(node.inputs["Strength"]), _factors(term_of(node.inputs["Color"]), ())
    if not (found and found.texture and isinstance(strength, tuple)):
        return None
    texture, is_usual = found.texture, getattr(node, "convention", "OPENGL") == "OPENGL"
    is_usual &= node.space == "TANGENT" and (found.factor, texture.part) == (WHITE, WHOLE_COLOUR)
    return Said(strength, texture) if is_usual and _suits(texture, is_colour=False) else None


def _without_cutoff(term: Term) -> tuple[Term, float | None]:
    def math(term: Term, operation: str) -> list[Term] | None:
        node = term.socket.node if isinstance(term, Output) else None
        is_it = node and node.type == "MATH" and node.operation == operation
        return [term_of(it) for it in node.inputs[:2]] if node and is_it else None

    if rounded := math(term, "ROUND"):
        return rounded[0], 0.5
    flipped = math(term, "SUBTRACT")
    sides = flipped and flipped[0] == WHITE and math(flipped[1], "LESS_THAN")
    if (sides := sides or math(term, "GREATER_THAN")) and isinstance(sides[1], tuple):
        return sides[0], sides[1][0]
    return term, None


def _factors(term: Term, paints: Container[str]) -> Said | None:
    if isinstance(term, tuple):
        return Said(term)
    if isinstance(term, Operation):
        return _product(term.operands, paints) if term.kind == "MULTIPLY" else None
    socket, node = term.socket, term.socket.node
    if node.type == "TEX_IMAGE":
        layout = layout_of(node)
        if not (node.image and layout) or layout.is_sheared or node.extension == "CLIP":
            return None
        return Said(texture=Texture(node.image, socket.name, layout, node, node.extension))
    if node.type == "VERTEX_COLOR":
        return Said(paint=(node.layer_name, socket.name))
    if node.type == "ATTRIBUTE":
        is_paint = node.attribute_type == "GEOMETRY" and node.attribute_name in paints
        return Said(paint=(node.attribute_name, socket.name)) if is_paint else None
    if node.type in ("SEPARATE_COLOR", "SEPXYZ") and getattr(node, "mode", "RGB") == "RGB":
        whole = _factors(term_of(node.inputs[0]), ())
        if not whole or not whole.texture or whole != Said(texture=whole.texture):
            return None
        part = ("Red", "Green", "Blue")[list(node.outputs).index(socket)]
        is_split = whole.texture.part == WHOLE_COLOUR
        return Said(texture=replace(whole.texture, part=part)) if is_split else whole
    operands = _multiplied(node)
    found = _product(operands, paints) if operands else None
    return None if found and term.as_number and len(set(found.factor)) > 1 else found


def _multiplied(node: bpy.types.Node) -> tuple[Term, ...]:
    """What it multiplies, if that is all that it does."""
    given = tuple(term_of(it) for it in node.inputs if it.enabled)
    if node.type in ("MATH", "VECT_MATH"):
        return given if node.operation in ("MULTIPLY", "SCALE") else ()
    if node.type not in ("MIX", "MIX_RGB") or getattr(node, "data_type", "RGBA") != "RGBA":
        return ()
    share, a, b = given
    if not isinstance(share, tuple) or not 0 <= share[0] <= 1:
        return ()
    if node.blend_type == "MULTIPLY":
        return a, mixed(share, WHITE, b)
    return (mixed(share, a, b),) if node.blend_type == "MIX" else ()


def _product(operands: tuple[Term, ...], paints: Container[str]) -> Said | None:
    whole = Said()
    for operand in operands:
        one = _factors(operand, paints)
        if not one or (one.texture and whole.texture) or (one.paint and whole.paint):
            return None
        red, green, blue = (a * b for a, b in zip(whole.factor, one.factor, strict=True))
        whole = Said((red, green, blue), whole.texture or one.texture, whole.paint or one.paint)
    return whole
