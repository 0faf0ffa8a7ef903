"""Trees, grass, flowers and rocks."""

import math

import bpy
import numpy as np

from blender_addon.core.display.modelling import sphere

from .modelling import Modeller, lumps, shades


def pine() -> bpy.types.Mesh:
    model = Modeller(1)
    trunk = [(0, 0, -0.6), (0, 0, 0.3), (0, 0, 5)]
    model.limb(trunk, [0.42, 0.26, 0.14], "#4a3323", "#6d4c33")
    tiers, sides = 7, 22
    for tier in range(tiers):
        rise = tier / (tiers - 1)
        base, reach = 1.7 + 6.6 * rise**0.95, 2.5 - 1.85 * rise
        around = np.linspace(0, math.tau, sides, endpoint=False) + tier
        boughs = np.where(np.arange(sides) % 2, 0.74, 1) * model.random.uniform(0.9, 1.1, sides)
        # From under the skirt, round its drooping edge, up to the trunk.
        profile = [(0.2, 0.35, 0.0), (1.0, -0.3, 0.75), (0.55, 0.65, 0.55), (0.02, 2.1, 0.3)]
        rings = [
            np.stack(
                [
                    np.cos(around) * reach * out * boughs,
                    np.sin(around) * reach * out * boughs,
                    base + up - out * (boughs - 0.8) * (1.3 - rise),
                ],
                axis=-1,
            )
            for out, up, _ in profile
        ]
        light = np.array([lit * boughs + 0.2 * rise for *_, lit in profile])
        model.loft(shades("#16331f", "#4c7d3a", light), np.array(rings))
    return model.mesh("Pine")


def broadleaf(name: str, seed: int, dark: str, light: str, bark: str) -> bpy.types.Mesh:
    model = Modeller(seed)
    fork = np.array([0.15, 0.05, 2.3])
    trunk = np.array([(0, 0, -0.6), (0, 0, 0.1), (0.05, 0, 0.7), fork, (0, 0.1, 5)])
    model.limb(trunk, [0.6, 0.42, 0.3, 0.25, 0.1], "#4a3626", bark)
    ball, faces = sphere(3)
    crowns = [(np.array([0, 0, 5.9]), 1.9)]
    for turn in np.linspace(0, math.tau, 6, endpoint=False):
        out, height = model.random.uniform(1.5, 2.1), model.random.uniform(3.8, 5.1)
        centre = np.array([math.cos(turn) * out, math.sin(turn) * out, height])
        elbow = (fork + centre) / 2 - (0, 0, 0.3)
        model.limb([fork - (0, 0, 0.4), elbow, centre], [0.17, 0.13, 0.06], "#4a3626", bark, 5)
        crowns.append((centre, model.random.uniform(1.15, 1.55)))
    for index, (centre, radius) in enumerate(crowns):
        swell = 0.3 * lumps(ball, 1.6, seed + index) + 0.2 * lumps(ball, 4, index)
        points = centre + ball * (radius * (1 + swell))[:, None] * (1, 1, 0.82)
        lit = 0.25 + 0.3 * ball[:, 2] + (points[:, 2] - 4) / 8 + swell
        model.add(shades(dark, light, lit), points, faces)
    return model.mesh(name)


def boulder() -> bpy.types.Mesh:
    model = Modeller(4)
    points, faces = sphere(4)
    for _ in range(22):  # Each plane chips a facet off.
        normal = model.random.normal(size=3)
        normal /= np.linalg.norm(normal)
        points -= (
            np.maximum(points @ normal - model.random.uniform(0.62, 0.85), 0)[:, None] * normal
        )
    points *= (1 + 0.06 * lumps(points, 3, 0))[:, None] * (1.5, 1.15, 1.05)
    stone = shades("#5c5a58", "#a09b92", 0.45 + 0.7 * lumps(points, 2, 5))
    moss = np.clip((points[:, 2] + lumps(points, 1.5, 9) * 0.6 - 0.62) * 5, 0, 1)[:, None]
    colours = stone + (shades("#4d6b2c", "#708c3a", points[:, 2]) - stone) * moss
    model.add(colours, points + np.array([0, 0, 0.3]), faces)
    return model.mesh("Boulder")


def grass() -> bpy.types.Mesh:
    model = Modeller(5)
    _blades(model, 26)
    return model.mesh("Grass")


def flowers(name: str, seed: int, petal: str) -> bpy.types.Mesh:
    model = Modeller(seed)
    _blades(model, 10)
    bud, faces = sphere(1)
    for _ in range(4):
        root = np.append(model.random.normal(0, 0.2, 2), -0.1)
        tip = root + np.append(model.random.normal(0, 0.08, 2), model.random.uniform(0.5, 0.75))
        model.limb([root, tip], [0.012, 0.004], "#4a7029", "#8fae48", 3)
        colours = shades(petal, "#fff6d8", bud[:, 2] * 0.2)
        model.add(colours, tip + bud * (0.05, 0.05, 0.025), faces, smooth=True)
    return model.mesh(name)


def _blades(model: Modeller, count: int) -> None:
    """One triangle each, from a dark root to a light tip."""
    for _ in range(count):
        root, turn = np.append(model.random.normal(0, 0.22, 2), -0.05), model.random.uniform(0, 7)
        across = 0.028 * np.array([math.cos(turn), math.sin(turn), 0])
        tip = root + np.append(model.random.normal(0, 0.12, 2), model.random.uniform(0.28, 0.55))
        lit = (0.15, 0.15, model.random.uniform(0.6, 1))
        corners = np.array([root - across, root + across, tip])
        model.add(shades("#48702a", "#b2c25c", lit), corners, [[0, 1, 2]])
