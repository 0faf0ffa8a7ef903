"""The terrain, the roads and the water as glTF, each built again only when it has changed."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from bake.gltf import Document
from bake.gltf.data_validation import check_geometry
from engine_runtime.geometry.surface import Surface
from engine_runtime.surfaces.parts import Kind
from engine_runtime.surfaces.road_bands import road_look
from exporters.export_input import ExportInput
from exporters.ground_textures import GroundTextures, paved

from .surfaces import surfaces_document

TERRAIN, ROADS, WATER = (Kind.TERRAIN,), (Kind.ROADS, Kind.MARKINGS), (Kind.WATER, Kind.RIVER)


def landscape_document(
    given: ExportInput,
    kinds: tuple[Kind, ...],
    variant: str = "",
    change: Callable[[Surface], Iterable[Surface]] = lambda surface: [surface],
    *,
    textured: bool = False,
    is_bare: bool = False,
) -> Document:
    """It may be empty, and must not be changed. Each `change` needs a `variant` of its own.

    Terrain that `is_bare` has the colours that lie under its layers.
    """
    world, surfaces = given.world, given.world.surfaces
    parts = [(surfaces.stamp(key), surfaces.label(key)) for key in surfaces.of_kind(*kinds)]
    layers = GroundTextures.of(given) if kinds == TERRAIN and not is_bare else None
    looks = world.level.road_looks if kinds == ROADS else None

    def dressed(whole: Surface) -> Iterable[Surface]:
        if look := road_look(world.level, whole.look):
            whole = paved(whole, look, world.assets)
        elif layers:
            whole = replace(whole, colors=None) if textured else layers.coloured(whole)
        for part in change(whole):
            shown = layers.textured(part) if layers and textured else part
            yield world.ground.openings.cut(shown) if kinds == TERRAIN else shown

    def build() -> Document:
        wholes = surfaces.joined(*kinds, is_cut=False)
        document = surfaces_document(part for whole in wholes for part in dressed(whole))
        check_geometry(document)  # For vertices that are not finite.
        return given.stowed(document)

    inputs = parts, layers and layers.inputs, looks, given.texture_limit
    return given.tools.build_cache.get((kinds, variant), inputs, build)
