"""The terrain, the roads and the water as GLBs, each written again only when it has changed."""

from collections.abc import Callable, Iterable

from engine_runtime.geometry.surface import Surface
from engine_runtime.surfaces.parts import Kind
from exporters.export_input import ExportInput

from .surfaces import surfaces_glb

TERRAIN, ROADS, WATER = (Kind.TERRAIN,), (Kind.ROADS, Kind.MARKINGS), (Kind.WATER, Kind.RIVER)


def landscape_glb(
    given: ExportInput,
    kinds: tuple[Kind, ...],
    variant: str = "",
    change: Callable[[Surface], Iterable[Surface]] = lambda surface: [surface],
) -> bytes:
    """Plain, and it may be empty. Each `change` needs a `variant` of its own."""
    surfaces = given.world.surfaces
    parts = [(surfaces.stamp(key), surfaces.label(key)) for key in surfaces.of_kind(*kinds)]

    def write() -> bytes:
        return surfaces_glb(part for whole in surfaces.joined(*kinds) for part in change(whole))

    return given.tools.build_cache.get((kinds, variant), parts, write)
