"""Each set-up, rendered as it is wired and as Blender imports it from level.glb."""

import bpy
import pytest

import fieldwalk
from bake.gltf import read_bytes
from blender_addon.blend_files import start_empty_file
from tests.support.looks import light_alike, picture_of, rms
from tests.support.outside import validator_errors
from tests.support.scenes.materials import BAKED, SET_UPS, TILED, TRANSLATED, sample

pytestmark = pytest.mark.slow

NEAREST = 9728
PLACES = {name: (20 * number, 0, 0.5) for number, name in enumerate(SET_UPS)}


def pictures(scene, folder, side):
    light_alike(scene)
    return {
        name: picture_of(scene, place, 3.2, folder / f"{name} {side}.png")
        for name, place in PLACES.items()
    }


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder, scene = tmp_path_factory.mktemp("looks"), start_empty_file()
    bpy.ops.fieldwalk.new_level()
    scene.fieldwalk_terrain.use_terrain = False
    for number, (name, wire) in enumerate(SET_UPS.items()):
        kind = "cube" if number % 3 == 0 else "uv_sphere"
        obj = sample(name, wire, folder, PLACES[name], kind)
        obj.rotation_euler.z, obj.scale = 0.2, (-0.9 if number % 4 == 0 else 1.2,) * 3
    for name in ("generated", "box projection"):  # What they are mapped by must outlast a modifier.
        twist = bpy.data.objects[name].modifiers.new("Twist", "SIMPLE_DEFORM")
        twist.angle, twist.deform_axis = 1.5, "Z"
        bpy.data.objects[name].modifiers.new("Row", "ARRAY").relative_offset_displace = 0, 0, 1.02
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"))
    source = pictures(scene, folder, "source")
    problems = fieldwalk.export_level(folder / "level.blend", folder / "out", target="gltf")
    scene = start_empty_file()
    bpy.ops.import_scene.gltf(filepath=str(folder / "out/level.glb"))
    return folder / "out/level.glb", source, pictures(scene, folder, "export"), problems


@pytest.mark.parametrize("name", SET_UPS)
def test_the_export_looks_like_the_source(shipped, name):
    _, source, export, _ = shipped
    assert rms(source[name], export[name]) < 5


def test_the_export_is_valid_and_loses_nothing(shipped):
    assert not validator_errors(shipped[0])
    assert [str(it) for it in shipped[3] if it.place in SET_UPS] == []


def textures_of(file, name):
    document = read_bytes(file.read_bytes())
    (material,) = (it for it in document.items("materials") if it["name"] == name)
    uses = material | material["pbrMetallicRoughness"]
    found = {}
    for key in (it for it in uses if it.endswith("Texture")):
        texture = document.items("textures")[uses[key]["index"]]
        image = document.items("images")[texture["source"]]
        moved = uses[key].get("extensions", {}).get("KHR_texture_transform", {})
        found[key] = image["name"], moved.get("scale")
    return found


@pytest.mark.parametrize("name", TRANSLATED)
def test_what_gltf_can_say_keeps_its_own_images(shipped, name):
    assert all("waves" in image for image, _ in textures_of(shipped[0], name).values())


def test_tiling_textures_stay_tiling(shipped):
    for name, repeats in {"scaled UVs": 3, "hue": 4, "two scales": 2, "bump image": 3}.items():
        ((_, scale),) = textures_of(shipped[0], name).values()
        assert scale == pytest.approx([repeats] * 2)


def test_pixel_art_stays_sharp(shipped):
    document = read_bytes(shipped[0].read_bytes())
    (material,) = (it for it in document.items("materials") if it["name"] == "pixel art")
    texture = document.items("textures")[
        material["pbrMetallicRoughness"]["baseColorTexture"]["index"]
    ]
    assert document.items("samplers")[texture["sampler"]]["magFilter"] == NEAREST


def test_only_the_channels_that_vary_get_a_texture(shipped):
    found = {name: set(textures_of(shipped[0], name)) for name in TILED | BAKED}
    assert found["random colour"] == set()
    assert found["noise ramp"] == found["holes"] == {"baseColorTexture"}
    assert found["bump"] == {"normalTexture"}
    assert found["lava"] == {"emissiveTexture"}
    assert found["inverted gloss"] == {"metallicRoughnessTexture"}
    assert found["rust"] == {"baseColorTexture", "metallicRoughnessTexture"}
