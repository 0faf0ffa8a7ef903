"""The materials of the ground's meshes, in the preview and in play."""

from dataclasses import replace
from functools import cache

import bpy

from blender_addon.core.display.images import is_shown_image, shown_image
from blender_addon.core.display.ownership import remove_unused
from blender_addon.core.scene import by_session_uid
from blender_addon.core.space import Space
from blender_addon.models.files.textures import TextureBaking
from engine_runtime.files import digest_of
from engine_runtime.layers.overview import SIDE, Overview
from engine_runtime.layers.pictures import Pixels, as_bytes
from engine_runtime.layers.regions import RegionPictures
from engine_runtime.layers.weights import Layering
from engine_runtime.level import Assets
from engine_runtime.level.layers import Look
from engine_runtime.png import encode_png
from engine_runtime.progress import Steps
from engine_runtime.surfaces.road_bands import ROAD_LOOK, road_look
from engine_runtime.surfaces.terrain_mesh import LAYERS
from engine_runtime.world import World

from .pixels import values_of
from .reading import Shading, road_materials
from .shader import PREFIX, ImageOf, Regions, ground_shader, road_shader


def images_of(assets: Assets) -> ImageOf:
    return cache(lambda url, is_data: shown_image(assets.read(url), is_data=is_data))


def played_material(world: World, space: Space, look: str) -> bpy.types.Material | None:
    """None where a surface's own colours will do."""
    if paved := road_look(world.level, look):
        return road_shader(paved, images_of(world.assets)).material(
            f"{PREFIX} {digest_of(look.encode())[:8]}"
        )
    if look != LAYERS or not (layering := world.layering):
        return None
    (regions := RegionPictures()).update(layering)
    images = [shown_image(encode_png(it, quickly=True), is_data=True) for it in regions.pictures]
    drawn, image_of = Regions(images, regions.named), images_of(world.assets)
    return ground_shader(layering, drawn, image_of, space.metres_per_unit).material(
        f"{PREFIX} Play"
    )


class Dresser:
    """For one scene's preview. A material that is still being baked shows its plain colour."""

    def __init__(self) -> None:
        self.shading = Shading()
        self._regions, self._region_files = RegionPictures(), list[bytes]()
        self._overview = Overview()
        self._baking: Steps[None] | None = None
        self._tried: set[str] = set()

    @property
    def is_baking(self) -> bool:
        return self._baking is not None

    def bake(self) -> bool:
        """A step of what is missing. Whether that has just ended."""
        missing = {
            it.bake.key: it for it in self.shading.tiles.values() if it.bake and not it.is_ready
        }
        if not self._baking and (wanted := missing.keys() - self._tried):
            sources = {bake: it for key in wanted for bake, it in missing[key].sources.items()}
            self._baking, self._tried = TextureBaking(sources).steps(), self._tried | wanted
        if self._baking and next(self._baking, None) is None:
            self._baking = None
            return True
        return False

    def stop(self) -> None:
        if self._baking:
            self._baking.close()
        self._baking, self._tried = None, set()

    def ready(self, look: Look) -> Look:
        if look.color_height and not self.shading.tiles[look.color_height.url].is_ready:
            return replace(look, color_height=None, normal_roughness=None)
        return look

    def image_of(self, url: str, is_data: bool) -> bpy.types.Image:
        if tile := self.shading.tiles.get(url):
            return shown_image(tile.read(url), is_data=is_data)
        return by_session_uid(self.shading.masks[url], bpy.data.images)

    def materials(self, scene: bpy.types.Scene, world: World) -> dict[str, bpy.types.Material]:
        """By look."""
        own = road_materials(world.level.environment)
        roads = {ROAD_LOOK + name: material for name, (material, _) in own.items()}
        return roads | ({LAYERS: self._ground(scene, world)} if self.shading.layers else {})

    def _ground(self, scene: bpy.types.Scene, world: World) -> bpy.types.Material:
        layers = [replace(it, look=self.ready(it.look)) for it in self.shading.layers]
        layering = Layering(layers, world.ground, cache(self._small_mask))
        if self._regions.update(layering):
            self._region_files = [encode_png(it, quickly=True) for it in self._regions.pictures]
        images = [
            shown_image(content, is_data=True, slot=f"Regions {scene.session_uid} {number}")
            for number, content in enumerate(self._region_files)
        ]
        regions, scale = Regions(images, self._regions.named), Space.of(scene).metres_per_unit
        graph = ground_shader(layering, regions, cache(self.image_of), scale)
        self._overview.update(layering, world.surfaces)
        content = encode_png(self._overview.pixels, quickly=True)
        overview = shown_image(content, is_data=False, slot=f"Overview {scene.session_uid}")
        graph.add("TexImage", image=overview, extension="EXTEND")  # For Solid shading.
        return graph.material(f"{PREFIX} {scene.session_uid}")

    def _small_mask(self, url: str) -> Pixels:
        return as_bytes(values_of(self.image_of(url, True), SIDE))


def remove_unworn() -> None:
    remove_unused(it for it in bpy.data.materials if it.name.startswith(PREFIX))
    remove_unused(filter(is_shown_image, bpy.data.images))
