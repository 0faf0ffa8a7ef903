"""The report's pictures, drawn from the very documents that are written."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bake.codecs import Codecs
from bake.geometry.arrays import Array, length
from bake.geometry.edges import LAST, NEXT
from bake.geometry.mesh import Mesh
from bake.geometry.views import Views, shrink
from bake.gltf import Document, bounds
from bake.measure.photos import Photos
from bake.source.images import as_bytes, to_shown
from bake.source.materials import Materials

_PIXELS = 360
_EYES = np.array([(0.55, 0.35, 0.75), (-0.8, 0.1, -0.5), (0.1, 0.95, 0.25)])
_MARGIN = 1.125
LARGEST = 480  # Pixels across the model, in a picture at a lod's size on screen.


class Thumbnails:
    """Pictures are (height, width, 4) bytes."""

    def __init__(self, lods: Sequence[Document], codecs: Codecs) -> None:
        box = bounds(lods[0])
        self._materials = [Materials.of(document, box, codecs) for document in lods]
        self._meshes = [it.model.with_instances(it.model.source) for it in self._materials]
        self._views = Views.framing(self._meshes[0].positions, _EYES, 2 * _PIXELS, _MARGIN)

    def close_up(self, lod: int) -> tuple[Array, Array]:
        """Shaded, and with its edges."""
        photos = Photos.of(self._materials[lod], self._meshes[lod], self._views[:1])
        lit = photos.lit()
        return _finished(lit, 2)[0], _finished(_wireframe(self._meshes[lod], photos, lit), 2)[0]

    def at_size(self, lod: int, size: float) -> Array:
        """From a few sides, with the model that many pixels across."""
        side = max(2, round(min(size, LARGEST) * _MARGIN))
        times = int(np.clip(400 // side, 2, 16))
        views = replace(self._views, size=side * times)
        lit = Photos.of(self._materials[lod], self._meshes[lod], views).lit()
        return np.hstack(list(_finished(lit, times)))


def _wireframe(mesh: Mesh, photos: Photos, lit: Array) -> Array:
    seen, views = photos.seen, photos.views
    flat = (mesh.positions @ views.axes[0, :2].T / views.pixel)[mesh.triangles[seen.triangles]]
    opposite = flat[:, NEXT] - flat[:, LAST]
    area = np.abs(opposite[:, 0, 0] * opposite[:, 1, 1] - opposite[:, 0, 1] * opposite[:, 1, 0])
    from_edge = (seen.weights * area[:, None] / np.maximum(length(opposite), 1e-9)).min(axis=1)
    result = lit.reshape(-1, 4).copy()
    pale = 0.5 + 0.5 * result[seen.pixels, :3].clip(0, 1)
    result[seen.pixels, :3] = pale * (0.25 + from_edge).clip(0, 1)[:, None] ** 2
    return result.reshape(lit.shape)


def _finished(pictures: Array, times: int) -> Array:
    small = shrink(pictures, times)
    small[..., :3] = to_shown(small[..., :3] / np.maximum(small[..., 3:], 1e-6))
    return as_bytes(small)
