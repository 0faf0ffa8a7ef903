import math
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from exporters.godot.text_scene import ROOT, Literal, TextScene, numbers, value_text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.float64(1), "1.0"),
        (np.float32(0.5), "0.5"),
        (np.int64(3), "3"),
        (np.bool_(True), "true"),
        (np.str_("a"), '"a"'),
        ({"a": [np.arange(2), (np.float64(2),)]}, '{"a": [[0, 1], [2.0]]}'),
        (10**30, "1e+30"),
        (-math.inf, "inf_neg"),
        (numbers("Vector3", [1e-12, -math.inf, -0.0]), "Vector3(1e-12, inf_neg, 0)"),
    ],
)
def test_a_number_of_any_type_is_written_as_godot_spells_it(value, text):
    assert value_text(value) == text


@pytest.mark.parametrize("value", [Decimal(1), Path("a"), b"a", {1}, 1j, [object()]])
def test_a_value_that_godot_cannot_spell_is_never_written(value):
    with pytest.raises(TypeError):
        value_text(value)


@pytest.mark.parametrize("text", ["np.float64(1.0)", "Vector3(np.float64(1))", 'NodePath("a")\nb'])
def test_only_godot_s_constructors_pass_as_literals(text):
    with pytest.raises(ValueError, match="no such value"):
        Literal(text)


def test_a_property_s_name_cannot_start_another_line():
    (scene := TextScene("Level")).add(ROOT, "Node", "Node3D", {"a = 1\nb": 2})
    with pytest.raises(ValueError, match="no such property"):
        scene.text()
