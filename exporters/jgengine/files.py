"""editor.scene.json, jgengine.json, and level.ts, which hands both to the engine."""

from dataclasses import replace
from importlib.resources import files

from bake.gltf import to_glb
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import catalog_id
from engine_runtime.level.environment import Sculpt, Terrain
from engine_runtime.level.scene_document import FILE_NAME, document_json
from engine_runtime.records import Json, encode
from engine_runtime.records.text import format_json
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.gltf.landscape import WATER, landscape_document

from .checks import has_water, scatter_items
from .ground import own_markers, sunken
from .layers import with_layers
from .props import compile_props

CONFIG_FILE = "jgengine.json"
MODULE_FILE = "level.ts"


def add_files(given: ExportInput, bundle: Bundle) -> None:
    level, environment = given.level, given.level.environment
    if not given.world.has_ground:
        environment = sunken(given.world)
    ground = given.world.ground if given.world.has_ground else Ground(environment)
    props, variants = compile_props(given, bundle, ground)
    sculpt = with_layers(environment.sculpt, given)
    document = replace(
        level.document,
        markers=(*own_markers(given.world, ground), *props),
        terrain=sculpt and _with_surfaces(sculpt),
    )
    models = level.models | variants
    placed, scattered = set(map(catalog_id, document.markers)), set(dict(scatter_items(level)))
    # What nothing places is for the game to spawn: characters, cars and pickups.
    entities = models.keys() - placed - scattered - set(level.placements.models)
    config = {
        "terrain": encode(environment.terrain and _own_terrain(environment.terrain)),
        "roads": encode([replace(it, paving=None, is_step=None) for it in environment.roads]),
        "clearings": encode(environment.clearings),
        "objectModels": encode({name: models[name] for name in models if name in placed}),
        "entityModels": encode({name: models[name] for name in models if name in entities}),
        "sceneScatterModels": encode({name: models[name] for name in models if name in scattered}),
        "audio": _audio(given),
        "water": bundle.add_asset("models", "water.glb", to_glb(landscape_document(given, WATER)))
        if has_water(level)
        else None,
    }
    present = {key: value for key, value in config.items() if value is not None}
    bundle.add_entry(CONFIG_FILE, format_json(present))
    bundle.add_entry(FILE_NAME, format_json(document_json(document)))
    # The module is the same for every level, so no name of a designer's can become code.
    bundle.add_entry(MODULE_FILE, files(__package__).joinpath(MODULE_FILE).read_text("utf-8"))


def _own_terrain(terrain: Terrain) -> Terrain:
    regions = (replace(it, ground_layer=None) for it in terrain.material_regions)
    return replace(terrain, material_regions=tuple(regions))


def _with_surfaces(sculpt: Sculpt) -> Sculpt:
    """The engine requires a paint entry for every cell."""
    unpainted = (None,) * (sculpt.cols * sculpt.rows - len(sculpt.surfaces))
    return replace(sculpt, surfaces=sculpt.surfaces + unpainted)


def _audio(given: ExportInput) -> Json:
    audio = given.level.audio
    return encode({"sounds": audio.sounds, "buses": audio.buses, "zones": audio.heard_zones})
