"""Refuses JSON that the baker could not follow: wrong types, loose indices, cycles of nodes."""

from collections.abc import Callable
from typing import Any

from bake.errors import damaged

from . import limits
from .document import COMPONENTS, WIDTHS
from .references import DRACO, PRIMITIVES, REFERENCES, JsonObject, locate, references, slots

type Rule = tuple[Callable[[Any], bool], str]


def _whole(low: int, high: int = 2**53) -> Rule:
    wanted = f"a whole number from {low} " + ("up" if high == 2**53 else f"to {high}")
    return (lambda value: type(value) is int and low <= value <= high), wanted


def _one_of(*choices: Any) -> Rule:
    kind = type(choices[0])
    wanted = f"one of {', '.join(map(str, choices))}"
    return (lambda value: type(value) is kind and value in choices), wanted


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e30


def _numbers(count: int) -> Rule:
    def test(value: Any) -> bool:
        return type(value) is list and len(value) == count and all(map(_is_number, value))

    return test, f"a list of {count} finite numbers"


_TEXT: Rule = (lambda value: type(value) is str, "text")
_OBJECT: Rule = (lambda value: type(value) is dict, "an object")
_NUMBER: Rule = (_is_number, "a finite number")
_SLICE = {"buffer!": _whole(0), "byteOffset": _whole(0), "byteLength!": _whole(1)}
_SPARSE_SOURCE = {"bufferView!": _whole(0), "byteOffset": _whole(0)}
_PACKED = _SLICE | {"byteStride!": _whole(1), "count!": _whole(1), "mode!": _TEXT, "filter": _TEXT}
_BASE = "materials.*.pbrMetallicRoughness"
_TEXTURES = (
    *(f"{_BASE}.{name}Texture" for name in ("baseColor", "metallicRoughness")),
    *(f"materials.*.{name}Texture" for name in ("normal", "occlusion", "emissive")),
)
_TEXTURE = {"index!": _whole(0), "texCoord": _whole(0), "scale": _NUMBER, "strength": _NUMBER}
_TRANSFORM = {
    "offset": _numbers(2),
    "scale": _numbers(2),
    "rotation": _NUMBER,
    "texCoord": _whole(0),
}

# The fields that we read, by the path of their object. A name that ends in ! is required.
_FIELDS: dict[str, dict[str, Rule]] = {
    "asset": {"version!": (lambda value: str(value).startswith("2."), "2.0")},
    "buffers.*": {"byteLength!": _whole(0), "uri": _TEXT},
    "bufferViews.*": _SLICE | {"byteStride": _whole(4, 252), "extensions": _OBJECT},
    "bufferViews.*.extensions.EXT_meshopt_compression": _PACKED,
    "bufferViews.*.extensions.KHR_meshopt_compression": _PACKED,
    "accessors.*": {
        "componentType!": _one_of(*COMPONENTS),
        "type!": _one_of(*WIDTHS),
        "count!": _whole(1),
        "byteOffset": _whole(0),
    },
    "accessors.*.sparse": {"count!": _whole(1), "indices!": _OBJECT, "values!": _OBJECT},
    "accessors.*.sparse.indices": _SPARSE_SOURCE | {"componentType!": _one_of(5121, 5123, 5125)},
    "accessors.*.sparse.values": _SPARSE_SOURCE,
    "images.*": {"uri": _TEXT, "mimeType": _TEXT},
    "meshes.*": {"primitives!": (bool, "a list of primitives")},
    PRIMITIVES: {"attributes!": _OBJECT, "mode": _whole(0, 6)},
    f"{PRIMITIVES}.extensions.{DRACO}": {"bufferView!": _whole(0), "attributes!": _OBJECT},
    "nodes.*": {
        "matrix": _numbers(16),
        "translation": _numbers(3),
        "rotation": _numbers(4),
        "scale": _numbers(3),
    },
    "skins.*": {"joints!": (bool, "a list of nodes")},
    "materials.*": {
        "alphaMode": _TEXT,
        "alphaCutoff": _NUMBER,
        "emissiveFactor": _numbers(3),
        "extensions": _OBJECT,
    },
    "materials.*.extensions.KHR_materials_emissive_strength": {"emissiveStrength": _NUMBER},
    "materials.*.extensions.KHR_materials_transmission": {"transmissionFactor": _NUMBER},
    _BASE: {"baseColorFactor": _numbers(4), "roughnessFactor": _NUMBER, "metallicFactor": _NUMBER},
    **dict.fromkeys(_TEXTURES, _TEXTURE),
    **{f"{path}.extensions.KHR_texture_transform": _TRANSFORM for path in _TEXTURES},
}
_ITEMS = {
    "extensionsUsed.*": _TEXT,
    "extensionsRequired.*": _TEXT,
    "meshes.*.weights.*": _NUMBER,
    f"{PRIMITIVES}.extensions.{DRACO}.attributes.+": _whole(0),
    **{f"{kind}.*": _OBJECT for kind in (*REFERENCES, "scenes", "buffers")},
}
_BUFFER_USES = (
    "bufferViews.*.buffer",
    "bufferViews.*.extensions.EXT_meshopt_compression.buffer",
    "bufferViews.*.extensions.KHR_meshopt_compression.buffer",
)


