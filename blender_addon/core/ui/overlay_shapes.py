"""Points, lines and coloured triangles for overlays, in Blender's world space."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from numpy.typing import ArrayLike

from engine_runtime.records import Floats


def draw_polylines(
    polylines: Iterable[ArrayLike],
    colour: Sequence[float],
    *,
    width: float = 2.0,
    hidden: float = 0.25,
) -> None:
    """Faint where something hides them, so that a buried line can still be followed."""
    if len(ends := segments(polylines)):
        draw_lines(line_batch(ends), colour, width=width, hidden=hidden)


def segments(polylines: Iterable[ArrayLike]) -> Floats:
    """Pairs of ends."""
    lines = (np.asarray(line, dtype=np.float64) for line in polylines)
    ends = (np.repeat(line, 2, axis=0)[1:-1] for line in lines if len(line) > 1)
    return np.concatenate([np.empty((0, 3)), *ends])


def draw_points(locations: ArrayLike, colour: Sequence[float], size: float) -> None:
    """In front of everything."""
    if not len(places := np.reshape(locations, (-1, 3)).astype(np.float32)):
        return
    shader = gpu.shader.from_builtin("POINT_UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    gpu.state.point_size_set(size * bpy.context.preferences.system.pixel_size)
    with _blended("NONE"):
        batch_for_shader(shader, "POINTS", {"pos": places}).draw(shader)


@contextmanager
def nearer(times: float) -> Iterator[None]:
    """What is drawn looks the same, but lies in front of what it would flicker against."""
    projection = gpu.matrix.get_projection_matrix()
    if projection[3][3]:  # An orthographic view has no distance, so its width stands in.
        projection[2][3] += projection[2][2] * (times - 1) * 2 / projection[0][0]
    else:
        projection[2][3] *= times
    with gpu.matrix.push_pop_projection():
        gpu.matrix.load_projection_matrix(projection)
        yield


def line_batch(ends: ArrayLike) -> gpu.types.GPUBatch:
    """From pairs of ends. Keep the batch while its data stands."""
    content = {"pos": np.ascontiguousarray(ends, dtype=np.float32)}
    return batch_for_shader(gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR"), "LINES", content)


def draw_lines(
    batch: gpu.types.GPUBatch, colour: Sequence[float], *, width: float = 2.0, hidden: float = 0.25
) -> None:
    """`hidden` is the opacity behind things."""
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width * bpy.context.preferences.system.pixel_size)
    for depth_test, opacity in (("GREATER", hidden), ("LESS_EQUAL", 1.0)):
        with _blended(depth_test):
            shader.uniform_float("color", (*colour[:3], colour[3] * opacity))
            batch.draw(shader)


def coloured_batch(
    locations: ArrayLike, colours: ArrayLike, triangles: ArrayLike
) -> gpu.types.GPUBatch:
    """Triangles with an RGBA colour at each vertex. Keep the batch while its data stands."""
    content = {
        "pos": np.ascontiguousarray(locations, dtype=np.float32),
        "color": np.ascontiguousarray(colours, dtype=np.float32),
    }
    indices = np.ascontiguousarray(triangles, dtype=np.int32)
    return batch_for_shader(
        gpu.shader.from_builtin("SMOOTH_COLOR"), "TRIS", content, indices=indices
    )


def draw_coloured(batch: gpu.types.GPUBatch) -> None:
    with _blended("LESS_EQUAL"):
        batch.draw(gpu.shader.from_builtin("SMOOTH_COLOR"))


def draw_depth(batch: gpu.types.GPUBatch) -> None:
    """Write only the depth of coloured triangles, so that they hide what is drawn next."""
    gpu.state.color_mask_set(False, False, False, False)
    gpu.state.depth_mask_set(True)
    try:
        draw_coloured(batch)
    finally:
        gpu.state.depth_mask_set(False)
        gpu.state.color_mask_set(True, True, True, True)


@contextmanager
def _blended(depth_test: str) -> Iterator[None]:
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set(depth_test)
    try:
        yield
    finally:
        gpu.state.blend_set("NONE")
        gpu.state.depth_test_set("NONE")
