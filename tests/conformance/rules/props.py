import numpy as np

from engine_runtime.geometry.placement import model_matrix, upright_bases, world_matrices
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.scatter import MAX_DRAWN, scatter_document
from engine_runtime.level.document import SceneDocument
from engine_runtime.level.environment import Environment
from engine_runtime.level.models import Model
from engine_runtime.records import decode
from tests.conformance.harness import Missing, rule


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
    return {
        "placed": len(placed),
        "drawn": len(drawn),
        "lastDrawn": drawn.ids[-1] if len(drawn) else None,
        "batches": Missing.CHUNKS,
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
def object_store(_case):
    return Missing.OBJECT_STORE
