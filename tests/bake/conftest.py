import pytest

import bake
from bake import gltf
from tests.bake import inspecting, shapes


@pytest.fixture
def baked(tmp_path):
    """`baked(shape or document, *ratios or targets, **options)` gives the report and the lods."""

    def run(model, *targets, codecs=None, **options):
        source = tmp_path / "model.glb"
        source.write_bytes(
            gltf.to_glb(shapes.document(model) if isinstance(model, dict) else model)
        )
        asked = [t if isinstance(t, bake.LodTarget) else bake.LodTarget(ratio=t) for t in targets]
        options = bake.Options(tuple(asked), **{"quality": "fast"} | options)
        report = bake.bake_file(source, tmp_path, options, codecs=codecs)
        return report, inspecting.lods(tmp_path, report)

    return run


@pytest.fixture(params=["fast", "best"])
def quality(request):
    return request.param
