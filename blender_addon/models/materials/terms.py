"""One channel of a material as a small formula over constants and the outputs of its nodes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import bpy

type Rgb = tuple[float, float, float]  # A number is a grey.
type Term = Rgb | Output | Operation

BLACK: Rgb = (0.0, 0.0, 0.0)
WHITE: Rgb = (1.0, 1.0, 1.0)
_LUMINANCE = (0.2126, 0.7152, 0.0722)


@dataclass(frozen=True)
class Output:
    socket: bpy.types.NodeSocket
    as_number: bool = False  # It feeds a socket that takes one.


@dataclass(frozen=True)
class Operation:
    kind: Literal["ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "mix", "bump", "normal"]
    operands: tuple[Term, ...] = ()


UNBENT = Operation("normal")  # The mesh's own.


def grey(value: float) -> Rgb:
    return value, value, value


def luminance(colour: Rgb) -> float:
    return sum(share * value for share, value in zip(_LUMINANCE, colour, strict=True))


def source_of(socket: bpy.types.NodeSocket) -> bpy.types.NodeSocket | None:
    """The output that feeds an input."""
    return socket.links[0].from_socket if socket.is_linked else None


def value_of(socket: bpy.types.NodeSocket) -> Rgb:
    value: Any = getattr(socket, "default_value", 0)
    return (value[0], value[1], value[2]) if hasattr(value, "__len__") else grey(float(value))


def term_of(socket: bpy.types.NodeSocket) -> Term:
    """What an input receives."""
    source, is_number = source_of(socket), socket.type == "VALUE"
    if source is None:
        return value_of(socket)
    if source.node.type in ("RGB", "VALUE"):
        return grey(luminance(value_of(source))) if is_number else value_of(source)
    return Output(source, is_number and source.type != "VALUE")


def product(a: Term, b: Term) -> Term:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return a[0] * b[0], a[1] * b[1], a[2] * b[2]
    if BLACK in (a, b):
        return BLACK
    return b if a == WHITE else a if b == WHITE else Operation("MULTIPLY", (a, b))


def total(a: Term, b: Term) -> Term:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return a[0] + b[0], a[1] + b[1], a[2] + b[2]
    return b if a == BLACK else a if b == BLACK else Operation("ADD", (a, b))


def rest(a: Term) -> Term:
    """One minus it."""
    if isinstance(a, tuple):
        return 1 - a[0], 1 - a[1], 1 - a[2]
    return Operation("SUBTRACT", (WHITE, a))


def quotient(a: Term, b: Term) -> Term:
    """Zero where `b` is, as in Blender."""
    if isinstance(b, tuple):
        x, y, z = (1 / value if value else 0.0 for value in b)
        return product(a, (x, y, z))
    return Operation("DIVIDE", (a, b))


def mixed(share: Term, a: Term, b: Term) -> Term:
    if a == b or share == BLACK:
        return a
    if share == WHITE:
        return b
    if BLACK in (a, b) or all(isinstance(it, tuple) for it in (share, a, b)):
        return total(product(a, rest(share)), product(b, share))
    return Operation("mix", (share, a, b))


def outputs_in(term: Term) -> Iterator[bpy.types.NodeSocket]:
    if isinstance(term, Output):
        yield term.socket
    elif isinstance(term, Operation):
        for operand in term.operands:
            yield from outputs_in(operand)


def feed(socket: bpy.types.NodeSocket, term: Term) -> None:
    """Wires an input to the term, with new nodes. Its outputs must be of the same tree."""
    tree = socket.id_data
    if not isinstance(term, tuple):
        tree.links.new(_built(tree, term), socket)
        return
    for link in socket.links:
        tree.links.remove(link)
    kinds: dict[str, Any] = {"RGBA": (*term, 1), "VECTOR": term}
    socket.default_value = kinds.get(socket.type, luminance(term))


def _built(tree: bpy.types.NodeTree, term: Output | Operation) -> bpy.types.NodeSocket:
    new = tree.nodes.new
    if isinstance(term, Output):
        if not term.as_number:
            return term.socket
        node = new("ShaderNodeMath")  # Adding nothing leaves the conversion to Blender.
        node.inputs[1].default_value = 0
        tree.links.new(term.socket, node.inputs[0])
        return node.outputs[0]
    if term.kind == "normal":
        return new("ShaderNodeNewGeometry").outputs["Normal"]
    if term.kind == "mix":
        node = new("ShaderNodeMix")
        node.data_type = "VECTOR"
        inputs = [it for it in node.inputs if it.enabled]
    elif term.kind == "bump":
        node = new("ShaderNodeBump")
        inputs = [node.inputs[name] for name in ("Height", "Distance", "Normal")]
    else:
        node = new("ShaderNodeVectorMath")
        node.operation, inputs = term.kind, list(node.inputs)
    for socket, operand in zip(inputs, term.operands, strict=False):
        feed(socket, operand)
    return next(it for it in node.outputs if it.enabled)
