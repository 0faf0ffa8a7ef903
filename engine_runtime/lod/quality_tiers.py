"""The engine's four quality tiers, as far as EEVEE can follow them."""

from typing import NamedTuple


class QualityTier(NamedTuple):
    render_scale: float
    shadow_map_size: float
    cascades: float
    draw_distance: float
    ambient_occlusion: bool

    def shadow(self, map_size: float, cascades: float) -> tuple[float, float]:
        """What a light asks for, capped."""
        return min(map_size, self.shadow_map_size), min(cascades, self.cascades)


TIERS = {
    "low": QualityTier(1.0, 512, 1, 120.0, ambient_occlusion=False),
    "medium": QualityTier(1.5, 1024, 2, 240.0, ambient_occlusion=True),
    "high": QualityTier(2.0, 2048, 4, 400.0, ambient_occlusion=True),
    "ultra": QualityTier(2.0, 4096, 4, 800.0, ambient_occlusion=True),
}
DEFAULT_QUALITY = "high"
