import pytest

pytestmark = pytest.mark.window


def test_the_ground_follows_the_hand(in_blender):
    in_blender("ground")


def test_layers_are_painted_and_junctions_hold(in_blender):
    in_blender("layers")


def test_a_click_selects_what_authored_the_thing_under_it(in_blender):
    in_blender("clicks")
