import pytest

pytestmark = pytest.mark.window


def test_the_ground_follows_the_hand(in_blender):
    in_blender("ground")
