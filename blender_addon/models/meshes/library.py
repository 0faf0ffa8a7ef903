"""The models of a loaded level, as documents and as new Blender meshes."""

from collections.abc import Sequence

import bpy

from bake.gltf import Document
from bake.gltf.assets import read_model
from blender_addon.core.scene import by_session_uid
from blender_addon.models.files.cache import ShapeFile, meshoptimizer_path
from blender_addon.models.files.scene_assets import SceneAssets
from blender_addon.models.scene.digests import digest
from engine_runtime.errors import InputError
from engine_runtime.level import Assets
from engine_runtime.records import Floats, Json

from .from_gltf import build_mesh, import_materials

_TEXTURE_LISTS = {"index": "textures", "source": "images", "sampler": "samplers"}


class ModelLibrary:
    """A material that several files share is imported once, and the scene's own not at all."""

    def __init__(self, assets: Assets) -> None:
        self.imported: dict[str, bpy.types.Material] = {}  # By content.
        self._assets, self._looks = assets, SceneAssets(assets).looks

    def document(self, url: str) -> Document:
        return read_model(self._assets, url, library=meshoptimizer_path())

    def mesh(
        self,
        url: str,
        name: str,
        document: Document | None = None,
        matrix: Floats | None = None,
        looks: ShapeFile | None = None,
    ) -> bpy.types.Mesh:
        document = document or self.document(url)
        looks = looks or self._looks.get(url)
        try:
            materials = self._materials(document, looks.unbaked_materials if looks else ())
            return build_mesh(name, document, materials, matrix, looks.uv_names if looks else ())
        except InputError as error:
            raise error.within(url) from None
        except RuntimeError as error:
            cause = f"Blender cannot import its materials ({str(error).strip()[-200:]})"
            raise InputError(url, cause, "Export the model again") from None

    def _materials(self, document: Document, own: Sequence[int]) -> dict[int, bpy.types.Material]:
        found = filter(None, (by_session_uid(uid, bpy.data.materials) for uid in own))
        by_name = {material.name: material for material in found}
        coloured = {
            primitive.get("material")
            for mesh in document.items("meshes")
            for primitive in mesh["primitives"]
            if "COLOR_0" in primitive["attributes"]
        }
        known, keys = {}, {}
        for number, material in enumerate(document.items("materials")):
            if material.get("name") in by_name:
                known[number] = by_name[material["name"]]
            else:
                keys[number] = digest(_resolved(document, material), number in coloured)
        missing = {key: number for number, key in keys.items() if key not in self.imported}
        for number, material in import_materials(document, list(missing.values())).items():
            self.imported[keys[number]] = material
        return known | {n: self.imported[key] for n, key in keys.items() if key in self.imported}


def _resolved(document: Document, value: Json, key: str = "") -> Json:
    """A material with what its indices stand for, which is the same in every file."""
    if isinstance(value, dict):
        return [(name, _resolved(document, value[name], name)) for name in sorted(value)]
    items = document.items(_TEXTURE_LISTS.get(key, "bufferViews" if key == "bufferView" else ""))
    if type(value) is not int or not 0 <= value < len(items):
        return value
    if key == "bufferView":
        return digest(memoryview(document.views[value]))
    return _resolved(document, items[value])
