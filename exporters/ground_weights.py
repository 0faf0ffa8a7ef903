"""The layers' weights, for an engine that draws the ground with a shader of its own."""

from dataclasses import replace

from engine_runtime.level import Level
from engine_runtime.level.layers import Overlay
from engine_runtime.png import encode_png
from engine_runtime.surfaces.parts import Kind

from .bundle import Bundle
from .export_input import ExportInput
from .ground_textures import GroundTextures
from .texture_limit import limited_png

GROUND_FOLDER = "ground"


def with_weights(level: Level, weights: tuple[Overlay, ...] = ()) -> Level:
    layers = level.ground_layers
    return replace(level, ground_layers=replace(layers, weights=weights)) if layers else level


def add_weights(given: ExportInput, bundle: Bundle) -> tuple[Overlay, ...]:
    if not (ground := GroundTextures.of(given)):
        return ()
    surfaces, grid = given.world.surfaces, ground.maps.mesh.grid
    inputs = (
        ground.inputs,
        given.texture_limit,
        [surfaces.stamp(key) for key in surfaces.of_kind(Kind.TERRAIN)],
    )

    def draw() -> list[bytes]:
        return [
            limited_png(encode_png(it, quickly=True), given.texture_limit)
            for it in ground.maps.weight_pictures()
        ]

    urls = (
        bundle.add_asset(GROUND_FOLDER, f"weights-{number}.png", content)
        for number, content in enumerate(given.tools.build_cache.get("weights", inputs, draw))
    )
    return tuple(
        Overlay(url=url, width=grid.width, depth=grid.depth, center=grid.bounds.center)
        for url in urls
    )
