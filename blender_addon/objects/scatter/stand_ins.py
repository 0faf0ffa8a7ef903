"""The baked levels of a species, as objects for the editing viewport to instance."""

from contextlib import suppress

import bpy

from blender_addon.core.display.ownership import remove_unused
from blender_addon.core.scene import GENERATED
from blender_addon.models.files.scene_assets import SceneAssets
from blender_addon.models.meshes.library import ModelLibrary
from blender_addon.models.meshes.meshes import remove_materials
from engine_runtime.errors import InputError
from engine_runtime.level.models import Model

_URL, _IMPORTED = "fieldwalk_level_of", "fieldwalk_level_material"


def baked_urls(model: Model, assets: SceneAssets) -> list[str]:
    """Of its lower levels, as far as they can be had without baking."""
    urls = []
    for url in model.urls[1:]:
        if (bake := assets.bakes.get(url)) and not bake.job.report_path.is_file():
            break
        urls.append(url)
    return urls


def stand_ins(urls: list[str], assets: SceneAssets) -> list[bpy.types.Object]:
    """In metres. They are in no scene, and a url names a content, so saved ones stay right."""
    known = {obj[_URL]: obj for obj in bpy.data.objects if _URL in obj} if urls else {}
    library, found = ModelLibrary(assets), []
    with suppress(InputError):  # Play and Export say why.
        for url in urls:
            if not (obj := known.get(url)):
                obj = bpy.data.objects.new(".Scatter Level", library.mesh(url, ".Scatter Level"))
                obj[_URL], obj.fieldwalk.role = url, GENERATED
            found.append(obj)
    for material in library.imported.values():
        material[_IMPORTED] = True
    return found


def remove_unused_stand_ins() -> None:
    if unused := [obj for obj in bpy.data.objects if _URL in obj and not obj.users]:
        meshes = [obj.data for obj in unused]
        remove_unused(unused)
        remove_unused(meshes)
        remove_materials([it for it in bpy.data.materials if _IMPORTED in it and not it.users])
