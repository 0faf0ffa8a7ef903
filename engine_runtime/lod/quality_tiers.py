"""The engine's four quality tiers."""

from dataclasses import dataclass

from engine_runtime.records import Json, Record, decode, encode


class PostStages(Record):
    ao: bool = True
    bloom: bool = True
    dof: bool = True
    smaa: bool = True


class QualityTier(Record):
    render_scale: float
    shadow_map_size: float
    cascades: float
    draw_distance: float
    particle_cap: float
    anisotropy: float
    post_stages: PostStages = PostStages()


def _tier(*row: float, costly_stages: bool = True) -> QualityTier:
    scale, map_size, cascades, distance, particles, anisotropy = row
    return QualityTier(
        render_scale=scale,
        shadow_map_size=map_size,
        cascades=cascades,
        draw_distance=distance,
        particle_cap=particles,
        anisotropy=anisotropy,
        post_stages=PostStages(ao=costly_stages, dof=costly_stages),
    )


TIERS = {
    "low": _tier(1, 512, 1, 120, 128, 2, costly_stages=False),
    "medium": _tier(1.5, 1024, 2, 240, 256, 4),
    "high": _tier(2, 2048, 4, 400, 512, 8),
    "ultra": _tier(2, 4096, 4, 800, 1024, 16),
}
DEFAULT_QUALITY = "high"


@dataclass(frozen=True)
class Shadow:
    map_size: float
    cascades: float
    distance: float
    min_caster_radius: float


def graphics_profile(quality: str = DEFAULT_QUALITY, overrides: Json = None) -> QualityTier:
    """A tier with single fields replaced. `overrides` has the engine's keys."""
    tier, changes = encode(TIERS[quality]), _given(overrides)
    stages = tier["postStages"] | _given(changes.get("postStages"))
    return decode(QualityTier, tier | changes | {"postStages": stages})


def light_shadow(
    profile: QualityTier,
    *,
    map_size: float | None = None,
    cascades: float | None = None,
    max_far: float | None = None,
) -> Shadow:
    """What a light asks for, capped by the profile."""
    most = profile.shadow_map_size
    size = most if map_size is None else min(map_size, most)
    reach = 100 if most <= 512 else 150 if most <= 1024 else 200
    return Shadow(
        map_size=size,
        cascades=profile.cascades if cascades is None else min(cascades, profile.cascades),
        distance=min(profile.draw_distance, reach) if max_far is None else max_far,
        min_caster_radius=0.5 * max(1, 2048 / size),
    )


def _given(fields: Json) -> dict[str, Json]:
    return {key: value for key, value in (fields or {}).items() if value is not None}
