import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.level.models import Variants
from engine_runtime.lod.quality_tiers import DEFAULT_QUALITY, graphics_profile, light_shadow
from engine_runtime.lod.triangle_counts import CountedMesh, Node, attribute_triangles
from engine_runtime.lod.variants import UNSEEN, VariantRule
from engine_runtime.records import decode, encode
from tests.conformance.harness import rule, with_numbers


@rule("model-variants")
def model_variants(case):
    try:
        variants = VariantRule(decode(Variants, with_numbers(case["variants"])))
    except InputError:
        return {"error": "variants"}
    lods = {}  # Play keeps these in an array, by row.

    def run(call, key=None, distance=None):
        match call:
            case "level":
                previous = np.array([lods.get(key, UNSEEN)], dtype=np.int32)
                lods[key] = variants.lods(previous, [with_numbers(distance)])[0]
                return lods[key]
            case "forget":
                lods.pop(key, None)
            case "clear":
                lods.clear()
            case "size":
                return len(lods)
        return None

    return {"results": [run(*op) for op in case["ops"]]}


@rule("triangle-attribution")
def triangle_attribution(case):
    def node(given):
        mesh = None
        if given["type"] == "mesh":
            geometry = case["geometries"][given["geometry"]]
            mesh = CountedMesh(
                given["geometry"],
                geometry.get("indices", geometry["vertices"]),
                given.get("instances", 1),
                given.get("material", ""),
                given.get("castShadow", False),
            )
        return Node(given.get("name", ""), mesh, list(map(node, given.get("children", []))))

    result = attribute_triangles(node(case["root"]), case.get("limit", 12))
    lines = [
        {"label": line.label, "perInstance": line.per_instance, "instances": line.instances}
        | {"draws": line.draws, "triangles": line.triangles}
        for line in result.lines
    ]
    return {"triangles": result.triangles, "casters": result.casters, "lines": lines}


@rule("graphics-tiers")
def graphics_tiers(case):
    profile = graphics_profile(case.get("quality", DEFAULT_QUALITY), case.get("overrides"))
    light = case.get("light", {})
    shadow = light_shadow(
        profile,
        map_size=light.get("shadowMapSize"),
        cascades=light.get("cascades"),
        max_far=light.get("shadowMaxFar"),
    )
    return {
        "profile": encode(profile),
        "shadow": {"mapSize": shadow.map_size, "cascades": shadow.cascades}
        | {"distance": shadow.distance, "minCasterRadius": shadow.min_caster_radius},
    }
