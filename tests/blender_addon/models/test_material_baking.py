"""When materials are baked, what play shows meanwhile, and what happens to those that cannot be."""

import io
import itertools

import bpy
import numpy as np
import pytest
from PIL import Image

from bake.gltf import read_bytes
from blender_addon.core.conversion import read_scene
from blender_addon.models.files.baking import Baking
from blender_addon.models.files.scene_assets import SceneAssets
from blender_addon.models.meshes.meshes import ModelMeshes
from tests.support.file_state import changes, file_state
from tests.support.outside import validator_errors
from tests.support.scenes.materials import BAKED, BLUE, RED, sample
from tests.support.scenes.props import block_counts, document, linked_copy

_scales = itertools.count(3)


@pytest.fixture
def rock(level_scene, tmp_path):
    """With a noise that no other test has baked."""
    level_scene.fieldwalk_baking.density, scale = 32, next(_scales)
    return sample("Rock", lambda n: n.plain(n.ramp(n.noise(scale))), tmp_path, (9, 0, 0))


def bakes():
    shapes = SceneAssets(read_scene(bpy.context.scene).assets).shapes.values()
    return {bake.key for shape in shapes for bake in shape.textures}


def look(model="rock", lod=0):
    """The base colour's factor, and its image or None."""
    file = document(read_scene(bpy.context.scene), model, lod)
    surface = file.items("materials")[0]["pbrMetallicRoughness"]
    image = None
    if texture := surface.get("baseColorTexture"):
        image = Image.open(
            io.BytesIO(file.image(file.items("textures")[texture["index"]]["source"]))
        )
    return surface.get("baseColorFactor", [1] * 4)[:3], image


def causes():
    return " ".join(it.cause for it in read_scene(bpy.context.scene).problems)


def test_a_bake_is_known_by_its_content_and_changes_nothing(rock):
    first, before = bakes(), file_state()
    assert look()[1] and not causes() and not changes(before, file_state())
    rock.location.x, rock.rotation_euler.z, rock.name = 20, 1, "Boulder"
    linked_copy(rock, "Twin", (30, 0, 0))
    assert bakes() == first and Baking(read_scene(bpy.context.scene)).is_done
    rock.active_material.node_tree.nodes["Noise Texture"].inputs["Detail"].default_value = 9
    assert bakes().isdisjoint(first)


def test_the_size_follows_the_density_of_the_model_up_to_the_cap(level_scene, rock):
    level_scene.fieldwalk_baking.density = 64
    small = look()[1].width
    rock.data.fieldwalk_model.density = 128
    assert look()[1].width == 2 * small
    rock.data.fieldwalk_model.density, level_scene.fieldwalk_baking.largest = 999, "256"
    assert look()[1].width == 256 and "blurred" in causes()


def test_play_shows_the_authored_material_until_the_bake_is_ready(level_scene, rock):
    before, loaded = block_counts(), read_scene(level_scene)
    meshes, url = ModelMeshes(loaded), loaded.level.models["rock"].url
    assert meshes.mesh(url).materials[:] == [rock.active_material] and meshes.is_baking
    assert meshes.wait() == [url]
    kinds = {node.type for node in meshes.mesh(url).materials[0].node_tree.nodes}
    assert "TEX_IMAGE" in kinds and "TEX_NOISE" not in kinds
    meshes.close()
    assert block_counts() == before


def test_a_cancelled_bake_reports_progress_and_is_made_next_time(level_scene, rock):
    steps = Baking(read_scene(level_scene)).steps()
    assert next(steps).label == "Baking Rock"
    steps.close()
    assert not Baking(read_scene(level_scene)).is_done and look()[1]


def test_a_failed_bake_is_named_and_the_rest_plays(level_scene, rock, tmp_path):
    broken = sample("Broken", BAKED["noise ramp"], tmp_path, (20, 0, 0), "cube")
    while broken.data.uv_layers.new():
        pass
    meshes = ModelMeshes(loaded := read_scene(level_scene))
    assert meshes.wait() == [loaded.level.models["rock"].url]
    (problem,) = meshes.problems
    assert problem.place == "Broken" and "cannot be baked" in problem.cause
    assert meshes.mesh(loaded.level.models["broken"].url).materials[:] == [broken.active_material]
    meshes.close()


@pytest.mark.parametrize("switch", ["level", "material"])
def test_with_baking_off_a_material_gets_its_nearest_colour(level_scene, rock, switch):
    owner = (
        level_scene.fieldwalk_baking
        if switch == "level"
        else rock.active_material.fieldwalk_material
    )
    owner.bake = False
    (red, green, blue), image = look()
    assert not (image or bakes()) and red > green > blue and "Baking is off" in causes()


def test_what_depends_on_the_view_is_named_and_is_not_white(level_scene, tmp_path):
    sample("Rock", lambda n: n.plain(n.ramp(n.LayerWeight(out="Facing"), RED, BLUE)), tmp_path)
    colour, image = look()
    assert max(colour if image is None else np.array(image)[..., 1].ravel() / 255) < 0.75
    assert "No texture can hold" in causes()


@pytest.mark.parametrize(("copies", "looks"), [(2, 3), (20, 1)])
def test_a_few_placements_get_their_own_look_and_many_share_one(
    level_scene, tmp_path, copies, looks
):
    first = sample("Rock", BAKED["height in the world"], tmp_path)
    for number in range(copies):
        linked_copy(first, "Copy", (0, 0, number + 1))
    assert len(bakes()) == looks and ("get one look" in causes()) == (looks == 1)


def test_lods_and_characters_wear_the_bake(level_scene, rock, tmp_path):
    level = rock.data.fieldwalk_model.levels.add()
    level.ratio, level.distance = 0.3, 30
    assert look(lod=1)[1]
    bpy.ops.fieldwalk.add_figure()
    rock.parent, rock.location = bpy.context.object, (0, 0, 2)
    loaded = read_scene(level_scene)
    (model,) = loaded.level.models.values()
    (tmp_path / "a.glb").write_bytes(content := loaded.assets.read(model.url))
    (material,) = (it for it in read_bytes(content).items("materials") if it["name"] == "Rock")
    assert "baseColorTexture" in material["pbrMetallicRoughness"]
    assert not validator_errors(tmp_path / "a.glb")
