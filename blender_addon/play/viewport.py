"""Borrows a 3D viewport for play, and gives it back as it was."""

import copy
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from mathutils import Vector

from blender_addon.core.scene import by_session_uid
from blender_addon.core.space import Space, directions
from blender_addon.game_view.view import ViewContext
from engine_runtime.play.camera import Camera

from .conversion import heading_of
from .eye import NEAR_CLIP, camera_rotation

_HALF_SENSOR = 36.0  # What a viewport's focal length is measured against, on its longer side.


class Viewport:
    def __init__(self, window: bpy.types.Window, area: bpy.types.Area) -> None:
        self.window, self.area, self.space = window, area, area.spaces.active
        self.view = self.space.region_3d

    @property
    def region(self) -> bpy.types.Region:
        regions = (region for region in self.area.regions if region.type == "WINDOW")
        return next(region for region in regions if region.data == self.view)

    @property
    def redo_panel_reach(self) -> int:
        """In pixels from the left edge. Zero while Blender does not show it."""
        shown = (it for it in self.area.regions if it.type == "HUD" and it.width > 1)
        return max((it.x + it.width - self.region.x for it in shown), default=0)

    def current_camera(self) -> Camera:
        """Where the designer is looking from."""
        matrix = self.view.view_matrix.inverted()
        x, y, z = directions(-matrix.col[2].xyz.normalized())
        position = matrix.translation
        if not self.view.is_perspective:
            position = self.view.view_location + matrix.col[2].xyz * self.view.view_distance
        heading, pitch = heading_of(matrix), math.atan2(y, math.hypot(x, z))
        return Camera(Space.of(self.window.scene).point(position), heading, pitch)

    @contextmanager
    def showing(self, scene: bpy.types.Scene) -> Iterator[None]:
        window, space, view = self.window, self.space, self.view
        with ExitStack() as undo:
            # Changing scene also changes the camera that each of the window's viewports uses.
            for area in window.screen.areas:
                if area.type == "VIEW_3D":
                    other = area.spaces.active
                    _keep(undo, other.region_3d, "view_perspective")
                    if other.use_local_camera:
                        _keep(undo, other, "camera")
            undo.callback(self._show_scene, window.scene.session_uid, window.view_layer.name)
            _keep(undo, view, "view_location", "view_rotation", "view_distance")
            _keep(undo, space, "lens", "clip_end")
            window.scene = scene
            view.view_perspective, view.view_distance = "PERSP", 0.0
            _borrow(undo, space, clip_start=NEAR_CLIP, lock_object=None, lock_cursor=False)
            _borrow(undo, space, show_gizmo=False, use_render_border=False)
            _borrow(undo, space, show_object_viewport_mesh=True, show_object_viewport_light=True)
            _borrow(undo, space.overlay, show_overlays=False)
            _borrow(undo, space.shading, type="RENDERED")
            _borrow(undo, space.shading, use_scene_lights_render=True, use_scene_world_render=True)
            _borrow(undo, space.shading, render_pass="COMBINED")
            _borrow(undo, space, show_region_ui=False, show_region_toolbar=False)
            # The redo panel stays, since setting show_region_hud back can crash Blender.
            _borrow(undo, space, show_region_header=False)
            window.cursor_modal_set("NONE")
            undo.callback(window.cursor_modal_restore)
            yield

    def look(self, camera: Camera, field_of_view: float, draw_distance: float) -> None:
        self.view.view_location = Vector(ViewContext.space.location(camera.position))
        self.view.view_rotation = camera_rotation(camera)
        region = self.region
        height = _HALF_SENSOR * region.height / max(region.width, region.height)
        lens = height / math.tan(field_of_view / 2)
        # Writing either of these restarts EEVEE's sampling, even with the same value.
        if abs(self.space.lens - lens) > 1e-3:
            self.space.lens = lens
        if abs(self.space.clip_end - draw_distance) > 1e-3:
            self.space.clip_end = draw_distance
        region.tag_redraw()

    def _show_scene(self, session_uid: int, layer: str) -> None:
        """By number and name, since an undo in another window replaces the data."""
        if scene := by_session_uid(session_uid, bpy.data.scenes):
            self.window.scene = scene
            self.window.view_layer = scene.view_layers.get(layer, scene.view_layers[0])


def _keep(undo: ExitStack, owner: Any, *names: str) -> None:
    for name in names:
        value = getattr(owner, name)
        undo.callback(
            _assign, owner, name, value if isinstance(value, bpy.types.ID) else copy.copy(value)
        )


def _borrow(undo: ExitStack, owner: Any, **values: Any) -> None:
    for name, value in values.items():
        _keep(undo, owner, name)
        _assign(owner, name, value)


def _assign(owner: Any, name: str, value: Any) -> None:
    if getattr(owner, name) != value:
        setattr(owner, name, value)
