"""A level, as level.json holds it, with something of every kind, and hardly a default."""

import json

import numpy as np

from engine_runtime.collision.groups import boxes_mesh
from engine_runtime.instances.tile_file import TileInstances
from engine_runtime.level.models import Box
from engine_runtime.png import encode_png
from tests.support.levels.mesh_courses import mesh_of, ramp
from tests.support.levels.small_levels import cube, files, picture, valley
from tests.support.sound import tone, wav_bytes

LOOK = {"color": "#804020", "roughness": 0.5}
PICTURES = {"colorHeight": {"url": "color.png"}, "normalRoughness": {"url": "normal.png"}}
LAYOUT = {"size": 3, "start": 1, "backwards": True}
ITEM = {"color": "#112233", "parentId": "spawn", "locked": True, "hidden": False, "meta": {"a": 1}}
STILL = {"times": [0, 1], "rotations": [0, 0, 0, 1] * 2}


def everything(*, ground=True, layers=True):
    data = valley() | {"version": 2, "scaledDistances": True}
    data["environment"]["softShore"] = True
    data["environment"]["terrain"] |= {"material": "highland", "colors": {"waterline": "#708090"}}
    data["document"]["markers"][0]["kind"] = (
        "flag"  # With no spawn, the camera says where to start.
    )
    for part in (
        *[_ground] * ground,
        *[_layers] * layers,
        _light,
        _objects,
        _document,
        _audio,
        _gameplay,
    ):
        part(data)
    return json.loads(json.dumps(data))  # So that no two parts are one object.


def everything_s_files():
    chance = np.random.default_rng(0)
    places = chance.uniform((-20, 0, 10), (-10, 0, 20), (5, 3))
    tile = TileInstances.of(np.zeros(5, int), 1, places, np.array([np.eye(3)] * 5))
    pictures = ("color.png", "normal.png", "mask.png", "paint.png", "weights.png")
    return (
        files()
        | {name: encode_png(chance.integers(0, 256, (8, 8, 4), np.uint8)) for name in pictures}
        | {
            "sky.png": picture((16, 8)),
            "bare.glb": cube(translation=[0.5, 0, 0]),
            "meadow.inst": tile.to_bytes(),
        }
        | {"hull.tris": boxes_mesh([Box(center=(0, 1, 0), half_extents=(1, 1, 1))]).to_bytes()}
        | {"ramp.tris": mesh_of(ramp(48, 30) / 10).to_bytes(), "bell.wav": wav_bytes(tone(880))}
    )


def _xyz(x, y, z):
    return {"x": x, "y": y, "z": z}


def _ground(data):
    painted = {"falloff": 3, "material": "sand", "colors": {"high": "#405060"}}
    regions = [
        {"shape": "circle", "center": [-20, -20], "radius": 7},
        {"shape": "rect", "center": [20, -20], "halfExtents": [9, 4], "rotationY": 1},
        {"shape": "polyline", "points": [[-8, 24], [8, 24]], "width": 9},
    ]
    bed = {"points": [[-28, 12], [28, 12]], "width": 6, "shoulder": 5, "depth": 1, "maxCut": 1.5}
    bed |= {"maxFill": 0.5, "retaining": {"wallHeight": 1, "threshold": 0.1, "taper": 2}}
    bed |= {"height": {"kind": "grade", "start": -4, "end": 5}}
    terrain = data["environment"]["terrain"]
    terrain |= {"baseHeight": 0.1, "seed": "own", "frequency": 0.05, "octaves": 2, "ridged": True}
    terrain |= {"bounds": {"w": 64, "d": 64, "center": [1, 1]}, "waterLevel": 0.5}
    terrain["detail"] = {"strength": 1}
    terrain["flatten"] = [{"center": [0, 0], "radius": 9, "height": 1, "falloff": 2}]
    terrain["pathProfiles"] = [bed]
    terrain["biomeBands"] = [
        {"z": 20, "fade": 9, "material": "ash", "colors": {"low": "#000040"}},
        {"z": -20},
    ]
    terrain["materialRegions"] = [it | painted for it in regions]
    path = [[-30, -9], [30, -9]]
    paving = {"path": path, "width": 4, "widths": [4, 3], "layout": LAYOUT, "sidewalkSize": 1}
    paving |= {"surface": "stone", "kerb": "stone", "sidewalk": "stone", "rank": 1}
    paving["corners"] = [{"center": [14, -13], "first": [14, -11], "last": [12, -13]}]
    road = {"path": path, "width": 4, "elevation": 0.1, "sidewalk": {"width": 1}}
    lane = {"path": [[10, -28], [10, 0]], "width": 4, "sidewalk": False}
    plain = {"path": [[-28, -28], [-28, 0]], "color": "#303030", "markingColor": "#ffffff"}
    line = [[-30, 9, 28], [-20, 9, 28]]
    data["environment"] |= {
        "sculpt": {
            "bounds": {"minX": -32, "minZ": -32, "maxX": 32, "maxZ": 32},
            "cellSize": 8,
            "cols": 8,
            "rows": 8,
            "offsets": [0, 0, 0, 0.5],
            "surfaces": ["rock"],
        },
        "clearings": [{"x": 22, "z": 14, "radius": 3, "feather": 3}],
        "roads": [
            road | {"paving": paving},
            road | {"isStep": True, "width": 3},
            lane | {"paving": {"path": lane["path"], "width": 4}, "markings": False},
            plain | {"sidewalk": {"color": "#eeeeee"}},
        ],
        "decks": [{"points": line, "width": 3, "surface": "stone", "layout": LAYOUT}],
        "holes": [{"shape": "circle", "center": [26, -26], "radius": 3}],
        "bores": [{"points": [[-30, -1, 20], [-22, -1, 20]], "width": 3, "height": 5}],
    }
    river = {"id": "brook", "points": [[-28, 4, 12], [-9, 4, 12]], "width": 4, "widths": [4, 2]}
    data["rivers"] = [river | {"form": "stream"}]
    data["roadLooks"] = {"stone": LOOK | PICTURES}


