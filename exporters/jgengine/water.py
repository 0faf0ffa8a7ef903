"""The sea as the engine's own water, and rivers and lakes, which it lacks, as a prop."""

from bake.gltf import bounds, to_glb
from engine_runtime.colour import linear_to_hex
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Level
from engine_runtime.level.document import Marker, Xyz
from engine_runtime.level.models import Model
from engine_runtime.records import Json
from engine_runtime.surfaces.parts import Kind
from engine_runtime.surfaces.water_mesh import WATER_COLOUR
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.gltf.landscape import WATER, landscape_document

from .props import dims_of

RIVERS = "@rivers"  # Their catalog id. level.ts knows it too.


def sea_config(level: Level) -> Json:
    terrain = level.environment.terrain
    if not terrain or terrain.water_level is None:
        return None
    size = {"w": terrain.bounds.w, "d": terrain.bounds.d}
    own = {"level": terrain.water_level, "color": linear_to_hex(WATER_COLOUR), "waveHeight": 0.02}
    return {"bounds": size, **own}


def add_all_water(given: ExportInput, bundle: Bundle) -> str | None:
    """As one GLB, for a game that draws it itself."""
    if not (given.level.rivers or sea_config(given.level)):
        return None
    return bundle.add_asset("models", "water.glb", to_glb(landscape_document(given, WATER)))


def add_rivers(
    given: ExportInput, bundle: Bundle, ground: Ground
) -> tuple[list[Marker], dict[str, Model]]:
    document = landscape_document(given, (Kind.RIVER,))
    if not document.items("meshes"):
        return [], {}
    dims = dims_of(bounds(document))
    model = Model(url=bundle.add_asset("models", "rivers.glb", to_glb(document)), dims=dims)
    x, y, z = dims.center.x, dims.min_y, dims.center.z
    meta = {"verticalOffset": round(y - ground.height(x, z), 6)}
    marker = Marker(
        id="fieldwalk/rivers",
        kind="prop",
        position=Xyz(x=x, y=y, z=z),
        catalog_id=RIVERS,
        meta=meta,
    )
    return [marker], {RIVERS: model}
