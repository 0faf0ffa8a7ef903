import pytest

pytestmark = pytest.mark.window


def test_props_scatter_and_lods_are_authored_in_a_window(in_blender):
    in_blender("props", size=(1280, 960))


def test_a_scatter_is_painted_picked_and_shown_on_a_large_terrain(in_blender):
    in_blender("scatter")