def _layers(data):
    for region in data["environment"]["terrain"].get("materialRegions", ()):
        region["groundLayer"] = "moss"
    overlay = {"width": 64, "depth": 64, "center": [1, 1]}
    mud = {"id": "mud", "look": LOOK | PICTURES, "size": 2, "surface": "sand"}
    mud |= {"slope": {"low": 0.02, "high": 0.1, "fade": 0.05}, "height": {"low": 1}}
    mud |= {"noise": {"size": 9, "share": 0.8}, "image": {"url": "mask.png", **overlay}}
    mud["paint"] = {"url": "paint.png", **overlay}
    data["groundLayers"] = {
        "layers": [mud, {"id": "moss", "look": LOOK, "everywhere": False}],
        "weights": [{"url": "weights.png", **overlay}],
    }


def _light(data):
    spot = {"id": "spot", "type": "spot", "position": [2, 4, 0], "direction": [0.6, -0.8, 0]}
    spot |= {"color": "#ff8000", "strength": 90, "shadows": False, "radius": 0.2, "range": 9}
    area = {"id": "panel", "type": "area", "position": [0, 5, 3], "size": [1, 2], "round": True}
    lighting = data["lighting"]
    lighting["sun"] |= {"color": "#ffeedd", "strength": 2, "shadows": False, "angle": 0.1}
    lighting["sky"] = {"zenith": "#0000ff", "horizon": "#ffcc99", "strength": 0.5}
    lighting["lamps"] = [spot | {"angle": 1, "blend": 0.5}, area | {"across": [0, 0, 1]}]
    lighting["panorama"] = {"url": "sky.png", "strength": 2, "rotationY": 1}
    lighting["haze"] = {"distance": 90, "color": "#8899aa"}
    view = {"viewTransform": "AgX", "look": "AgX - Punchy", "exposure": 1, "gamma": 1.2}
    lighting |= {"shadowless": ["crate"], "colorManagement": view}


def _objects(data):
    dims = {"footprint": {"w": 3, "d": 2}, "center": {"x": 0.5, "z": 0}, "minY": 0, "maxY": 3}
    data["models"]["tree"]["variants"]["hysteresis"] = 3
    data["models"]["tree"]["dims"] = dims
    data["models"] |= {
        "rock": {"url": "bare.glb", "scale": 0.5, "y": 0.1, "dims": dims, "targetHeight": 1},
        "door": {
            "url": "bare.glb",
            "anchor": "origin",
            "dims": dims,
            "lod": {"fullRateDistance": 1},
        },
    }
    data["models"]["door"]["lod"] |= {"halfRateDistance": 2, "crowdDistance": 3}
    data["models"]["door"]["lod"] |= {"crowdHysteresis": 1, "crowdCapacity": 4}
    data["collision"]["crate"][0]["rotationY"] = 0.5
    data["placements"][0]["basis"] = (2 * np.eye(3)).ravel().tolist()
    data["placements"] += [
        {"id": "rock", "model": "rock", "position": [-5, 1, 5]},
        {"id": "door", "model": "door", "position": [0, 1, 4]},
        {"id": "lid", "model": "door", "position": [0, 3, 4]},
        {"id": "lift", "model": "door", "position": [9, 1, 5]},
    ]
    data["meshCollision"] = {
        "meshes": {
            "door": {"url": "hull.tris", "convex": True},
            "rock": {"url": "ramp.tris"},
            "tree": {"url": "hull.tris", "passableBelow": 1.1},
        },
        "placements": [{"id": "unseen", "model": "rock", "position": [-5, 1, -3]}],
        "slopeLimit": 50,
    }
    species = {"model": "tree", "drawDistance": 40, "maxScale": 1.5}
    tile = {"url": "meadow.inst", "box": [-32, 0, 0, 32], "count": 5}
    meadow = {"id": "meadow", "species": [species], "isScatter": True, "meta": {"season": "May"}}
    data["instanceSets"] = [meadow | {"tiles": [tile]}]


