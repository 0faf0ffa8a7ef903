"""Decides, from a material's wiring, which channels glTF can say and which are baked."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

import bpy

from blender_addon.models.scene.digests import MaterialFacts
from blender_addon.rendering.orders import ALPHA, COLOUR, EMISSION, METALLIC, NORMAL, ROUGHNESS

from .closures import CHANNELS, Surface, surface_of
from .estimates import estimate
from .sayable import WHOLE_COLOUR, Layout, Said, Texture, said
from .sources import Sources
from .terms import BLACK, WHITE, Operation, grey, product, source_of

_SHARING = ((COLOUR, ALPHA), (ROUGHNESS, METALLIC))  # Each pair is one image in glTF.
_PALEST = 0.8  # Of a guessed colour, so that it is not taken for a missing material.
_MOST_PLANS = 4096


class Translation:
    """Of a tree without groups. It points into that tree, and so must not outlive it."""

    def __init__(self, tree: bpy.types.NodeTree, paints: Container[str]) -> None:
        output = next((it for it in tree.nodes if it.type == "OUTPUT_MATERIAL"), None)
        self.surface = surface = _as_unlit(surface_of(output), paints)
        found = {name: said(name, surface[name], paints) for name in CHANNELS}
        for pair in _SHARING:
            if not _share_an_image(*(found[name] for name in pair)):
                found |= {name: None for name in pair if not isinstance(surface[name], tuple)}
        self.said = {name: it for name, it in found.items() if it}
        self.unsaid = {name: surface[name] for name in CHANNELS if name not in self.said}
        self.sources = Sources.of(self.unsaid.values())
        bent = self.unsaid.get(NORMAL)
        self.sources.has_bump |= isinstance(bent, Operation) and bent.kind == "bump"

    def nearest(self, channel: str) -> Said:
        """For one that is not said, without baking."""
        term = self.unsaid[channel]
        if channel == NORMAL:
            return Said()
        mean, tiles = estimate(term), Sources.of([term]).tiles
        is_colour = channel in (COLOUR, EMISSION)
        pictures = [it for it in tiles if not it[0].image.colorspace_settings.is_data]
        if is_colour and pictures and not pictures[0][1].is_sheared:
            node, layout = pictures[0]
            red, green, blue = (min(1.0, 2 * it) for it in mean)  # An image is guessed as 0.5.
            return Said((red, green, blue), Texture(node.image, WHOLE_COLOUR, layout, node))
        return Said(grey(_PALEST) if channel == COLOUR and min(mean) > _PALEST else mean)


def _as_unlit(surface: Surface, paints: Container[str]) -> Surface:
    """An unlit material's colour is its base colour. Only there can glTF have a vertex colour."""
    if surface.reflects:
        return replace(surface, is_unlit=False)
    glow = said(COLOUR, surface[EMISSION], paints)
    is_dim = max(glow.factor if glow else estimate(surface[EMISSION])) <= 1
    if not (is_dim and (surface.is_unlit or (glow and glow.paint))):
        return replace(surface, is_unlit=False)
    unlit = surface.but({COLOUR: product(surface[EMISSION], WHITE), EMISSION: BLACK})
    return replace(unlit, is_unlit=True)


def _share_an_image(a: Said | None, b: Said | None) -> bool:
    if not (a and b):
        return not any(it and (it.texture or it.paint) for it in (a, b))
    if b.paint and (not a.paint or a.paint[0] != b.paint[0]):
        return False
    return not (a.texture and b.texture) or a.texture.layout == b.texture.layout


@contextmanager
def flat_tree(material: bpy.types.Material) -> Iterator[bpy.types.NodeTree]:
    """With its groups opened, muted nodes bypassed and constants worked out."""
    inlined = bpy.types.InlineShaderNodes.from_material(material)
    yield inlined.node_tree


def own_principled(material: bpy.types.Material) -> bpy.types.Node | None:
    """The Principled BSDF that is the whole of its surface, if it has one outside any group."""
    output = material.node_tree.get_output_node("EEVEE")
    source = output and source_of(output.inputs["Surface"])
    is_it = source and source.node.type == "BSDF_PRINCIPLED" and not source.node.mute
    return source.node if source and is_it else None


