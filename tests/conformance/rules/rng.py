from engine_runtime.rng import Rng, fnv, pick_uniform, pick_weighted
from tests.conformance.harness import rule


@rule("seeded-rng", tolerance=0)
def seeded_rng(case):
    match case["op"]:
        case "hash":
            return {"hash": fnv(case["text"])}
        case "stream":
            rng, skip = Rng.seeded(case["seed"], case.get("stream")), case.get("skip", 0)
            return {"values": [rng() for _ in range(skip + case["count"])][skip:]}
        case "step":
            rng = Rng(case["state"])
            return {"values": [rng() for _ in range(case["count"])], "state": rng.state}
        case "pickWeighted":
            return picks(case, pick_weighted, case["weights"])
        case "pickUniform":
            return picks(case, pick_uniform, case["length"])


def picks(case, pick, among):
    source = iter(case["rolls"]).__next__ if "rolls" in case else Rng.seeded(case["seed"])
    drawn = []

    def draw():
        drawn.append(source())
        return drawn[-1]

    return {"picks": [pick(draw, among) for _ in range(case["count"])], "draws": len(drawn)}
