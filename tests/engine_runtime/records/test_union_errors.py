import pytest

from engine_runtime.errors import InputError
from engine_runtime.level.environment import Region, Terrain
from engine_runtime.level.models import Model
from engine_runtime.records import decode

DISC, BOUNDS = {"center": [0, 0], "radius": 3}, {"bounds": {"w": 9, "d": 9}}


@pytest.mark.parametrize(
    ("kind", "value", "place", "words"),
    [
        (Region, DISC | {"material": "lava"}, "material", '"grass" or'),
        (Region, DISC | {"radius": "3"}, "radius", "Write a number."),
        (Region, DISC | {"radius": None}, "radius", "Found null"),
        (Region, {"center": [0, 0]}, "radius", "missing"),
        (Region, {"center": [0], "halfExtents": [1, 1]}, "center", "Write 2."),
        (Region, {"points": [[0, 0]], "width": 2, "falloff": "x"}, "falloff", "a number"),
        (Region, {"points": [[0, 0]]}, "width", "missing"),
        (Region, DISC | {"shape": "rect"}, "halfExtents", "missing"),
        (Region, DISC | {"shape": "oval"}, "shape", '"circle" or "rect" or "polyline"'),
        (Terrain, BOUNDS | {"segments": [1, 2, 3]}, "segments", "3 items. Write 2."),
        (Terrain, BOUNDS | {"segments": [1, "2"]}, "segments[1]", "Write a number."),
        (Terrain, BOUNDS | {"segments": "2"}, "segments", "a number or a list"),
        (Model, {"url": "a.glb", "lod": True}, "lod", "an object or false"),
    ],
)
def test_an_error_in_a_union_names_the_field_that_is_wrong(kind, value, place, words):
    with pytest.raises(InputError) as caught:
        decode(kind, value)
    assert caught.value.place == f"$.{place}" and words in str(caught.value)
