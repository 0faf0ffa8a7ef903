"""The engine's quality tiers, as EEVEE's settings."""

import math
from dataclasses import dataclass

import bpy

from blender_addon.core.space import Space
from engine_runtime.lod.quality_tiers import TIERS

_FULL_RENDER_SCALE = 2
_FULL_SHADOW_MAP = 2048


@dataclass(frozen=True)
class RenderQuality:
    """What a scene authored, or that under a tier's caps."""

    draw_distance: float = math.inf
    pixel_size: int = 1
    shadows: bool = True
    shadow_resolution: float = 1.0
    shadow_rays: int = 1
    ray_tracing: bool = False

    @classmethod
    def of(
        cls, scene: bpy.types.Scene, viewport: bpy.types.SpaceView3D | None = None
    ) -> "RenderQuality":
        eevee, size = scene.eevee, scene.render.preview_pixel_size
        return cls(
            draw_distance=Space.of(scene).metres(viewport.clip_end) if viewport else math.inf,
            pixel_size=int(bpy.context.preferences.system.pixel_size if size == "AUTO" else size),
            shadows=eevee.use_shadows,
            shadow_resolution=eevee.shadow_resolution_scale,
            shadow_rays=eevee.shadow_ray_count,
            ray_tracing=eevee.use_raytracing,
        )

    def capped(self, tier: str) -> "RenderQuality":
        profile = TIERS[tier]
        wanted_size = max(1, self.shadow_resolution * _FULL_SHADOW_MAP)
        map_size, cascades = profile.shadow(wanted_size, self.shadow_rays)
        return RenderQuality(
            draw_distance=min(self.draw_distance, profile.draw_distance),
            pixel_size=max(self.pixel_size, round(_FULL_RENDER_SCALE / profile.render_scale)),
            shadows=self.shadows,
            shadow_resolution=map_size / _FULL_SHADOW_MAP,
            shadow_rays=int(cascades),
            ray_tracing=self.ray_tracing and profile.ambient_occlusion,
        )

    def apply(self, scene: bpy.types.Scene) -> None:
        scene.render.preview_pixel_size = str(1 << (self.pixel_size.bit_length() - 1))
        eevee = scene.eevee
        eevee.use_shadows, eevee.shadow_ray_count = self.shadows, self.shadow_rays
        eevee.shadow_resolution_scale = self.shadow_resolution
        eevee.use_raytracing = self.ray_tracing