def _document(data):
    document = data["document"]
    document["markers"][1] |= ITEM | {"label": "Chest", "catalogId": "crate"}
    document["volumes"][0] |= ITEM | {"label": "Gate", "halfExtents": _xyz(2, 9, 2)}
    well = {"id": "well", "kind": "zone", "shape": "cylinder", "center": _xyz(-4, 1, 0)}
    document["volumes"].append(well | {"radius": 1, "height": 9})
    trail = {"id": "trail", "kind": "path", "points": [_xyz(0, 0, 0), _xyz(9, 0, 9)], "width": 2}
    document["paths"].append(trail | ITEM | {"label": "Trail"})
    document["annotations"] = [ITEM | {"id": "note", "text": "Later", "position": _xyz(1, 2, 3)}]


def _audio(data):
    bell = {"id": "bell", "bus": "effects", "url": "bell.wav", "gain": 0.5, "priority": 2}
    bell |= {"falloff": {"curve": "inverse", "minDistance": 2, "maxDistance": 30}, "maxVoices": 2}
    bell["duck"] = {"buses": ["ambience"], "amount": 0.3, "seconds": 1}
    audio = data["audio"]
    audio["sounds"]["wind"]["positional"] = False
    audio["sounds"]["bell"] = bell
    audio["buses"] = {name: {"id": name, "gain": 0.5} for name in ("ambience", "effects", "music")}
    room = {"kind": "box", "min": [-4, 0, -4], "max": [4, 5, 4]}
    hall = {"id": "hall", "sound": "bell", "shape": room}
    hall |= {"crossfade": 1, "gain": 0.5, "indoorMix": {"priority": 2, "outside": 0.5}}
    audio["zones"].append(hall | {"reverbSend": {"preset": "hall", "amount": 0.3}})
    mill = {"id": "mill", "sound": "bell", "position": [1, 2, 9], "gain": 0.5, "lowpassHz": 900}
    cue = {"volume": "well", "sound": "bell", "on": "leave", "at": "volume", "once": True}
    audio |= {"muted": ["music"], "speakers": [mill], "triggers": [cue]}
    audio["footsteps"] = {"*": ["bell"], "material:Wood": ["bell"]}
    audio["floors"] = [{"model": "door", "surface": "material:Wood", "url": "hull.tris"}]
    audio["occlusion"] = {"maxTestsPerTick": 4, "intervalMs": 90, "attenuation": 0.3}
    audio["occlusion"] |= {"lowpassHz": 700, "maxDistance": 20}
    audio["voices"] = {"maxTotal": 9, "overflow": "reject"}


def _gameplay(data):
    feel = {"groundAcceleration": 20, "airAcceleration": 9, "groundFriction": 12}
    movement = {"stepHeight": 0.3, "backpedalMult": 0.5, "turnSpeed": 4, "maxClimbGrade": 1}
    movement |= {"slopeSlide": {"maxClimbSlope": 0.8}, "swim": {"speedMultiplier": 0.4}}
    movement["feel"] = feel | {"runMultiplier": 2, "crouchMultiplier": 0.5}
    physics = {"gravity": -20, "jumpVelocity": 6}
    data["player"] = {"walkSpeed": 3, "physics": physics, "movement": movement}
    data["camera"] = {"position": [3, 9, -3], "rotationY": 1}
    slide = STILL | {"translations": [0, 1, 4, 3, 1, 4]}
    door = {"id": "door", "keys": slide, "members": ["door"], "start": "interact", "once": True}
    lid = STILL | {"translations": [0, 3, 4, 0, 4, 4], "scales": [1, 1, 1, 2, 2, 2]}
    rise = STILL | {"translations": [9, 1, 5, 9, 4, 5]}
    lift = {"id": "lift", "keys": rise, "members": ["lift"], "start": "volume", "volume": "gate"}
    sway = {"id": "sway", "keys": STILL | {"translations": [2, 4, 0, 3, 4, 0]}, "bounce": True}
    data["movers"] = [
        door | {"sound": "bell", "label": "Push"},
        {"id": "lid", "keys": lid, "members": ["lid"], "parent": "door", "leader": "door"},
        lift | {"wait": 2},
        sway | {"members": ["spot"]},
    ]
    lap = {"id": "lap", "points": [[0, 0, -9], [5, 0, -9], [5, 0, -5]], "closed": True, "width": 3}
    data["routes"] = [lap]
    data["traffic"] = {"cars": [{"id": "van", "position": [0, 1, -9], "route": "lap"}]}
    data["characters"] = {
        "cast": [{"id": "ada", "model": "rock", "position": [3, 1, -3]}],
        "places": [{"id": "bench", "position": [4, 1, -3]}],
    }
    data["gameLoop"] = {
        "pickups": [{"id": "coin", "position": [-2, 1, -2]}],
        "targets": [{"id": "dummy", "position": [-3, 1, -2]}],
        "banks": [{"volume": "gate"}],
        "hazards": [{"volume": "well"}],
    }
