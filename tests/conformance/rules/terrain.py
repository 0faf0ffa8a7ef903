import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline import nearest
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.ground.grid import Grid, smallest_cell
from engine_runtime.ground.ground import Ground
from engine_runtime.ground.noise import Fractal, noise_seed, value_noise
from engine_runtime.ground.palette import Palette
from engine_runtime.level.environment import Environment, Road, Terrain
from engine_runtime.records import decode, encode
from engine_runtime.surfaces.ribbons import dashes, ribbon, rounded_corners
from tests.conformance.harness import rule
from tests.support.surfaces import terrain_surface


def columns(points):
    return np.array(points, dtype=float).reshape(-1, 2).T


@rule("value-noise")
def noise(case):
    if case["op"] == "seed":
        return {"seed": noise_seed(case.get("seed"))}
    if case["op"] == "value":
        return {"values": value_noise(*columns(case["points"]), case["seed"])}
    settings = {key: value for key, value in case.items() if key not in ("op", "points")}
    return {"values": Fractal(**settings)(*columns(case["points"]))}


@rule("polyline-nearest")
def polyline_nearest(case):
    hits = []
    for x, z, limit in case["queries"]:
        hit = nearest(case["points"], x, z, limit)
        indexed = PolylineSet([columns(case["points"]).T], [limit]).hits(*columns([x, z]))
        assert list(zip(*indexed[2:], strict=True)) == ([hit[:3]] if hit else [])
        hits.append(hit and hit._asdict())
    return {"hits": hits}


@rule("terrain-height", "path-profiles", "road-drape")
def heights(case):
    ground, (x, z) = Ground(decode(Environment, case["environment"])), columns(case["points"])
    found = ground.heights(x, z)
    assert found.tolist() == [ground.height(*point) for point in case["points"]]
    return {"heights": found, "normals": ground.normals(x[:4], z[:4])}


@rule("terrain-palette")
def palette(case):
    try:
        terrain = decode(Terrain, case["terrain"])
    except InputError as error:
        return {"error": error.place.rpartition(".")[2]}
    found = Palette(terrain)(*columns(case["points"]))
    return {"palettes": [[f"#{colour.tobytes().hex()}" for colour in row] for row in found]}


@rule("terrain-grid")
def grid(case):
    terrain = decode(Terrain, case)
    try:
        found = Grid.of(terrain)
        rest = {"triangles": found.triangles}
    except InputError as error:
        if error.code != "ceiling":
            return {"error": error.code}
        found = Grid.with_cells_of(terrain.bounds, terrain.cell_size)
        rest = {"error": error.code, "minimumCellSize": smallest_cell(terrain.bounds)}
    return {"segments": [found.columns, found.rows], "vertices": found.vertices} | rest


@rule("terrain-mesh", tolerance=1e-5)
def mesh(case):
    surface = terrain_surface(decode(Environment, case["environment"]))
    buffers = {name: getattr(surface, name).ravel() for name in ("positions", "uvs", "colors")}
    return buffers | {"indices": surface.triangles.ravel()}


@rule("road-geometry", tolerance=lambda case: 1e-5 if case["op"] == "ribbon" else 1e-9)
def road_geometry(case):
    match case["op"]:
        case "descriptor":
            try:
                return encode(decode(Road, case["road"]))
            except InputError as error:
                return {"error": error.code}
        case "ribbon":
            names = {"elevation": "elevation", "maxSegmentLength": "longest"}
            options = {name: case[key] for key, name in names.items() if key in case}
            ground = Ground(decode(Environment, case.get("environment", {})))
            positions, triangles = ribbon(case["path"], case["width"], ground.heights, **options)
            return {"positions": positions.ravel(), "indices": triangles.ravel()}
        case "dashes":
            return {"dashes": dashes(columns(case["path"]).T, case["dash"], case["gap"])}
        case "corners":
            return {"points": rounded_corners(case["path"], case["radius"], case["steps"])}
