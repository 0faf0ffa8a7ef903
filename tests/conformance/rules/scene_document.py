from dataclasses import replace

from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import catalog_objects
from engine_runtime.level.environment import Terrain
from engine_runtime.level.scene_document import document_errors
from engine_runtime.records import decode, encode
from engine_runtime.storage import level_of_document
from tests.conformance.harness import rule


@rule("scene-document")
def scene_document(case):
    if errors := list(document_errors(case["document"])):
        return {"errors": sorted(error.place for error in errors)}
    level = level_of_document(case["document"])
    terrain = decode(Terrain | None, case.get("terrain"))
    ground = Ground(replace(level.environment, terrain=terrain))
    objects = catalog_objects(level.document, ground)
    return {
        "clearings": encode(level.environment.clearings),
        "objects": [
            {
                "instanceId": item.instance_id,
                "catalogId": item.catalog_id,
                "position": item.position,
                "rotationY": item.rotation_y,
            }
            for item in objects
        ],
    }
