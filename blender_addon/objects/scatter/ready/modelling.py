"""What makes models look weathered: shades, lumps and tones that vary at random."""

import math
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import noise
from numpy.typing import ArrayLike

from blender_addon.core.display.modelling import PAINTED, MeshBuilder
from engine_runtime.colour import hex_to_linear
from engine_runtime.records import Floats


def shades(dark: str, light: str, amounts: ArrayLike) -> Floats:
    """Linear colours between two hex ones."""
    low, high = np.array(hex_to_linear(dark)), np.array(hex_to_linear(light))
    return low + (high - low) * np.clip(np.asarray(amounts), 0, 1)[..., None]


def lumps(points: Floats, frequency: float, offset: float) -> Floats:
    return np.array(list(map(noise.noise, (points * frequency + offset).tolist())))


class Modeller(MeshBuilder):
    """Adds solids whose vertex colours vary by a seed."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.random = np.random.default_rng(seed)

    def block(
        self,
        centre: Sequence[float],
        size: Sequence[float],
        colour: str,
        turn: Sequence[float] = (0, 0, 0),
        variety: float = 0.08,
    ) -> None:
        tone = 1 + self.random.uniform(-variety, variety)
        self.box(np.minimum(np.array(hex_to_linear(colour)) * tone, 1), centre, size, turn)

    def limb(
        self, path: ArrayLike, radii: ArrayLike, dark: str, light: str, sides: int = 8
    ) -> None:
        """A trunk, branch or post along a path that mostly rises."""
        around = np.linspace(0, math.tau, sides, endpoint=False)
        circle = np.stack([np.cos(around), np.sin(around), 0 * around], axis=-1)
        rings = np.asarray(path)[:, None] + np.asarray(radii)[:, None, None] * circle
        self.loft(shades(dark, light, self.random.random(rings.shape[:2])), rings, smooth=True)

    def mesh(self, name: str) -> bpy.types.Mesh:
        """Its paint is a material of its own, whose mean colour Solid shading shows."""
        mesh = super().mesh(name)
        slot = mesh.materials.find(PAINTED)
        own = mesh.materials[slot] = mesh.materials[slot].copy()
        own.name, own.diffuse_color[:3] = name, np.mean(list(self._colours.values()), axis=0)
        return mesh
