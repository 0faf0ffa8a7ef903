"""A level with something of every kind, in the real Godot."""

import math
from pathlib import Path

import numpy as np
import pytest

from engine_runtime.audio.ambience import ZoneField
from engine_runtime.audio.clips import decode_clip
from engine_runtime.audio.interiors import shares_of
from exporters.export import export_level
from exporters.godot import GODOT
from exporters.options import Tools
from fieldwalk.codecs import decode_sound
from tests.support.encoded_sound import CODECS, encoded
from tests.support.godot import ask_godot, godot_project
from tests.support.levels.everything import everything, everything_s_files
from tests.support.levels.mesh_courses import box
from tests.support.levels.small_levels import cube, loaded, picture
from tests.support.sound import gain_of, tone, wav, wav_bytes

pytestmark = pytest.mark.slow

TONE = tone(440)
WHOLE = np.rint(TONE * 2**23).astype("<i4").view(np.uint8).reshape(-1, 4)
WAVS = {
    "plain": wav_bytes(TONE),
    "six": wav_bytes(TONE[:, None] * [1, 1, 0, 0, 0, 0]),
    "extensible": wav(WHOLE[:, :3].tobytes(), bits=24, extensible=True),
    "piped": wav(WHOLE[:, 1:3].tobytes(), size=0xFFFFFFFF),
    "double": wav(TONE.tobytes(), encoding=3, bits=64),
}
SOUNDS = [*WAVS, *(kind.replace(".", "-") for kind in CODECS)]
TEXTURES = ["res://godot/textures/bark.png", "res://godot/textures/tree.bark.png"]
LISTENERS = np.random.default_rng(3).uniform((-7, -1, -7), (7, 6, 7), (200, 3))
IN_THE_WELL, IN_THE_GATE, AWAY = (-4, 1, 0), (9, 0, 0), (0, 9, -20)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    data, folder = everything(), tmp_path_factory.mktemp("sounds")
    sounds = WAVS | {it.replace(".", "-"): encoded(folder, it).read_bytes() for it in CODECS}
    data["audio"]["sounds"] |= {it: {"id": it, "bus": "effects", "url": it} for it in sounds}
    corners = box((-4, 0, -4), (4, 5, 4), turn=0.5).ravel().tolist()
    data["audio"]["zones"][1]["shape"] = {"kind": "mesh", "corners": corners}
    data["meshCollision"]["meshes"]["tree"] = {"url": "ramp.tris", "convex": True}
    return loaded(
        data, everything_s_files() | sounds | {"crate.glb": cube(image=picture((512, 512)))}
    )


@pytest.fixture(scope="module")
def answer(source):
    ask = {"textures": TEXTURES, "listeners": LISTENERS.tolist()}
    ask["stays"] = [IN_THE_WELL, IN_THE_GATE, AWAY, AWAY]
    with godot_project() as project:
        export_level(source, project, GODOT, tools=Tools(decode_sound=decode_sound))
        return ask_godot(project, Path(__file__).with_name("parts.gd"), ask)


def in_group(answer, group):
    return {path: node for path, node in answer["nodes"].items() if group in node["groups"]}


def shapes_under(answer, start):
    return {it.get("shape") for path, it in answer["nodes"].items() if path.startswith(start)} - {
        None
    }


@pytest.mark.parametrize("name", SOUNDS)
def test_every_kind_of_sound_file_plays_as_loud_as_in_play(answer, source, name):
    clip = decode_clip(source.assets.read(name), decode_sound)
    wanted = gain_of(clip.samples[:, 0], 440, 0.1, 0.2, rate=clip.rate)
    heard = gain_of(np.array(answer["sounds"][name]), 440, 0.1, 0.2, rate=44100)
    assert 0.5 < heard == pytest.approx(wanted, abs=0.05)


def test_sounds_are_on_buses_with_their_gain_muffling_and_reverb(answer):
    buses, nodes = answer["buses"], answer["nodes"]
    assert buses["effects"] == [pytest.approx(0.5), False, []]
    assert buses["music"][1]
    assert (nodes["Speakers/mill"]["bus"], nodes["Speakers/mill"]["playing"]) == ("effects", True)
    assert buses[nodes["Ambience/Hill"]["bus"]][2] == ["AudioEffectLowPassFilter"]
    assert buses[nodes["Reverb/hall"]["reverb_bus_name"]][2] == ["AudioEffectReverb"]
    assert nodes["Reverb/hall"]["priority"] == 2


def test_an_interior_of_any_shape_takes_its_share_first(answer, source):
    field = ZoneField.of(zones := source.level.audio.zones)
    wanted = shares_of(zones, field.raw_weights(field.distances(LISTENERS)))[0]
    assert np.allclose(answer["weights"], wanted, atol=1e-4)
    assert 5 < (wanted[:, 1] == 1).sum() < 100


def test_a_trigger_and_a_mover_sound_from_their_places(answer):
    assert list(dict.fromkeys(answer["cued"])) == ["(0.0, 1.0, 4.0)", "(-4.0, 1.0, 0.0)"]


def test_movers_start_by_use_by_a_volume_or_at_once(answer):
    door, lid, lift, sway = (
        np.array(answer["moves"][it]) for it in ("door", "lid", "lift", "sway")
    )
    assert door[[30, 90, -1], 0] == pytest.approx([1.5, 3, 3], abs=0.1)
    assert lid[-1] == pytest.approx([3, 4])
    assert lift[[110, 150, 230, 350, 390, -1], 1] == pytest.approx([1, 2.5, 4, 4, 2.5, 1], abs=0.2)
    assert sway[[28, 58, 88, 118], 0] == pytest.approx([2.5, 3, 2.5, 2], abs=0.1)


def test_a_model_holds_its_kind_of_collision(answer):
    assert shapes_under(answer, "Props/Crate/") == {"BoxShape3D"}
    assert shapes_under(answer, "Props/rock/") == {"ConcavePolygonShape3D"}
    assert shapes_under(answer, "Props/Old Oak/") == {"ConvexPolygonShape3D"}
    assert shapes_under(answer, "Movers/lift/Body") == {"BoxShape3D"}


def test_what_a_game_runs_is_in_groups_with_its_data(answer):
    for group, name in (
        ("pickups", "coin"),
        ("targets", "dummy"),
        ("cars", "van"),
        ("characters", "ada"),
    ):
        assert [it["data"]["id"] for it in in_group(answer, group).values()] == [name]
    for group, path in (
        ("chest", "Markers/chest"),
        ("hazards", "Volumes/well"),
        ("path", "Paths/trail"),
    ):
        assert list(in_group(answer, group)) == [path]


def test_a_lamp_goes_with_its_mover(answer):
    spot = in_group(answer, "lamps")["Movers/sway/spot"]
    assert spot["light_energy"] == pytest.approx(90 / 4 / math.pi**2, abs=1e-4)
    assert spot["spot_angle"] == pytest.approx(math.degrees(0.5), abs=0.01)


def test_a_headless_import_makes_mipmaps_and_compresses_large_textures(answer):
    assert [answer["textures"][it] for it in TEXTURES] == [[True, True], [True, False]]
