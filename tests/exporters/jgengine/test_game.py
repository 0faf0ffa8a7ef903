"""What level.ts hands the engine to make a game of: collision, a player, light and water."""

import math

import numpy as np
import pytest

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import catalog_objects
from engine_runtime.level.environment import Environment
from engine_runtime.level.scene_document import read_document
from engine_runtime.records import decode
from engine_runtime.storage import load_level
from engine_runtime.world import World
from exporters.export import export_level
from exporters.jgengine import JGENGINE
from tests.support.levels.everything import everything, everything_s_files
from tests.support.levels.mesh_courses import box, mesh_of
from tests.support.levels.small_levels import loaded
from tests.support.outside import run_node

REACH = (22, 8, 22)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    data = everything()
    data["models"]["wall"] = {"url": "bare.glb"}
    data["meshCollision"]["meshes"]["wall"] = {"url": "wall.tris"}
    data["placements"].append({"id": "wall", "model": "wall", "position": [-30, 0, 30]})
    data["placements"] += [
        {"id": f"{model}{n}", "model": model, "position": [4 * n, 2, z]}
        | {"basis": upright_bases(0.5 * n)[0].ravel().tolist()}
        for model, z in (("crate", -16), ("rock", -22))
        for n in range(6)
    ]
    files = everything_s_files() | {"wall.tris": mesh_of(box((0, 0, 0), (60, 20, 1))).to_bytes()}
    return export_level(loaded(data, files), tmp_path_factory.mktemp("game"), JGENGINE).folder


@pytest.fixture(scope="module")
def module(folder):
    return run_node("run_level_module.mjs", folder, "/level")


@pytest.fixture(scope="module")
def world(folder):
    level = load_level(folder)
    return World(level.level, level.assets)


def engine_s_boxes(module):
    """Each with its object's origin. A hitbox turns with its object, and the engine bounds it."""
    game = module["game"]
    ground = Ground(decode(Environment, game["world"]))
    for placed in catalog_objects(read_document(game["editorLayers"]), ground):
        turn = upright_bases(placed.rotation_y)[0]
        for hitbox in module["catalog"][placed.catalog_id]["colliders"]["hitboxes"]:
            middle = placed.position + turn @ hitbox["shape"]["offset"]
            half = np.abs(turn) @ hitbox["shape"]["halfExtents"]
            if hitbox["blocks"]:
                yield placed.position, middle - half, middle + half


def inside(points, low, high):
    return ((points[:, None] > low) & (points[:, None] < high)).all(axis=2).any(axis=1)


def test_the_hitboxes_fill_what_play_s_boxes_fill(module, world):
    assert module["complaints"] == ""
    scattered = set(world.scattered.drawn().placements().ids)
    ours = np.array([it[2:] for it in world.solids if it.id not in scattered]).reshape(-1, 2, 3)
    theirs = np.array([it[1:] for it in engine_s_boxes(module)])
    chance = np.random.default_rng(0)
    near = np.repeat(np.vstack([ours, theirs]), 20, axis=0)
    points = chance.uniform(near[:, 0] - 0.05, near[:, 1] + 0.05)
    wanted = inside(points, ours[:, 0], ours[:, 1])
    assert 0.2 < wanted.mean() < 0.99
    assert (inside(points, theirs[:, 0], theirs[:, 1]) != wanted).mean() < 0.001


def test_what_is_beyond_the_engine_s_reach_is_split_onto_unseen_markers(module):
    for origin, low, high in engine_s_boxes(module):
        assert (np.abs([low - origin, high - origin]) <= REACH).all()
    game = module["game"]
    pieces = [it for it in game["editorLayers"]["markers"] if it["id"].startswith("wall/")]
    assert len(pieces) == 9
    assert all(game["objectStyles"][it["catalogId"]] == {"hidden": True} for it in pieces)
    assert game["sceneScatterSolids"] == {"tree": {"radius": 1, "height": 2}}


def test_the_config_is_both_flat_and_grouped(module):
    game = module["game"]
    game["rendering"].pop("surfaceDetail")
    for group in ("scene", "rendering", "controls"):
        assert game[group] == {key: game[key] for key in game[group]} != {}


def test_the_player_starts_and_walks_as_in_play(module, world):
    game, [(_, player)] = module["game"], module["spawned"]
    assert player["position"] == pytest.approx(world.start.position)
    assert (player["id"], player["rotationY"], player["movement"]) == ("ada", 1, {"walkSpeed": 3})
    assert game["physics"] == {"gravity": -20, "jumpVelocity": 6}
    assert game["movement"]["stepHeight"] == 0.3
    assert (game["camera"]["perspective"], game["input"]["moveForward"]) == ("first", ["KeyW"])
    assert {"loop", "input", "name"}.isdisjoint(module["dry"])


def test_the_light_is_the_level_s(module):
    game = module["game"]
    [sun], spot = game["lighting"]["directional"], game["lighting"]["spot"][0]
    assert (sun["position"], sun["intensity"]) == (pytest.approx([-48, 60, 64]), 2)
    assert game["world"]["sky"]["sun"]["elevation"] == pytest.approx(
        math.degrees(math.asin(0.6)), abs=0.01
    )
    assert game["world"]["sky"]["fog"] == {"color": "#8899aa", "near": 22.5, "far": 108}
    assert np.subtract(spot["target"], spot["position"]) == pytest.approx([0.6, -0.8, 0])
    assert (game["postProcessing"]["toneMapping"], game["postProcessing"]["exposure"]) == ("agx", 2)


def test_every_url_is_served_from_the_folder(module, folder):
    game = module["game"]
    urls = [game["environmentSource"]["url"], game["objectModels"]["@rivers"]["url"]]
    urls += game["world"]["roads"][0]["materials"]["road"]["maps"].values()
    urls += game["world"]["sculpt"]["layers"][-2]["materialMaps"].values()
    assert len(urls) == 6
    assert all((folder / it.removeprefix("/level/")).is_file() for it in urls)


def test_water_can_be_left_to_the_game(module):
    def waters(game):
        markers = game["editorLayers"]["markers"]
        return "water" in game["world"], any(it.get("catalogId") == "@rivers" for it in markers)

    assert (waters(module["game"]), waters(module["dry"])) == ((True, True), (False, False))


def test_the_engine_s_own_dressing_is_off_in_any_version(tmp_path):
    module = run_node("run_level_module.mjs", export_level(loaded(), tmp_path, JGENGINE).folder, "")
    game = module["game"]
    assert (game["world"]["terrain"]["detail"], "detail" in module["older"]) == (False, False)
    assert (game["look"], game["world"]["roads"][0]["surface"]) == ("flat", False)
