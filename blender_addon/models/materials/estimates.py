"""The average of a term, guessed from its nodes, for what is neither said nor baked."""

from collections.abc import Callable

import bpy
import numpy as np

from engine_runtime.records import Floats

from .sources import typical
from .terms import Operation, Rgb, Term, term_of

_UNKNOWN = np.full(3, 0.5)
_DEEPEST = 12
_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "DIVIDE": lambda a, b: a / np.where(b, b, np.inf),
}


def estimate(term: Term) -> Rgb:
    red, green, blue = _mean(term, _DEEPEST).clip(0).tolist()
    return red, green, blue


def _mean(term: Term, depth: int) -> Floats:
    if isinstance(term, tuple):
        return np.array(term, float)
    if not depth:
        return _UNKNOWN
    if isinstance(term, Operation):
        return _combined(term.kind, [_mean(it, depth - 1) for it in term.operands])
    stand_in = typical(term.socket)
    return _of_node(term.socket.node, depth - 1) if stand_in is None else _mean(stand_in, depth - 1)


def _combined(kind: str, values: list[Floats]) -> Floats:
    if kind == "mix":
        share, a, b = values
        return a + (b - a) * share.clip(0, 1)
    return _ARITHMETIC[kind](*values[:2]) if kind in _ARITHMETIC else _UNKNOWN


def _of_node(node: bpy.types.Node, depth: int) -> Floats:
    def means(*kinds: str) -> list[Floats]:
        inputs = (it for it in node.inputs if it.enabled and it.type in kinds)
        return [_mean(term_of(it), depth) for it in inputs]

    if node.type == "VALTORGB":
        return np.mean([node.color_ramp.evaluate(at)[:3] for at in np.linspace(0.2, 0.8, 13)], 0)
    if node.type in ("MIX", "MIX_RGB"):
        share, a, b = means("VALUE", "RGBA", "VECTOR")
        blended = _combined(node.blend_type, [a, b]) if node.blend_type in _ARITHMETIC else b
        return _combined("mix", [share, a, blended])
    if node.type == "MATH":
        values = means("VALUE")
        return _combined(node.operation, values) if len(values) > 1 else _UNKNOWN
    colours = means("RGBA")[:2]  # Such as a checker's, or the one that a correction is given.
    if node.type == "INVERT":
        return 1 - colours[0]
    return np.mean(colours, axis=0) if colours else _UNKNOWN
