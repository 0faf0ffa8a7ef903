"""Shader nodes written as sums. A material whose numbers alone differ is changed in place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from engine_runtime.files import digest_of

type Value = Wire | float | Sequence[float]


@dataclass(frozen=True, eq=False)
class Wire:
    """One output of a node."""

    graph: "Graph"
    node: int
    socket: int | str = 0
    is_vector: bool = False

    def __getitem__(self, socket: int | str) -> "Wire":
        """Another output of the same node, which is a number."""
        return Wire(self.graph, self.node, socket)

    def __add__(self, other: Value) -> "Wire":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Value) -> "Wire":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: Value) -> "Wire":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: Value) -> "Wire":
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Value) -> "Wire":
        return self.graph.math("DIVIDE", self, other)

    def parts(self) -> list["Wire"]:
        return [*map(self.graph.add("SeparateXYZ", self).__getitem__, range(3))]

    def ramp(self, middle: float, gain: float) -> "Wire":
        """From 0 to 1, and a half at `middle`."""
        return self.graph.math("MULTIPLY_ADD", self, gain, 0.5 - middle * gain, use_clamp=True)


class Graph:
    def __init__(self) -> None:
        self._nodes: list[tuple[str, dict[str, Any], dict[int | str, Value]]] = []

    def add(self, kind: str, *inputs: Value, named: Any = (), **settings: Any) -> Wire:
        self._nodes.append((f"ShaderNode{kind}", settings, dict(enumerate(inputs)) | dict(named)))
        return Wire(self, len(self._nodes) - 1)

    def vector(self, kind: str, *inputs: Value, out: int | str = 0, **settings: Any) -> Wire:
        """A node whose output is a vector or a colour."""
        return Wire(self, self.add(kind, *inputs, **settings).node, out, is_vector=True)

    def math(self, operation: str, *inputs: Value, **settings: Any) -> Wire:
        if any(map(_is_vector, inputs)):
            return self.vector("VectorMath", *inputs, operation=operation)
        return self.add("Math", *inputs, operation=operation, **settings)

    def mix(self, share: Value, first: Value, second: Value) -> Wire:
        if _is_vector(first) or _is_vector(second):
            return self.vector("Mix", share, first, second, data_type="VECTOR")
        return self.add("Mix", share, first, second)

    def image(self, image: bpy.types.Image, at: Wire, extension: str = "REPEAT") -> Wire:
        return self.vector("TexImage", at, image=image, extension=extension)

    def material(self, prefix: str) -> bpy.types.Material:
        """It is never saved, and its last node is the active one. See `undoing` for why no link of
        one that exists is changed.
        """
        shape = [
            (kind, [getattr(it, "session_uid", it) for it in settings.values()], _links(inputs))
            for kind, settings, inputs in self._nodes
        ]
        name = f"{prefix} {digest_of(repr(shape).encode())[:12]}"
        material = bpy.data.materials.get((name, None)) or self._built(name)
        for number, (_, _, inputs) in enumerate(self._nodes):
            for key, value in inputs.items():
                if not isinstance(value, Wire):
                    _set(_socket(material.node_tree.nodes[str(number)].inputs, key), value)
        return material

    def _built(self, name: str) -> bpy.types.Material:
        material = bpy.data.materials.new(name)
        material.is_runtime_data, tree, made = True, material.node_tree, []
        tree.nodes.clear()
        for number, (kind, settings, _) in enumerate(self._nodes):
            made.append(node := tree.nodes.new(kind))
            for setting, value in {"name": str(number), **settings}.items():
                setattr(node, setting, value)
        for node, (_, _, inputs) in zip(made, self._nodes, strict=True):
            for key, source, output in _links(inputs):
                tree.links.new(_socket(made[source].outputs, output), _socket(node.inputs, key))
        tree.nodes.active = made[-1]
        return material


def _is_vector(value: Value) -> bool:
    return value.is_vector if isinstance(value, Wire) else not isinstance(value, float | int)


def _links(inputs: dict[int | str, Value]) -> list[tuple[int | str, int, int | str]]:
    return [(key, it.node, it.socket) for key, it in inputs.items() if isinstance(it, Wire)]


def _socket(sockets: Any, key: int | str) -> bpy.types.NodeSocket:
    return sockets[key] if isinstance(key, str) else [it for it in sockets if it.enabled][key]


def _set(socket: bpy.types.NodeSocket, value: float | Sequence[float]) -> None:
    """Only if it differs, since each write has Blender go through the whole tree."""
    given = [value] * 3 if isinstance(value, float | int) else list(value)
    old = [socket.default_value] if socket.type == "VALUE" else socket.default_value[:]
    new = [*given, 1.0][: len(old)]
    if any(abs(a - b) > 1e-6 * abs(b) for a, b in zip(old, new, strict=True)):
        socket.default_value = new[0] if socket.type == "VALUE" else new
