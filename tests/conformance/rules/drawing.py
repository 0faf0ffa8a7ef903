import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.level.models import Variants
from engine_runtime.lod.quality_tiers import DEFAULT_QUALITY, TIERS
from engine_runtime.lod.triangle_counts import CountedMesh, Node, attribute_triangles
from engine_runtime.lod.variants import UNSEEN, VariantRule
from engine_runtime.records import decode
from tests.conformance.harness import Missing, rule, with_numbers


@rule("model-variants")
def model_variants(case):
    try:
        variants = VariantRule(decode(Variants, with_numbers(case["variants"])))
    except InputError:
        return {"error": "variants"}
    if any(call in ("forget", "clear") for call, *_ in case["ops"]):
        return Missing.FORGETTING
    lods = {}  # Play hands each instance's last one back in just so.

    def lod(key, distance):
        previous = np.array([lods.get(key, UNSEEN)], dtype=np.int32)
        [lods[key]] = variants.lods(previous, [distance])
        return lods[key]

    calls = {"level": lod, "size": lambda: Missing.FORGETTING}
    return {"results": [calls[call](*rest) for call, *rest in case["ops"]]}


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
            )
        return Node(given.get("name", ""), mesh, list(map(node, given.get("children", []))))

    result = attribute_triangles(node(case["root"]), case.get("limit", 12))
    lines = [
        {"label": line.label, "perInstance": line.per_instance, "instances": line.instances}
        | {"draws": line.draws, "triangles": line.triangles}
        for line in result.lines
    ]
    return {"triangles": result.triangles, "casters": Missing.CASTERS, "lines": lines}


@rule("graphics-tiers")
def graphics_tiers(case):
    if case.get("overrides"):
        return Missing.OVERRIDES
    tier, light = TIERS[case.get("quality", DEFAULT_QUALITY)], case.get("light", {})
    size, cascades = tier.shadow(light.get("shadowMapSize", np.inf), light.get("cascades", np.inf))

    def without(*keys):
        return dict.fromkeys(keys, Missing.EFFECTS)

    return {
        "profile": {
            "renderScale": tier.render_scale,
            "shadowMapSize": tier.shadow_map_size,
            "cascades": tier.cascades,
            "drawDistance": tier.draw_distance,
            "postStages": {"ao": tier.ambient_occlusion} | without("bloom", "dof", "smaa"),
        }
        | without("particleCap", "anisotropy"),
        "shadow": {"mapSize": size, "cascades": cascades} | without("distance", "minCasterRadius"),
    }
