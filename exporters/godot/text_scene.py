"""Godot's text scene format. Every name and value passes through here, and stays data."""

import math
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine_runtime.colour import hex_to_srgb
from engine_runtime.files import digest_of
from exporters.bundle import MARK

ROOT = "."

type Properties = Mapping[str, Any]


_NUMBER = r"(?:-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|inf_neg|inf|nan)"
_CONSTRUCTOR = re.compile(
    r"(?:Vector[34]|Color|AABB|Transform3D|Packed(?:Float32|Vector[23])Array)"
    rf"\((?:{_NUMBER}(?:, {_NUMBER})*+)?\)"
    r'|(?:ExtResource|SubResource|NodePath)\("(?:[^"\\\n]|\\.)*+"\)'
)
_KEY = re.compile(r"\w+(?:/\w+)*", re.ASCII)
_LARGEST_INTEGER = 2**63 - 1


@dataclass(frozen=True)
class Literal:
    """One of Godot's constructors. A single value of another syntax would spoil the whole scene."""

    text: str

    def __post_init__(self) -> None:
        if not _CONSTRUCTOR.fullmatch(self.text):
            raise ValueError(f"Godot has no such value: {self.text[:80]}")


def numbers(kind: str, values: ArrayLike) -> Literal:
    floats = np.ravel(values).astype(np.float64).tolist()
    listed = (f"{value + 0.0:.9g}" if math.isfinite(value) else _float(value) for value in floats)
    return Literal(f"{kind}({', '.join(listed)})")


def transform(position: ArrayLike, basis: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1))) -> Literal:
    return numbers("Transform3D", [*np.ravel(basis).round(8), *np.ravel(position).round(6)])


def matrix_transform(matrix: NDArray[Any]) -> Literal:
    return transform(matrix[:3, 3], matrix[:3, :3])


def node_path(origin: str, target: str) -> Literal:
    """From one node of a scene to another."""
    return Literal(f"NodePath({value_text(posixpath.relpath(f'/{target}', f'/{origin}'))})")


def colour(srgb: str) -> Literal:
    return numbers("Color", [*hex_to_srgb(srgb), 1])


def metadata(**values: Any) -> dict[str, Any]:
    return {f"metadata/{key}": value for key, value in values.items()}


def value_text(value: Any) -> str:
    match value:
        case Literal(text):
            return text
        case np.generic() | np.ndarray():  # First, since some of them pass for Python's own.
            return value_text(value.tolist())
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case int() if abs(value) <= _LARGEST_INTEGER:
            return f"{value:d}"
        case int() | float():
            return _float(float(value))
        case str():
            return '"' + re.sub(r'["\\\x00-\x1f\x7f\ud800-\udfff]', _escape, value) + '"'
        case Mapping():
            pairs = (f"{value_text(key)}: {value_text(item)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(value_text, value)) + "]"
    raise TypeError(f"Godot has no value for a {type(value).__name__}")


def _float(value: float) -> str:
    return "inf_neg" if value == -math.inf else repr(value)


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    if character in '"\\':
        return "\\" + character
    return f"\\u{ord(character):04x}" if 0 < ord(character) < 0xD800 else "\ufffd"


def resource_text(properties: Properties) -> str:
    """A .tres file after its first line."""
    return f"; {MARK}\n\n[resource]\n{_lines(properties)}"


class TextScene:
    def __init__(self, name: str, folder: str = "") -> None:
        """`folder` is where the scene will lie. Paths are written relative to it."""
        self._name, self._folder = _node_name(name), folder
        self.root: dict[str, Any] = {}  # Its properties.
        self._files: dict[tuple[str, str], str] = {}
        self._resources: dict[tuple[str, str], str] = {}
        self._taken: dict[tuple[str, str], int] = {}
        self._groups: dict[str, str] = {}
        self._nodes: dict[str, tuple[str, dict[str, Any]]] = {}  # By path: a header, properties.
        self._opened: dict[str, None] = {}  # Instances whose children are changed.

    def file(self, kind: str, path: str) -> Literal:
        relative = posixpath.relpath(f"/{path}", f"/{self._folder}")
        name = self._files.setdefault((kind, relative), _content_id(path))
        return Literal(f'ExtResource("{name}")')

    def resource(self, kind: str, **properties: Any) -> Literal:
        """Equal resources are written once."""
        key = kind, _lines(properties)
        name = self._resources.setdefault(key, _content_id("".join(key)))
        return Literal(f'SubResource("{name}")')

    def group(self, name: str) -> str:
        """A plain node under the root, made when first needed."""
        if name not in self._groups:
            self._groups[name] = self.add(ROOT, name, "Node3D")
        return self._groups[name]

    def add(
        self,
        parent: str,
        name: str,
        kind: str | Literal,
        properties: Properties | None = None,
        groups: Iterable[str] = (),
    ) -> str:
        """A node of a class, or an instance of a scene file. Gives its path."""
        name = stem = _node_name(name)
        while (parent, name) in self._taken:
            self._taken[parent, stem] += 1
            name = f"{stem} {self._taken[parent, stem]}"
        self._taken[parent, name] = 1
        source = f' type="{kind}"' if isinstance(kind, str) else f" instance={kind.text}"
        listed = [group for group in dict.fromkeys(groups) if group]
        source = (f" groups={value_text(listed)}" if listed else "") + source
        return self._write(parent, name, source, properties or {})

    def set(self, node: str, properties: Properties) -> None:
        """More properties for a node that was added."""
        self._nodes[node][1].update(properties)

    def change(self, instance: str, child: str, properties: Properties) -> None:
        """Set properties on a child of an instanced scene."""
        self._opened[instance] = None
        self._write(instance, child, "", properties)

    def text(self) -> str:
        """After the first line, which holds the file's uid."""
        files = "".join(
            f'[ext_resource type="{kind}" path={value_text(path)} id="{name}"]\n'
            for (kind, path), name in self._files.items()
        )
        resources = (
            f'[sub_resource type="{kind}" id="{name}"]\n{lines}'
            for (kind, lines), name in self._resources.items()
        )
        root = f'[node name={value_text(self._name)} type="Node3D"]\n{_lines(self.root)}'
        nodes = (header + _lines(properties) for header, properties in self._nodes.values())
        # Without these, Godot would drop the changes when it saves the scene.
        opened = (f"[editable path={value_text(path)}]\n" for path in self._opened)
        return "\n".join([f"; {MARK}\n", files, *resources, root, *nodes, *opened])

    def _write(self, parent: str, name: str, source: str, properties: Properties) -> str:
        path = name if parent == ROOT else f"{parent}/{name}"
        header = f"[node name={value_text(name)} parent={value_text(parent)}{source}]\n"
        self._nodes[path] = header, dict(properties)
        return path


def _content_id(content: str) -> str:
    """Made from the content, so that adding one resource renames no other."""
    return digest_of(content.encode())[:12]


def _node_name(name: str) -> str:
    return re.sub(r'[.:@/"%\\\x00-\x1f]', "_", name).strip() or "Node"


def _lines(properties: Properties) -> str:
    if odd := [key for key in properties if not _KEY.fullmatch(key)]:
        raise ValueError(f"Godot has no such property: {odd[0]!r}")
    return "".join(
        f"{key} = {value_text(it)}\n" for key, it in properties.items() if it is not None
    )
