"""The report's pictures, drawn from the very documents that are written."""

from collections.abc import Sequence

import numpy as np

from bake.codecs import Codecs
from bake.geometry.arrays import Array, length
from bake.geometry.mesh import Mesh
from bake.gltf import Document, bounds
from bake.measure.rasteriser import OrthographicView, framing, rasterise, render, shrink
from bake.options import Options
from bake.source.images import Images
from bake.source.materials import Materials
from bake.source.model import SourceModel

_PIXELS, _EYE = 360, np.array([0.55, 0.35, 0.75])


def pictures(lods: Sequence[Document], codecs: Codecs) -> dict[str, Sequence[Array]]:
    shaded, wired = [], []
    box, view = bounds(lods[0]), None
    for document in lods:
        model = SourceModel(document, Options(), box)
        if not model.parts:
            return {}
        materials, mesh = Materials(model, Images(document, codecs, [])), model.with_instances()
        view = view or framing(mesh.positions, _EYE, 2 * _PIXELS, margin=1.12)
        image = render(model, materials, mesh, view)
        shaded.append(_finish(image))
        wired.append(_finish(_wireframe(model, materials, mesh, view, image)))
    return {"Shaded": shaded, "Edges": wired}


def _wireframe(
    model: SourceModel, materials: Materials, mesh: Mesh, view: OrthographicView, image: Array
) -> Array:
    seen = rasterise(model, materials, mesh, view)
    flat = (mesh.positions @ view.axes[:2].T * view.size[0] / view.span[0])[
        mesh.triangles[seen.triangles]
    ]
    opposite = flat[:, [1, 2, 0]] - flat[:, [2, 0, 1]]
    area = np.abs(opposite[:, 0, 0] * opposite[:, 1, 1] - opposite[:, 0, 1] * opposite[:, 1, 0])
    pixels_from_edge = (seen.weights * area[:, None] / np.maximum(length(opposite), 1e-9)).min(
        axis=1
    )
    result = image.reshape(-1, 4).copy()
    pale = 0.7 + 0.3 * result[seen.pixels, :3]
    result[seen.pixels, :3] = pale * (0.25 + pixels_from_edge).clip(0, 1)[:, None]
    return result.reshape(image.shape)


def _finish(image: Array) -> Array:
    small = shrink(image, 2)
    small[..., :3] /= np.maximum(small[..., 3:], 1e-6)
    return small
