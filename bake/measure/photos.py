"""What is seen of a model in some views, and how that looks under a light."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bake.geometry.arrays import Array, dot, unit
from bake.geometry.mesh import Mesh
from bake.geometry.rasteriser import Fragments
from bake.geometry.views import Views
from bake.source.materials import COLOUR, EMISSION, METAL, NORMAL, ROUGHNESS, Materials

_AMBIENT, _KEY = 0.25, 0.85
# Right, up and towards the eye. Views take turns, so that no side of a fault stays in the dark.
_LIGHTS = unit(np.array([(-0.6, 0.6, 0.55), (0.65, 0.5, 0.55)]))


@dataclass(frozen=True)
class Photos:
    views: Views
    seen: Fragments
    surface: Array  # A row for each fragment.

    @classmethod
    def of(cls, materials: Materials, mesh: Mesh, views: Views) -> Self:
        seen = materials.rasterise(mesh, views)
        return cls(views, seen, materials.surface(mesh, seen))

    @cached_property
    def rows(self) -> Array:
        """For each pixel its fragment, or -1."""
        return self.seen.rows(self.views)

    def lit(self) -> Array:
        """The stack of pictures: linear colour and coverage."""
        views, surface = self.views, self.surface
        lights = np.einsum("ni,nij->nj", _LIGHTS[np.arange(len(views)) % 2], views.axes)
        view, normals = self.seen.pixels // views.size**2, surface[:, NORMAL]
        key, glint = (
            np.maximum(dot(normals, direction.astype(np.float32).take(view, axis=0)), 0)
            for direction in (lights, unit(lights + views.axes[:, 2]))
        )
        glint = np.square(np.square(np.square(np.square(glint))) * (1 - surface[:, ROUGHNESS]))
        colours = np.ones((len(surface), 4), np.float32)
        shade = _AMBIENT + _KEY * key + glint * surface[:, METAL]
        colours[:, :3] = surface[:, COLOUR] * shade[:, None] + 0.25 * glint[:, None]
        colours[:, :3] += surface[:, EMISSION]
        return views.pictures(self.seen.pixels, colours)
