"""The one material of a rebuilt lod, and its images."""

from collections.abc import Sequence

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.views import shrink
from bake.gltf import Document, JsonObject
from bake.source.images import as_bytes, to_shown
from bake.source.materials import (
    COLOUR,
    EMISSION,
    EMISSIVE_STRENGTH,
    METAL,
    NORMAL,
    OCCLUSION,
    ROUGHNESS,
    UNLIT,
)
from engine_runtime.png import encode_png

from .painting import Painting

_SAMPLER = {"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}  # With mipmaps.
# Finer steps would only keep the noise of sampling, which makes a PNG much larger.
_STEPS = {"colour": 127, "emission": 127, "normal": 64, "finish": 32}
_EVEN = 0.01  # A channel that varies less is one number.
_MIPMAPS = 3  # Over which a cut-out keeps its coverage.


def add_material(
    document: Document, name: str, paintings: Sequence[Painting], *, is_unlit: bool
) -> int:
    sheet = paintings[0].sheet
    surface, is_solid = paintings[0].surface.copy(), np.ones(sheet.width * sheet.height, bool)
    surface[:, NORMAL] = 0, 0, 1
    is_used, is_cut = np.zeros((2, len(is_solid)), bool)
    for painting in paintings:
        charts = painting.sheet.chart_at
        own = np.flatnonzero(charts >= 0)
        surface[own], is_solid[own], is_used[own] = (
            painting.surface[own],
            painting.is_solid[own],
            True,
        )
        surface[own, NORMAL] = painting.frames.bends(own, painting.surface[own, NORMAL])
        is_cut |= np.isin(charts, charts[own][~is_solid[own]])
    if is_cut[is_used].all():
        is_solid &= is_used
    sampler = document.add("samplers", dict(_SAMPLER))

    def texture(kind: str, values: Array, alpha: Array | None = None) -> JsonObject:
        pixels = np.full((len(values), 4), 255, np.uint8)
        steps = _STEPS[kind]
        pixels[:, :3] = as_bytes(np.round(values * steps) / steps)
        pixels[:, 3] = 255 if alpha is None else 255 * alpha
        view = document.add_view(encode_png(pixels.reshape(sheet.height, sheet.width, 4)))
        image = {"name": f"{name} {kind}", "mimeType": "image/png", "bufferView": view}
        source = document.add("images", image)
        return {"index": document.add("textures", {"sampler": sampler, "source": source})}

    colours = surface[:, EMISSION if is_unlit else COLOUR]
    if is_cut.any() or np.ptp(to_shown(colours[is_used]), axis=0).max() > _EVEN:
        base: JsonObject = {"baseColorTexture": texture("colour", to_shown(colours), is_solid)}
    else:
        even = colours[is_used].mean(axis=0).clip(0, 1).tolist()
        base = {"baseColorFactor": [*(round(it, 4) for it in even), 1]}
    material: JsonObject = {"name": name, "pbrMetallicRoughness": base}
    if sheet.shape.two_sided:
        material["doubleSided"] = True
    if is_cut.any():
        cutoff = _cutoff(*(it.reshape(1, sheet.height, sheet.width) for it in (is_solid, is_cut)))
        material |= {"alphaMode": "MASK", "alphaCutoff": cutoff}
    if is_unlit:
        document.use_extension(UNLIT)
        return document.add("materials", material | {"extensions": {UNLIT: {}}})

    material["normalTexture"] = texture("normal", surface[:, NORMAL] / 2 + 0.5)
    finish = surface[:, OCCLUSION : METAL + 1]
    means, spreads = surface[is_used].mean(axis=0), surface[is_used].std(axis=0)
    if spreads[OCCLUSION : METAL + 1].max() > _EVEN:
        base["metallicRoughnessTexture"] = texture("finish", finish)
        if spreads[OCCLUSION] > _EVEN:
            material["occlusionTexture"] = dict(base["metallicRoughnessTexture"])
    else:
        for key, column in (("roughnessFactor", ROUGHNESS), ("metallicFactor", METAL)):
            base[key] = round(float(means[column].clip(0, 1)), 3)
    if (glow := float(surface[:, EMISSION].max())) > 1e-3:
        material["emissiveTexture"] = texture("emission", to_shown(surface[:, EMISSION] / glow))
        material["emissiveFactor"] = [round(min(glow, 1.0), 4)] * 3
        if glow > 1.001:
            document.use_extension(EMISSIVE_STRENGTH)
            material["extensions"] = {EMISSIVE_STRENGTH: {"emissiveStrength": round(glow, 4)}}
    return document.add("materials", material)


def _cutoff(is_solid: Array, is_cut: Array) -> float:
    """The one at which the first mipmaps let as much through as the image does."""
    cutoffs, misses = np.arange(0.2, 0.56, 0.02), np.zeros(18)
    alpha = (is_solid & is_cut).astype(np.float32)
    wanted = alpha.mean()
    for _ in range(_MIPMAPS):
        alpha = shrink(alpha, 2)
        misses += np.square([np.mean(alpha >= cutoff) - wanted for cutoff in cutoffs])
    return round(float(cutoffs[misses.argmin()]), 2)
