"""The terrain, the roads and the water as glTF, each built again only when it has changed."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from bake.gltf import Document
from bake.gltf.data_validation import check_geometry
from engine_runtime.geometry.surface import Surface
from engine_runtime.surfaces.parts import Kind
from exporters.export_input import ExportInput
from exporters.ground_textures import GroundTextures

from .surfaces import surfaces_document

TERRAIN, ROADS, WATER = (Kind.TERRAIN,), (Kind.ROADS, Kind.MARKINGS), (Kind.WATER, Kind.RIVER)


def landscape_document(
    given: ExportInput,
    kinds: tuple[Kind, ...],
    variant: str = "",
    change: Callable[[Surface], Iterable[Surface]] = lambda surface: [surface],
    *,
    textured: bool = False,
) -> Document:
    """It may be empty, and must not be changed. Each `change` needs a `variant` of its own."""
    surfaces = given.world.surfaces
    parts = [(surfaces.stamp(key), surfaces.label(key)) for key in surfaces.of_kind(*kinds)]

    layers = GroundTextures.of(given) if kinds == TERRAIN else None

    def build() -> Document:
        wholes: Iterable[Surface] = surfaces.joined(*kinds)
        if layers:
            wholes = [
                replace(it, colors=None) if textured else layers.coloured(it) for it in wholes
            ]
        pieces: Iterable[Surface] = (part for whole in wholes for part in change(whole))
        document = surfaces_document(
            map(layers.textured, pieces) if layers and textured else pieces
        )
        check_geometry(document)  # For vertices that are not finite.
        return document

    return given.tools.build_cache.get((kinds, variant), (parts, layers and layers.inputs), build)