def check_json(json: JsonObject) -> None:
    for kind, items in json.items():
        if isinstance(items, list):
            limits.at_most(limits.ITEMS, len(items), "items", kind)
    for path, rule in _ITEMS.items():
        _check_each(json, path, rule)
    for path, fields in _FIELDS.items():
        for name, rule in fields.items():
            _check_each(json, f"{path}.{name.rstrip('!')}", rule)
        required = {name[:-1] for name in fields if name.endswith("!")}
        for container, key in slots(json, path):
            if missing := required - container[key].keys():
                raise damaged(locate(json, path, (container, key)), f"It has no {min(missing)}")
    for kind, paths in (REFERENCES | {"scenes": ("scene",), "buffers": _BUFFER_USES}).items():
        count = len(json.get(kind, ()))
        for path in paths:
            _check_each(json, path, (_whole(0, count - 1)[0], f"an index of the {count} {kind}"))
    is_texture = _whole(0, len(json.get("textures", ())) - 1)[0]
    for container, key in references(json, "textures"):
        if not is_texture(container[key]):
            raise damaged("materials", f"Texture {container[key]!r:.40} is out of range")
    _check_hierarchy(json)


def _check_each(json: JsonObject, path: str, rule: Rule) -> None:
    test, wanted = rule
    for container, key in slots(json, path):
        value = container[key]
        if test(value):
            continue
        if type(value) is float and value.is_integer() and test(int(value)):
            container[key] = int(value)  # The specification lets 3 be written as 3.0.
        else:
            place = locate(json, path, (container, key))
            raise damaged(place, f"{value!r:.40} is out of range: it must be {wanted}")


def _check_hierarchy(json: JsonObject) -> None:
    nodes = json.get("nodes", [])
    children: set[int] = set()
    for node in nodes:
        for child in node.get("children", ()):
            if child in children:
                raise damaged(f"nodes[{child}]", "It has two parents, or is in a cycle of nodes")
            children.add(child)
    reached = [index for index in range(len(nodes)) if index not in children]
    for index in reached:
        reached += nodes[index].get("children", ())
    if len(reached) < len(nodes):
        first = min(children - set(reached))
        raise damaged(f"nodes[{first}]", "It is in or under a cycle of nodes")
    for index, scene in enumerate(json.get("scenes", ())):
        roots = scene.get("nodes", ())
        if children.intersection(roots) or len(set(roots)) < len(roots):
            raise damaged(f"scenes[{index}]", "It lists a node twice, or one that has a parent")
