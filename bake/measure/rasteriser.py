"""A small orthographic rasteriser, for judging lods, for billboards and for the report."""

from dataclasses import dataclass

import numpy as np

from bake.geometry.arrays import Array, dot, spans, unit
from bake.geometry.edges import LAST, NEXT
from bake.geometry.mesh import Mesh
from bake.source.materials import Materials
from bake.source.model import SourceModel

_PIXELS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class OrthographicView:
    centre: Array
    axes: Array  # Rows: right, up, towards the eye.
    span: tuple[float, float]  # The width and height that the picture covers, in metres.
    size: tuple[int, int]  # In pixels.

    @staticmethod
    def axes_towards(eye: Array) -> Array:
        """+Y is up, or -Z when looking straight down."""
        eye = unit(eye)
        right = unit(np.cross((0, 1, 0) if abs(eye[1]) < 0.999 else (0, 0, -1), eye))
        return np.array([right, np.cross(eye, right), eye])


def all_round(points: Array, count: int, pixels: int) -> list[OrthographicView]:
    """Views from evenly spread directions, a little more from above, each framing `points`."""
    views = []
    for step in range(count):
        height, angle = 0.95 - 1.7 * (step + 0.5) / count, 1 + step * np.pi * (3 - np.sqrt(5))
        eye = np.array([np.cos(angle), height / np.sqrt(1 - height**2), np.sin(angle)])
        views.append(framing(points, eye, pixels, margin=1.1))
    return views


def framing(points: Array, eye: Array, pixels: int, margin: float) -> OrthographicView:
    axes = OrthographicView.axes_towards(eye)
    seen = axes @ points.T
    low, high = seen.min(axis=1), seen.max(axis=1)
    side = max(float((high - low)[:2].max()) * margin, 1e-12)
    return OrthographicView((low + high) / 2 @ axes, axes, (side, side), (pixels, pixels))


@dataclass(frozen=True)
class Fragments:
    """What is seen at each covered pixel."""

    pixels: Array  # Counted along rows, from the top left.
    triangles: Array
    weights: Array
    facing: Array  # 1 for a triangle's front, -1 for its back.


def rasterise(
    model: SourceModel, materials: Materials, mesh: Mesh, view: OrthographicView
) -> Fragments:
    width, height = view.size
    scale = np.array([[width / view.span[0]], [-height / view.span[1]], [1]])
    offsets = mesh.positions - view.centre.astype(np.float32)
    screen = (view.axes * scale).astype(np.float32) @ offsets.T
    screen[:2] += np.array([[width / 2 - 0.5], [height / 2 - 0.5]], np.float32)
    x, y = (axis.take(mesh.triangles.T) for axis in screen[:2])
    top = np.ceil(y.min(axis=0)).clip(0, height)
    rows = np.floor(y.max(axis=0)).clip(-1, height - 1) - top + 1
    columns = np.floor(x.max(axis=0)) - np.ceil(x.min(axis=0)) + 1
    area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])  # Negative in front.
    parts = model.parts_of(mesh)
    drawn = (area < -1e-12) | (area > 1e-12) & materials.two_sided[parts]
    seen = np.flatnonzero(drawn & (rows > 0) & (columns > 0))

    depth = np.full(width * height, -np.inf, np.float32)
    winner, weights = np.full(width * height, -1), np.zeros((width * height, 3), np.float32)
    work = np.cumsum(rows[seen] * columns[seen].clip(0, width), dtype=float)
    for batch in np.split(seen, np.flatnonzero(np.diff(work // _PIXELS_AT_ONCE)) + 1):
        owner, row = spans(rows[batch].astype(np.intp))
        owner = batch[owner]
        row += top[owner].astype(np.intp)
        line, column, share = _scan(x.take(owner, 1), y.take(owner, 1) - row, area[owner], width)
        owner, pixel = owner[line], row[line] * width + column
        if len(cut := np.flatnonzero(materials.cutoff[parts[owner]])):
            solid = np.ones(len(owner), bool)
            solid[cut] = materials.is_solid(mesh, owner[cut], share.take(cut, axis=0))
            owner, pixel, share = owner[solid], pixel[solid], share.compress(solid, axis=0)
        z = dot(share, screen[2].take(mesh.triangles.take(owner, axis=0)))
        np.maximum.at(depth, pixel, z)
        wins = np.flatnonzero(z == depth[pixel])
        winner[pixel[wins]], weights[pixel[wins]] = owner[wins], share.take(wins, axis=0)
    covered = np.flatnonzero(winner >= 0)
    return Fragments(covered, winner[covered], weights[covered], -np.sign(area[winner[covered]]))


def _scan(x: Array, y: Array, area: Array, width: int) -> tuple[Array, Array, Array]:
    """Where triangles cross the line y = 0: each pixel's triangle, column and corner weights."""
    start = (x[NEXT] * y[LAST] - x[LAST] * y[NEXT]) / area
    slope = (y[NEXT] - y[LAST]) / area
    with np.errstate(all="ignore"):
        zero_at = -start / slope
    left = np.ceil(np.where(slope > 0, zero_at, 0).max(axis=0) - 1e-4).clip(0, width)
    right = np.floor(np.where(slope < 0, zero_at, width).min(axis=0) + 1e-4).clip(-1, width - 1)
    line, column = spans(np.maximum(right - left + 1, 0).astype(np.intp))
    share = (start + slope * left).T.astype(np.float32).take(line, axis=0)
    share += slope.T.astype(np.float32).take(line, axis=0) * column.astype(np.float32)[:, None]
    return line, column + left.astype(np.intp)[line], share


def render(
    model: SourceModel,
    materials: Materials,
    mesh: Mesh,
    view: OrthographicView,
    *,
    ambient: float = 0.35,
) -> Array:
    """(height, width, 4) from 0 to 1, transparent where nothing is drawn."""
    seen = rasterise(model, materials, mesh, view)
    colours = materials.colours(mesh, seen.triangles, seen.weights)
    normals = model.normals(mesh, seen.triangles, seen.weights) * seen.facing[:, None]
    light = normals @ unit(np.array([-0.3, 0.6, 0.9]) @ view.axes)
    colours *= ambient + (1 - ambient) * np.maximum(light, 0)[:, None]
    image = np.zeros((view.size[0] * view.size[1], 4), np.float32)
    image[seen.pixels, :3], image[seen.pixels, 3] = colours, 1
    return image.reshape(view.size[1], view.size[0], 4)


def shrink(image: Array, times: int) -> Array:
    return image.reshape(len(image) // times, times, -1, times, 4).mean(axis=(1, 3))
