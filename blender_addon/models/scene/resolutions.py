"""Settings that give an object another shape in viewports than in renders."""

import re
from collections import defaultdict
from functools import cached_property

import bpy

from blender_addon.core.scene import is_version_1
from blender_addon.core.visibility import Visibility

_CACHED = ("CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID")  # A copy lacks their simulation.


class Resolutions:
    def __init__(self, scene: bpy.types.Scene, visibility: Visibility) -> None:
        self._scene, self._visibility = scene, visibility

    def difference(self, obj: bpy.types.Object) -> str:
        """The setting by which viewports differ, if any."""
        if self._is_simplified(obj):
            return "Simplify's Max Subdivision"
        if obj.type == "META":
            return self._of_metaball(obj)
        is_curve = obj.type in ("CURVE", "SURFACE", "FONT")
        return "Resolution Preview" if is_curve and render_resolutions(obj.data) else ""

    def can_follow_render(self, obj: bpy.types.Object) -> bool:
        """On a copy. A version-1 level keeps the shapes that it had."""
        if is_version_1(self._scene) or any(it.type in _CACHED for it in obj.modifiers):
            return False
        if obj.type == "META":
            return obj in self._visibility.rendered
        return obj.type == "MESH" or not getattr(obj.data, "is_editmode", obj.mode == "EDIT")

    def family(self, ball: bpy.types.Object) -> list[bpy.types.Object]:
        """The metaballs that a render merges with it. The first draws them all."""
        return [it for it in self._families[_numbered(ball)[0]] if it in self._visibility.rendered]

    @cached_property
    def _families(self) -> dict[str, list[bpy.types.Object]]:
        found = defaultdict(list)
        balls = (obj for obj in self._visibility.included if obj.type == "META")
        for ball in sorted(balls, key=lambda it: (_numbered(it), it.name_full)):
            found[_numbered(ball)[0]].append(ball)
        return found

    def _of_metaball(self, ball: bpy.types.Object) -> str:
        everyone, family = self._families[_numbered(ball)[0]], self.family(ball) or [ball]
        if everyone[1:] and family != [
            it for it in everyone if it in self._visibility.in_viewports
        ]:
            return "which metaballs of its family show"
        if (data := family[0].data).update_method == "NEVER":
            return "Update on Edit"
        return "Resolution" if data.resolution != data.render_resolution else ""

    def _is_simplified(self, obj: bpy.types.Object) -> bool:
        if not (render := self._scene.render).use_simplify:
            return False
        shown, rendered = render.simplify_subdivision, render.simplify_subdivision_render
        return any(
            it.show_viewport and min(it.levels, shown) != min(it.levels, rendered)
            for it in obj.modifiers
            if it.type in ("SUBSURF", "MULTIRES")
        )


def render_resolutions(curve: bpy.types.Curve) -> dict[str, int]:
    """The preview's settings that a render overrides, with its values."""
    holders = [curve] if isinstance(curve, bpy.types.TextCurve) else curve.splines
    axes = "uv" if isinstance(curve, bpy.types.SurfaceCurve) else "u"
    return {
        name: value
        for name in (f"resolution_{axis}" for axis in axes)
        if (value := getattr(curve, f"render_{name}"))
        and any(getattr(it, name) != value for it in holders)
    }


def _numbered(ball: bpy.types.Object) -> tuple[str, int]:
    match = re.fullmatch(r"(.*)\.([0-9]+)", ball.name)
    return (match[1], int(match[2])) if match else (ball.name, 0)