@dataclass(frozen=True)
class MaterialPlan:
    """A translation's outcome. It points at nothing of Blender's."""

    is_plain: bool = True  # Blender's exporter takes it as it is.
    baked_on: Literal["", "tile", "mesh"] = ""
    channels: tuple[str, ...] = ()  # Those to bake.
    tile: Layout = Layout()  # noqa: RUF009
    has_bump: bool = False
    is_pixelated: bool = False  # Its tile is made of images that are set to Closest.
    keeps_uvs: bool = False  # Images that are not baked need them.
    attributes: tuple[str, ...] = ()
    properties: tuple[str, ...] = ()
    placed: tuple[str, ...] = ()
    unbakeable: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()


_plans: dict[tuple[str, frozenset[str]], MaterialPlan] = {}


def paints_of(mesh: bpy.types.ID) -> frozenset[str]:
    return frozenset(getattr(mesh, "color_attributes", {}).keys())


def material_plan(
    material: bpy.types.Material, facts: MaterialFacts, paints: frozenset[str]
) -> MaterialPlan:
    if not material.node_tree:
        return MaterialPlan()
    if (key := (facts.digest, paints)) not in _plans:
        if len(_plans) > _MOST_PLANS:
            _plans.clear()
        with flat_tree(material) as tree:
            _plans[key] = _plan(material, facts, Translation(tree, paints))
    return _plans[key]


def _plan(material: bpy.types.Material, facts: MaterialFacts, found: Translation) -> MaterialPlan:
    sources, own, surface = found.sources, own_principled(material), found.surface
    tile = sources.tile()
    losses = [*surface.losses, *_lost_variation(surface, own is not None)]
    is_direct = all(_is_direct(name, it, own) for name, it in found.said.items())
    return MaterialPlan(
        is_plain=bool(own) and is_direct and not found.unsaid and not _is_grouped(facts),
        baked_on="" if not found.unsaid else "tile" if tile else "mesh",
        channels=tuple(found.unsaid),
        tile=tile or Layout(),
        has_bump=sources.has_bump,
        is_pixelated={node.interpolation for node, _ in sources.tiles} == {"Closest"},
        keeps_uvs=any(it.texture for it in found.said.values())
        or _has_other_images(facts, surface),
        attributes=tuple(sorted(sources.attributes)),
        properties=tuple(sorted(sources.properties)),
        placed=tuple(sorted(sources.placed)),
        unbakeable=tuple(sorted(sources.unbakeable)),
        losses=tuple(dict.fromkeys(losses)),
    )


def _is_grouped(facts: MaterialFacts) -> bool:
    """A group without outputs is how glTF's occlusion is wired."""
    return any(node.type == "GROUP" and node.outputs for node in facts.nodes)


def _has_other_images(facts: MaterialFacts, surface: Surface) -> bool:
    """Such as a coat's, or glTF's occlusion."""
    others = Sources.of(term for name, term in surface.inputs.items() if name not in CHANNELS)
    return bool(others.tiles) or any(it.type == "GROUP" and not it.outputs for it in facts.nodes)


def _is_direct(channel: str, found: Said, own: bpy.types.Node | None) -> bool:
    """Whether it is a constant in its socket, or an image and nothing more."""
    if found.texture is None:
        return own is not None and not own.inputs[channel].is_linked
    source = own and source_of(own.inputs[channel])
    is_wired = source and source.node.type in ("TEX_IMAGE", "NORMAL_MAP", "SEPARATE_COLOR")
    return bool(is_wired) and not found.texture.layout.is_moved


def _lost_variation(surface: Surface, is_own: bool) -> Iterator[str]:
    """The other inputs are not baked. The exporter takes images of a lone Principled BSDF's."""
    for name, term in surface.inputs.items():
        if name not in CHANNELS and not isinstance(term, tuple):
            as_image = said(COLOUR if "Tint" in name else ROUGHNESS, term, ())
            if not (is_own and as_image):
                yield f"how its {name} varies"
