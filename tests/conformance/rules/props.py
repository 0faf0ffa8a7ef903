import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import model_matrix, upright_bases, world_matrices
from engine_runtime.geometry.spatial_index import ObjectStore
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.scatter import MAX_DRAWN, scatter_document
from engine_runtime.level.document import SceneDocument
from engine_runtime.level.environment import Environment
from engine_runtime.level.models import Model
from engine_runtime.records import decode
from tests.conformance.harness import rule


def scattered(case):
    environment = case.get("environment")
    ground = None if environment is None else Ground(decode(Environment, environment))
    return scatter_document(decode(SceneDocument, case["document"]), ground)


@rule("scatter")
def scatter(case):
    found = scattered(case)
    rows = zip(
        found.ids,
        found.items,
        found.positions,
        found.yaws,
        found.scales,
        found.normals,
        strict=True,
    )
    return {
        "instances": [
            [key, item, *position, yaw, scale, *([] if np.isnan(normal[0]) else [normal])]
            for key, item, position, yaw, scale, normal in rows
        ]
    }


@rule("scatter-batches")
def scatter_batches(case):
    placed = scattered(case)
    drawn = placed.drawn(case.get("maxInstances", MAX_DRAWN))
    size = [case["chunkSize"]] if "chunkSize" in case else []
    return {
        "placed": len(placed),
        "drawn": len(drawn),
        "lastDrawn": drawn.ids[-1] if len(drawn) else None,
        "batches": dict(drawn.batches(*size)),
    }


@rule("model-placement")
def model_placement(case):
    placement, box = case["placement"], case["box"]
    (matrix,) = world_matrices(
        np.array([placement["position"]]),
        upright_bases(placement["rotationY"], placement["scale"]),
        model_matrix(decode(Model, case["model"]), (box["min"], box["max"])),
    )
    return {"points": np.array(case["points"]) @ matrix[:3, :3].T + matrix[:3, 3]}


@rule("object-store")
def object_store(case):
    store = ObjectStore()
    return {"results": [[call(store, *op), store.version] for op in case["ops"]]}


def call(store, *op):
    match op:
        case "place", catalog_id, x, y, z, *rest:
            names = {"instanceId": "instance_id", "onExisting": "on_existing"}
            options = {names.get(key, key): value for key, value in dict(*rest).items()}
            try:
                return store.place(catalog_id, (x, y, z), **options)
            except InputError as error:
                return {"error": error.code}
        case "move", key, x, y, z:
            return store.move(key, (x, y, z))
        case "get", key:
            found = store.get(key)
            return found and {
                "instanceId": found.instance_id,
                "catalogId": found.catalog_id,
                "position": found.position,
                "rotationY": found.rotation_y,
            }
        case "inBox", low, high:
            return [found.instance_id for found in store.in_box(low, high)]
        case "at", x, y, z, *tolerance:
            return [found.instance_id for found in store.at((x, y, z), *tolerance)]
        case name, *arguments:
            names = {"setVisual": "set_visual", "markSpatialChange": "mark_spatial_change"}
            return getattr(store, names.get(name, name))(*arguments)
