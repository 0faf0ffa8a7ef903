"""Where glTF holds indices. One table serves checking, pruning and merging."""

from collections.abc import Iterator
from typing import Any

from bake.errors import damaged

type JsonObject = dict[str, Any]
type IndexSlot = tuple[Any, Any]  # A container and a key in it.

INSTANCING = "EXT_mesh_gpu_instancing"
DRACO = "KHR_draco_mesh_compression"
QUANTIZATION = "KHR_mesh_quantization"
MESHOPT = "EXT_meshopt_compression"
PRIMITIVES = "meshes.*.primitives.*"
_VARIANTS = f"{PRIMITIVES}.extensions.KHR_materials_variants.mappings.*"
_IMAGE_FORMATS = ("KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds")

# In a path, * is each item of a list and + each value of an object.
REFERENCES = {
    "accessors": (
        f"{PRIMITIVES}.attributes.+",
        f"{PRIMITIVES}.indices",
        f"{PRIMITIVES}.targets.*.+",
        "skins.*.inverseBindMatrices",
        "animations.*.samplers.*.input",
        "animations.*.samplers.*.output",
        f"nodes.*.extensions.{INSTANCING}.attributes.+",
    ),
    "bufferViews": (
        "accessors.*.bufferView",
        "accessors.*.sparse.indices.bufferView",
        "accessors.*.sparse.values.bufferView",
        "images.*.bufferView",
        f"{PRIMITIVES}.extensions.{DRACO}.bufferView",
    ),
    "nodes": (
        "scenes.*.nodes.*",
        "nodes.*.children.*",
        "skins.*.joints.*",
        "skins.*.skeleton",
        "animations.*.channels.*.target.node",
    ),
    "meshes": ("nodes.*.mesh",),
    "skins": ("nodes.*.skin",),
    "cameras": ("nodes.*.camera",),
    "materials": (f"{PRIMITIVES}.material", f"{_VARIANTS}.material"),
    "textures": (),  # Found by name, in `references`.
    "samplers": ("textures.*.sampler",),
    "images": (
        "textures.*.source",
        *(f"textures.*.extensions.{name}.source" for name in _IMAGE_FORMATS),
    ),
    "animations": (),
}

# Extensions known to refer to no accessor or buffer view beyond those above.
_UNDERSTOOD = (
    *("KHR_materials_", "KHR_texture_", "KHR_lights_punctual", "KHR_animation_pointer"),
    *("KHR_meshopt_compression", *_IMAGE_FORMATS, INSTANCING, DRACO, QUANTIZATION, MESHOPT),
)


def has_unknown_extensions(json: JsonObject) -> bool:
    return not all(name.startswith(_UNDERSTOOD) for name in json.get("extensionsUsed", ()))


def slots(json: JsonObject, path: str) -> list[IndexSlot]:
    """Every place that matches `path`. Refuses containers of the wrong type on the way."""
    found: list[IndexSlot] = [({"": json}, "")]
    steps = path.split(".")
    for depth, step in enumerate(steps):
        values = [container[key] for container, key in found]
        wanted = list if step == "*" else dict
        for slot, value in zip(found, values, strict=True):
            if type(value) is not wanted:
                place = locate(json, ".".join(steps[:depth]), slot)
                raise damaged(place, f"It must be {'a list' if step == '*' else 'an object'}")
        if step == "*":
            found = [(value, index) for value in values for index in range(len(value))]
        elif step == "+":
            found = [(value, key) for value in values for key in value]
        else:
            found = [(value, step) for value in values if step in value]
    return found


def values(json: JsonObject, path: str) -> list[Any]:
    return [container[key] for container, key in slots(json, path)]


def locate(json: JsonObject, path: str, slot: IndexSlot) -> str:
    """A slot's place for a message, such as `nodes[3].mesh`."""
    names = {id(json): ""}
    steps = path.split(".")
    for depth in range(1, len(steps) + 1):
        for container, key in slots(json, ".".join(steps[:depth])):
            name = names[id(container)] + (f"[{key}]" if isinstance(key, int) else f".{key}")
            if container is slot[0] and key == slot[1]:
                return name.lstrip(".")
            names[id(container[key])] = name
    return path


def references(json: JsonObject, kind: str) -> Iterator[IndexSlot]:
    """Every place that holds an index into the top-level list `kind`."""
    for path in REFERENCES[kind]:
        yield from slots(json, path)
    if kind == "textures":
        for material in json.get("materials", ()):
            yield from ((info, "index") for info in texture_infos(material))


def texture_infos(material: JsonObject) -> Iterator[JsonObject]:
    """A material's texture references, those of its extensions too."""
    for key, value in material.items():
        if isinstance(value, dict) and key != "extras":
            if key.endswith("Texture") and "index" in value:
                yield value
            else:
                yield from texture_infos(value)
