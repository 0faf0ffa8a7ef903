import numpy as np
import pytest
from PIL import Image

from tests.support.outside import ROOT

pytestmark = pytest.mark.window


def test_plays_first_frame_looks_like_the_rendered_viewport(in_blender):
    in_blender("lighting", size=(800, 500))
    edited, played = (
        np.asarray(Image.open(ROOT / f"out/screenshots/dusk-{name}.png").convert("RGB"), float)
        for name in ("viewport", "play")
    )
    clear_of_the_hud = np.s_[120:335, 10:650]
    edited, played = edited[clear_of_the_hud], played[clear_of_the_hud]
    assert edited.std() > 25
    assert np.sqrt(np.mean((edited - played) ** 2)) < 5


def test_a_baked_house_with_a_door_and_a_room(in_blender):
    in_blender("house", size=(1100, 760))
