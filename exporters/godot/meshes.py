"""GLBs and their textures, as Godot's importer needs them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bake.gltf import Document, JsonObject, to_glb
from engine_runtime.colour import linear_to_srgb
from engine_runtime.spool import Content
from exporters.bundle import safe_name
from exporters.gltf.surfaces import SPECULAR
from exporters.image_size import image_size
from exporters.models import image_content, image_name, linked

from .project import FOLDER, Project, stem_for

_LOSSLESS, _COMPRESSED = 0, 2
_SMALLEST_COMPRESSED = 512  # Pixels. A smaller image is often a palette, which blocks would blur.
_UNREAD = {
    "KHR_materials_anisotropy": "anisotropy",
    "KHR_materials_iridescence": "thin film",
    "KHR_materials_sheen": "sheen",
    "KHR_materials_transmission": "refraction (it is blended instead)",
}
_CLEAREST = 0.2  # The alpha of glass.
# The editor would make mipmaps only once it has drawn the texture, and would spoil data in alpha.
TEXTURE = {"mipmaps/generate": True, "process/fix_alpha_border": False, "detect_3d/compress_to": 0}


class MeshFiles:
    def __init__(self, project: Project) -> None:
        self._project, self._cache = project, project.given.tools.build_cache
        self._textures: dict[str, str] = {}  # Paths, by their content's digest.

    def add(self, stem: str, model: Document, *, has_godot_lods: bool = False) -> str:
        """`model` must be the same object for as long as it is unchanged."""
        count = len(model.items("images"))
        links = tuple(f"../textures/{self._texture(stem, model, it)}" for it in range(count))

        def pack() -> tuple[Content, Document]:
            return self._cache.spool.put(to_glb(linked(_adapted(model), links))), model

        content = self._cache.get(("Godot mesh", stem), (id(model), links), pack)[0]
        self._project.add_script("import.gd")
        needed = {"import_script/path": "../import.gd", "meshes/generate_lods": has_godot_lods}
        needed |= {"nodes/use_node_type_suffixes": False}
        return self._project.add_imported(f"{FOLDER}/meshes/{stem}.glb", content, "scene", needed)

    def _texture(self, user: str, model: Document, index: int) -> str:
        """Named as in Blender. Of several with one name, the later ones are named by their user."""
        content = image_content(model, index)
        if content.digest not in self._textures:
            (stem, suffix), entries = (
                safe_name(image_name(model, index)),
                self._project.bundle.entries,
            )
            names = (
                f"{it}{suffix}" for it in (stem_for(stem), f"{user}.{stem}", f"{user}.{index}")
            )
            name = next(it for it in names if f"{FOLDER}/textures/{it}" not in entries)
            self._textures[content.digest] = name
            self._add_texture(f"{FOLDER}/textures/{name}", content)
        return self._textures[content.digest]

    def _add_texture(self, path: str, content: Content) -> None:
        if path.endswith((".ktx2", ".dds")):  # Godot loads these as they are.
            self._project.bundle.add_entry(path, content)
            return
        side = self._cache.get(
            ("side", content.digest), None, lambda: max(image_size(bytes(content)))
        )
        mode = _COMPRESSED if side >= _SMALLEST_COMPRESSED else _LOSSLESS
        self._project.add_imported(path, content, "texture", {}, TEXTURE | {"compress/mode": mode})


def unread_features(model: Document) -> Iterator[str]:
    """Of its materials."""
    used = {name for it in model.items("materials") for name in it.get("extensions", ())}
    return (words for name, words in _UNREAD.items() if name in used)


def _adapted(model: Document) -> Document:
    """With sRGB vertex colours, which are the only kind that both renderers draw alike."""
    model, converted = model.copy(), dict[int, int]()
    for part in (part for mesh in model.items("meshes") for part in mesh["primitives"]):
        if (own := part["attributes"].get("COLOR_0")) is None:
            continue
        if own not in converted:
            linear = model.floats(own)
            colours = np.ones((len(linear), 4))
            colours[:, : linear.shape[1]] = linear.clip(0, 1)
            colours[:, :3] = linear_to_srgb(colours[:, :3])
            values = np.rint(colours * 255).astype(np.uint8)
            converted[own] = model.add_attribute("COLOR_0", values, normalized=True)
        part["attributes"]["COLOR_0"] = converted[own]
    for material in model.items("materials"):
        _adapt_material(material)
    return model


def _adapt_material(material: JsonObject) -> None:
    """What the importer passes over goes into the extras, which import.gd reads."""
    extensions: dict[str, Any] = material.get("extensions", {})
    own = {}
    if (specular := extensions.get(SPECULAR)) is not None:
        tint = max(specular.get("specularColorFactor", [1]))
        own["metallic_specular"] = min(1.0, 0.5 * (specular.get("specularFactor", 1) * tint) ** 0.5)
    if (coat := extensions.get("KHR_materials_clearcoat", {})).get("clearcoatFactor"):
        own |= {"clearcoat_enabled": True, "clearcoat": coat["clearcoatFactor"]}
        own |= {"clearcoat_roughness": coat.get("clearcoatRoughnessFactor", 0.0)}
    if own:
        extras = material.get("extras")
        material["extras"] = (extras if isinstance(extras, dict) else {}) | {"fieldwalk": own}
    if passed := extensions.get("KHR_materials_transmission", {}).get("transmissionFactor"):
        shading = material.setdefault("pbrMetallicRoughness", {})
        *colour, alpha = shading.get("baseColorFactor", (1, 1, 1, 1))
        shading["baseColorFactor"] = [*colour, alpha * (1 - passed * (1 - _CLEAREST))]
        material["alphaMode"] = "BLEND"
        material.pop("alphaCutoff", None)
