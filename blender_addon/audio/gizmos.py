"""Handles for the active zone's size and fade."""

import functools

import bpy
from mathutils import Matrix, Vector

from blender_addon.core.scene import role_of
from blender_addon.core.space import Space

from .overlay.outlines import drawn_zones
from .properties.zones import half_size, shape_of
from .zones import ROLE

_SIZE_COLOUR, _FADE_COLOUR = (1.0, 1.0, 1.0), (1.0, 0.75, 0.2)


def _half(axis: int) -> float:
    obj = bpy.context.object
    settings, shape = obj.fieldwalk_zone, shape_of(obj)
    if shape == "BOX":
        return half_size(obj)[axis]
    return settings.radius if shape == "SPHERE" else settings.width / 2


def _set_half(axis: int, value: float) -> None:
    obj = bpy.context.object
    settings, shape = obj.fieldwalk_zone, shape_of(obj)
    value = max(value, Space.of(bpy.context.scene).units(0.05))
    if shape == "BOX":
        settings.size[axis] = 2 * value
    elif shape == "SPHERE":
        settings.radius = value
    else:
        settings.width = 2 * value


def _set_fade(value: float) -> None:
    bpy.context.object.fieldwalk_zone.fade = value


class FIELDWALK_GGT_zone(bpy.types.GizmoGroup):
    bl_label = "Ambience Zone"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    centre: Vector

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = context.object
        is_zone = context.mode == "OBJECT" and role_of(obj) == ROLE and shape_of(obj) != "MESH"
        return is_zone and obj.is_editable and obj.select_get() and obj.visible_get()

    def setup(self, _context: bpy.types.Context) -> None:
        self.sizes = [self._arrow("BOX", _SIZE_COLOUR) for _ in range(3)]
        for axis, arrow in enumerate(self.sizes):
            get, put = functools.partial(_half, axis), functools.partial(_set_half, axis)
            arrow.target_set_handler("offset", get=lambda f=get: f(), set=lambda v, f=put: f(v))
        self.fade = self._arrow("NORMAL", _FADE_COLOUR)
        self.fade.target_set_handler(
            "offset", get=lambda: bpy.context.object.fieldwalk_zone.fade, set=_set_fade
        )

    def draw_prepare(self, context: bpy.types.Context) -> None:
        obj = context.object
        centre, turn, _ = obj.matrix_world.decompose()
        if any(arrow.is_modal for arrow in self.gizmos):
            centre = self.centre  # A curve's spheres shift as it widens.
        elif shape_of(obj) == "CURVE" and (
            drawn := drawn_zones(context.scene).get(obj.session_uid)
        ):
            middle = drawn.field.low[:, len(drawn.zones) // 2].tolist()
            centre = Vector(Space.of(context.scene).location(middle))
        self.centre = centre
        directions = [turn @ Vector(axis) for axis in Matrix.Identity(3)]
        for axis, arrow in enumerate(self.sizes):
            arrow.hide = axis > 0 and shape_of(obj) != "BOX"
            _point(arrow, centre, directions[axis])
        _point(self.fade, centre - directions[0] * _half(0), -directions[0])

    def _arrow(self, style: str, colour: tuple[float, float, float]) -> bpy.types.Gizmo:
        arrow = self.gizmos.new("GIZMO_GT_arrow_3d")
        arrow.draw_style, arrow.length, arrow.line_width = style, 0.3, 2
        arrow.color, arrow.alpha = colour, 0.8
        arrow.color_highlight, arrow.alpha_highlight = colour, 1.0
        arrow.use_undo = arrow.use_draw_modal = True
        return arrow


def _point(arrow: bpy.types.Gizmo, start: Vector, direction: Vector) -> None:
    arrow.matrix_basis = Matrix.LocRotScale(start, direction.to_track_quat("Z", "Y"), None)
