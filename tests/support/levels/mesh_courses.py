"""Small levels of triangles to walk, in engine space. A heading of 0 faces +Z."""

import math
from itertools import pairwise

import numpy as np

from engine_runtime.collision.groups import boxes_mesh
from engine_runtime.collision.mesh_file import TriangleMesh
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.collision import CollisionMesh, MeshCollision
from engine_runtime.level.models import Box, Model
from engine_runtime.level.placements import Placements
from engine_runtime.play.game import Game


def box(low, high, turn=0.0):
    low, high = np.array(low, float), np.array(high, float)
    solid = Box(
        center=tuple((low + high) / 2), half_extents=tuple((high - low) / 2), rotation_y=turn
    )
    return boxes_mesh([solid]).corners()


def quad(a, b, c, d):
    return np.array([(a, b, c), (a, c, d)], float)


def floor(half=30.0, y=0.0):
    return quad((-half, y, -half), (-half, y, half), (half, y, half), (half, y, -half))


def profile(points, half_width=2.0):
    """A sheet through (z, y) points, as wide either side of x = 0."""
    w = half_width
    pairs = pairwise(points)
    return np.concatenate(
        [quad((-w, a, p), (-w, b, q), (w, b, q), (w, a, p)) for (p, a), (q, b) in pairs]
    )


def ramp(degrees, rise=3.0, start=2.0):
    top = start + rise / math.tan(math.radians(degrees))
    return profile([(start, 0), (top, rise), (top + 20, rise)])


def stairs(rise, run, count, start=2.0, bevel=0.0):
    points = []
    for step in range(count):
        z, y = start + step * run, step * rise
        points += [(z, y), (z, y + rise - bevel), *[(z + bevel, y + rise)] * bool(bevel)]
    return profile([*points, (start + count * run + 20, count * rise)])


def spiral(rise=0.18, degrees=20, count=36, radius=1.6):
    """Loose treads round a pole at the origin, rising as the angle from +Z towards +X grows."""

    def at(step, far, y):
        angle = math.radians(step * degrees)
        return far * math.sin(angle), y, far * math.cos(angle)

    treads = [
        quad(at(n, 0.1, y), at(n, radius, y), at(n + 1.1, radius, y), at(n + 1.1, 0.1, y))
        for n in range(count)
        for y in [(n + 1) * rise]
    ]
    return np.concatenate([*treads, box((-0.12, 0, -0.12), (0.12, count * rise + 2, 0.12))])


def subdivided(corners, times):
    for _ in range(times):
        middles = (corners + np.roll(corners, -1, axis=1)) / 2
        points = np.concatenate([corners, middles], axis=1)
        corners = points[:, [(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)]].reshape(-1, 3, 3)
    return corners


def mesh_of(corners):
    rows = np.arange(3 * len(corners), dtype=np.uint32).reshape(-1, 3)
    return TriangleMesh(corners.reshape(-1, 3).astype(np.float32), rows)


def course(*parts, positions=((0, 0, 0),), bases=None, slope_limit=45.0, **level):
    """One model of all the parts, placed at each position."""
    assets, content = LazyAssets(), mesh_of(np.concatenate(parts)).to_bytes()
    assets.add("course.tris", lambda: content)
    count = len(positions)
    placements = Placements(
        tuple(f"course-{n}" for n in range(count)),
        ("course",) * count,
        np.array(positions, float),
        np.array([np.eye(3)] * count if bases is None else bases, float),
    )
    collision = MeshCollision(
        meshes={"course": CollisionMesh(url="course.tris")}, slope_limit=slope_limit
    )
    models = {"course": Model(url="course.glb")}
    return LoadedLevel(
        Level(models=models, placements=placements, mesh_collision=collision, **level), assets
    )


def start_at(loaded, position=(0, 0, 0), heading=0.0):
    game = Game.start(loaded)
    game.state.teleport(position, heading)
    return game


def hold(game, ticks, *held):
    """The feet after each tick, and whether they were grounded: rows of x, y, z and 0 or 1."""
    rows = []
    for tick in range(ticks):
        # A jump takes a fresh press.
        game.tick([action for action in held if action != "jump" or tick % 2 == 0])
        rows.append((*game.state.player.position, game.state.player.grounded))
    return np.array(rows)
