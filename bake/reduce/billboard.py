"""A last lod of three crossed planes, with a picture of the model on each side."""

import numpy as np

from bake.geometry.arrays import Array, extent, unit
from bake.geometry.mesh import Mesh
from bake.gltf import Document
from bake.measure.rasteriser import OrthographicView, render, shrink
from engine_runtime.png import encode_png

from .context import BakeContext

_CELL, _MARGIN, _SUPERSAMPLING = 256, 4, 2  # Pixels.
_EYES = ((0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0))  # None from below.
_CORNERS = np.array([(-1, 1), (-1, -1), (1, -1), (1, 1)]) / 2


def billboard(context: BakeContext, whole: Mesh) -> tuple[Document, Mesh]:
    """A document of its own, and its planes for measuring. `whole` has every instance in it."""
    low, high = extent(whole.positions)
    size = np.maximum(high - low, 0.01 * context.model.size)
    # The planes cross in the thick of the model, which for a tree is its crown.
    middles = whole.positions[whole.triangles].mean(axis=1)
    crossing = np.average(middles, axis=0, weights=whole.areas() + 1e-30)
    inner = _CELL - 2 * _MARGIN
    atlas = np.zeros((2 * _CELL, 3 * _CELL, 4), np.uint8)
    positions, normals, uvs = [], [], []
    for number, direction in enumerate(_EYES):
        eye = np.array(direction, float)
        centre = np.where(eye == 0, (low + high) / 2, crossing)
        axes = OrthographicView.axes_towards(eye)
        span = np.abs(axes[:2]) @ size
        view = OrthographicView(centre, axes, (span[0], span[1]), (inner * _SUPERSAMPLING,) * 2)
        top, left = (_CELL * cell for cell in divmod(number, 3))
        # Soft light gives the picture the relief, and the shade, that flat planes would lack.
        picture = render(context.model, context.materials, whole, view, ambient=0.5)
        atlas[top : top + _CELL, left : left + _CELL] = _cell(picture)
        offsets = _CORNERS * span @ axes[:2]
        # The two sides stand a hair apart, for renderers that draw back faces too.
        positions.append(centre + offsets + 1e-3 * size * eye)
        # Bent up and outward, so that the planes are lit like one round thing.
        normals.append(unit(eye + (0, 0.8, 0) + 0.6 * offsets / size))
        corners = (left + _CELL / 2, top + _CELL / 2) + _CORNERS * (inner, -inner)
        uvs.append(corners / atlas.shape[1::-1])

    points = np.concatenate(positions)
    triangles = (4 * np.arange(len(_EYES))[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
    attributes = {
        "POSITION": points + context.model.centre,
        "NORMAL": np.concatenate(normals),
        "TEXCOORD_0": np.concatenate(uvs),
    }
    first = np.zeros(len(points), np.int32)
    mesh = Mesh(triangles, points.astype(np.float32), np.zeros((len(points), 0)), first, first)
    return _document(context.model.document, attributes, triangles, encode_png(atlas)), mesh


def _cell(picture: Array) -> Array:
    """Scaled down, with a margin, and with colour spread outward so that filtering adds no rim."""
    colours = np.pad(shrink(picture, _SUPERSAMPLING), ((_MARGIN,) * 2, (_MARGIN,) * 2, (0, 0)))
    result, empty = colours.copy(), np.ones(colours.shape[:2], bool)
    for block in (2**power for power in range(_CELL.bit_length())):
        blurred = shrink(colours, block).repeat(block, axis=0).repeat(block, axis=1)
        fill = empty & (blurred[..., 3] > 0)
        result[fill, :3], empty = blurred[fill, :3] / blurred[fill, 3:], empty & ~fill
    return np.round(255 * result.clip(0, 1)).astype(np.uint8)


def _document(
    source: Document, attributes: dict[str, Array], triangles: Array, png: bytes
) -> Document:
    result = Document({"asset": source.json["asset"]})
    image = result.add(
        "images", {"name": "Billboard", "mimeType": "image/png", "bufferView": result.add_view(png)}
    )
    texture = {"index": result.add("textures", {"source": image})}
    base = {"baseColorTexture": texture, "metallicFactor": 0}
    material = {
        "name": "Billboard",
        "alphaMode": "MASK",
        "alphaCutoff": 0.4,
        "pbrMetallicRoughness": base,
    }
    primitive = {
        "attributes": {
            name: result.add_attribute(name, a.astype(np.float32)) for name, a in attributes.items()
        },
        "indices": result.add_indices(triangles),
        "material": result.add("materials", material),
    }
    mesh = result.add("meshes", {"name": "Billboard", "primitives": [primitive]})
    result.add("scenes", {"nodes": [result.add("nodes", {"name": "Billboard", "mesh": mesh})]})
    result.json["scene"] = 0
    return result
