"""Paints a layer with Blender's own brush, on an unseen canvas that has the ground's shape."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from blender_addon.core.display.images import packed_image
from blender_addon.core.display.ownership import remove_objects
from blender_addon.core.display.surfaces import write_geometry
from blender_addon.core.scene import GENERATED, select_only
from blender_addon.core.space import Space
from blender_addon.core.watching import Edit, Timer
from blender_addon.ground.current import current_ground, layers_changed
from blender_addon.ground.properties.layers import LayerProperties, active_layer, layers_of
from blender_addon.ground.shading.pixels import values_of
from blender_addon.ground.shading.reading import paint_bounds
from engine_runtime import cures
from engine_runtime.errors import InputError
from engine_runtime.geometry.sampling import sampled
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import Grid, cell_triangles
from engine_runtime.layers.pictures import as_bytes
from engine_runtime.layers.weights import mask_size, pixel_middles
from engine_runtime.level.environment import Bounds
from engine_runtime.png import encode_png

from .operators import LayerOperator

_CANVAS = "fieldwalk_canvas"
_CANVAS_CELLS = 160  # Blender goes through all its faces at the start of each stroke.
_FINE_WITHIN = 512.0  # A terrain up to this wide is painted in quarters of a metre.


class FIELDWALK_OT_paint_ground_layer(LayerOperator):
    """Paint the active layer in Texture Paint mode. White shows it, and black hides it"""

    bl_idname = "fieldwalk.paint_ground_layer"
    bl_label = "Paint Layer"

    def run(self, context: bpy.types.Context) -> None:
        scene, layer = context.scene, active_layer(context.scene)
        if not (layer and (terrain := current_ground(scene).environment.terrain)):
            raise InputError(scene.name, "There is no terrain to paint", cures.ADD_TERRAIN)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        _remove_canvases()
        if not (layer.paint or _has_mask(layer) or layer == layers_of(scene).layers[0]):
            layer.everywhere = False  # Or there would be nowhere left to paint it.
        cover_with_paint(layer, terrain.bounds)
        select_only(context, _canvas(scene, Grid.of(terrain), paint_bounds(layer)))
        paint = scene.tool_settings.image_paint
        paint.mode, paint.canvas, paint.use_normal_falloff = "IMAGE", layer.paint, False
        paint.seam_bleed = 0  # It would bleed over the picture's edge, on to the opposite one.
        bpy.ops.object.mode_set(mode="TEXTURE_PAINT")
        colours = paint.unified_paint_settings
        colours.use_unified_color, colours.color, colours.secondary_color = (
            True,
            (1, 1, 1),
            (0, 0, 0),
        )
        viewport = context.space_data
        if getattr(viewport, "type", "") == "VIEW_3D" and viewport.shading.type != "RENDERED":
            viewport.shading.type = "MATERIAL"


def is_painting(context: bpy.types.Context) -> bool:
    return bool(context.mode == "PAINT_TEXTURE" and _CANVAS in context.object)


def cover_with_paint(layer: LayerProperties, bounds: Bounds) -> None:
    """Gives it an image that covers at least that, in which what is painted stays in its place."""
    old, before = layer.paint if layer.paint and layer.paint.size[0] else None, paint_bounds(layer)
    boxes = np.array([bounds.box, before.box if old else bounds.box])
    low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    if old and np.allclose([*low, *high], before.box, rtol=0, atol=0.01):
        return
    (width, depth), middle = (high - low).tolist(), tuple(((low + high) / 2).tolist())
    columns, rows = mask_size(width, depth, 0.25 if max(width, depth) <= _FINE_WITHIN else 0.5)
    pixels = np.zeros((rows, columns, 4), np.uint8)
    if old:
        x, z = pixel_middles(Bounds(w=width, d=depth, center=middle), columns, rows)
        x, z = (x - before.middle[0]) / before.w, (z - before.middle[1]) / before.d
        values = sampled(values_of(old, max(old.size)), x + 0.5, z + 0.5, repeats=False)
        pixels = as_bytes(values * ((np.abs(x) < 0.5) & (np.abs(z) < 0.5))[..., None])
    layer.paint = packed_image(
        f"{layer.name} Paint", encode_png(pixels, quickly=True), is_data=True
    )
    layer.paint_extent, layer.paint_center = (width, depth), middle


def pack_paint(*_: Any) -> None:
    """Blender itself does not save what was painted."""
    for scene in bpy.data.scenes:
        for image in filter(None, (layer.paint for layer in layers_of(scene).layers)):
            if image.is_dirty and image.packed_file:
                image.pack()


def note_edits(_scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    if any(it.kind == "OBJECT" and _CANVAS in it.block for it in edits):
        timer.start()


def _has_mask(layer: LayerProperties) -> bool:
    switches = layer.use_slope, layer.use_min_height, layer.use_max_height, layer.use_noise
    return bool(layer.image or any(switches))


def _canvas(scene: bpy.types.Scene, grid: Grid, painted: Bounds) -> bpy.types.Object:
    grid = replace(
        grid, columns=min(grid.columns, _CANVAS_CELLS), rows=min(grid.rows, _CANVAS_CELLS)
    )
    x, z = np.broadcast_arrays(*grid.axes(range(grid.columns + 1), range(grid.rows + 1)))
    points = np.dstack([x, current_ground(scene).heights(x, z), z]).reshape(-1, 3)
    uvs, mesh = (
        (points[:, ::2] - painted.middle) / (painted.w, painted.d) + 0.5,
        bpy.data.meshes.new("Ground Canvas"),
    )
    write_geometry(
        mesh, Surface("", points, cell_triangles(grid.columns, grid.rows), uvs=uvs), Space.of(scene)
    )
    obj = bpy.data.objects.new(mesh.name, mesh)
    obj[_CANVAS], obj.fieldwalk.role = True, GENERATED
    obj.hide_render, obj.visible_camera, obj.visible_shadow, obj.display_type = (
        True,
        False,
        False,
        "BOUNDS",
    )
    scene.collection.objects.link(obj)
    return obj


def _remove_canvases() -> None:
    """Those that nobody paints on."""
    left = [it for it in bpy.data.objects if _CANVAS in it and it.mode != "TEXTURE_PAINT"]
    for scene in {scene for obj in left for scene in obj.users_scene}:
        layers_changed(layers_of(scene))
    remove_objects(left)
    if left:
        pack_paint()  # Or Blender would ask about modified images at the next save.


timer = Timer(_remove_canvases, 0.1)
