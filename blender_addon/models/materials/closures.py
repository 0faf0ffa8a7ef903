"""Any wiring of shaders, reduced to the inputs of one Principled BSDF."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import bpy

from blender_addon.rendering.orders import ALPHA, COLOUR, EMISSION, METALLIC, NORMAL, ROUGHNESS

from .terms import (
    BLACK,
    UNBENT,
    WHITE,
    Operation,
    Output,
    Term,
    grey,
    luminance,
    mixed,
    product,
    quotient,
    rest,
    source_of,
    term_of,
    total,
)

CHANNELS = (COLOUR, ALPHA, ROUGHNESS, METALLIC, EMISSION, NORMAL)  # What can be baked.
SPECULAR, TINT, IOR = "Specular IOR Level", "Specular Tint", "IOR"
TRANSMISSION, COAT, SHEEN = "Transmission Weight", "Coat Weight", "Sheen Weight"

_DEFAULTS: dict[str, Term] = {
    **dict.fromkeys((COLOUR, METALLIC, EMISSION, SPECULAR, TRANSMISSION, COAT, SHEEN), BLACK),
    **dict.fromkeys((ALPHA, ROUGHNESS, TINT, "Sheen Tint"), WHITE),
    NORMAL: UNBENT,
    IOR: grey(1.5),
    "Coat Roughness": grey(0.03),
    "Sheen Roughness": grey(0.5),
}
# They mean nothing in a shader that lacks the layer.
_DETAILS = {COAT: ("Coat Roughness",), SHEEN: ("Sheen Tint", "Sheen Roughness")}
_GLOSSY = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC")
HEAD_ON = 0.04  # What the usual index of refraction reflects.
_MOST_GLOSS = 0.6  # A stronger reflection is nearer to a metal than to a varnish.


@dataclass(frozen=True)
class Surface:
    inputs: dict[str, Term] = field(default_factory=_DEFAULTS.copy)  # By the Principled's names.
    reflects: bool = False
    is_unlit: bool = False  # It is wired in one of the ways that mean so to glTF.
    losses: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Term:
        return self.inputs[name]

    def but(self, changes: Mapping[str, Term], *losses: str) -> "Surface":
        return replace(self, inputs={**self.inputs, **changes}, losses=self.losses + losses)


_CLEAR = Surface().but({ALPHA: BLACK})


def surface_of(output: bpy.types.Node | None) -> Surface:
    """Of the Material Output of a tree without groups."""
    if output is None:
        return Surface()
    if output.inputs["Volume"].is_linked and not output.inputs["Surface"].is_linked:
        return _CLEAR.but({}, "its volume")
    surface = _closure(output.inputs["Surface"])
    if not (source := source_of(output.inputs["Displacement"])):
        return surface
    if source.node.type != "DISPLACEMENT":
        return surface.but({}, "its displacement")
    height, scale = (term_of(source.node.inputs[name]) for name in ("Height", "Scale"))
    return surface.but({NORMAL: Operation("bump", (height, scale, surface[NORMAL]))})


def colour_of_shader(socket: bpy.types.NodeSocket) -> Term:
    """As under an even white light."""
    surface = _closure(socket)
    return total(surface[COLOUR], surface[EMISSION])


def _closure(socket: bpy.types.NodeSocket) -> Surface:
    if not (source := source_of(socket)):
        return Surface()
    node = source.node
    if source.type != "SHADER":
        return Surface(is_unlit=True).but({EMISSION: term_of(socket)})
    if node.type == "MIX_SHADER":
        return _mix(node, _closure(node.inputs[1]), _closure(node.inputs[2]))
    if node.type == "ADD_SHADER":
        return _sum(_closure(node.inputs[0]), _closure(node.inputs[1]))
    return _shader(node)


def _shader(node: bpy.types.Node) -> Surface:
    def given(*names: str, otherwise: Term = WHITE) -> Term:
        found = (it for it in node.inputs if it.name in names and it.enabled)
        return next(map(term_of, found), otherwise)

    kind, colour = node.type, given("Color", COLOUR)
    if kind in ("EMISSION", "BACKGROUND"):
        glow = product(colour, given("Strength"))
        return Surface(is_unlit=kind == "BACKGROUND").but({EMISSION: glow})
    if kind == "HOLDOUT":
        return _CLEAR.but({}, "its holdout")
    if kind == "BSDF_TRANSPARENT":
        return _transparent(colour)
    is_bent = "Normal" in node.inputs and node.inputs["Normal"].is_linked
    normal = given("Normal") if is_bent else UNBENT
    lit = Surface(reflects=True).but({COLOUR: colour, NORMAL: normal})
    if kind == "BSDF_PRINCIPLED":
        own = {name: given(name) for name in _DEFAULTS if name != NORMAL}
        return lit.but(own | {EMISSION: product(given(EMISSION), given("Emission Strength"))})
    shiny = lit.but({ROUGHNESS: given(ROUGHNESS), SPECULAR: grey(0.5)})
    if kind in _GLOSSY:
        return shiny.but({METALLIC: WHITE})
    if kind in ("BSDF_GLASS", "BSDF_REFRACTION"):
        return shiny.but({TRANSMISSION: WHITE, IOR: given(IOR)})
    if kind == "EEVEE_SPECULAR":
        return shiny.but({EMISSION: given("Emissive Color"), ALPHA: rest(given("Transparency"))})
    return lit if kind == "BSDF_DIFFUSE" else lit.but({}, f"the shading of its {node.bl_label}")


def _transparent(colour: Term) -> Surface:
    """A tinted one is a veil of black, which darkens as much."""
    if not isinstance(colour, tuple):
        dark = rest(replace(colour, as_number=True)) if isinstance(colour, Output) else BLACK
        return _CLEAR.but({ALPHA: dark}, "the tint of its Transparent BSDF")
    if max(colour) - min(colour) < 0.02:
        return _CLEAR.but({ALPHA: rest(grey(min(1, round(luminance(colour), 5))))})
    pane = {COLOUR: colour, TRANSMISSION: WHITE, ROUGHNESS: BLACK, IOR: WHITE}
    return Surface(reflects=True).but(pane)


def _mix(node: bpy.types.Node, a: Surface, b: Surface) -> Surface:
    share = term_of(node.inputs[0])
    if isinstance(share, tuple):
        share = grey(min(1, max(0, share[0])))
    elif isinstance(share, Output) and share.socket.node.type == "LIGHT_PATH":
        seen, other = (b, a) if share.socket.name == "Is Camera Ray" else (a, b)
        if other[ALPHA] == BLACK and not seen.reflects:
            return replace(seen, is_unlit=True)
        return seen.but({}, "what its Light Path gives to shadows and reflections")
    elif _is_varnish(a, b) and (ior := _fresnel_ior(share)):
        return _varnished(a, b, {IOR: ior, TINT: b[COLOUR]})
    return _blend(share, a, b)


def _fresnel_ior(share: Term) -> Term | None:
    """If the share is the reflectance of a clear coat."""
    if not isinstance(share, Output) or share.socket.name not in ("Fac", "Factor", "Fresnel"):
        return None
    node = share.socket.node
    if node.type == "LAYER_WEIGHT":
        return quotient(WHITE, rest(term_of(node.inputs[0])))
    return term_of(node.inputs[0]) if node.type == "FRESNEL" else None


def _is_varnish(under: Surface, over: Surface) -> bool:
    is_matte = under.reflects and under[SPECULAR] == under[METALLIC] == BLACK
    return is_matte and over[METALLIC] == WHITE and under[ALPHA] == over[ALPHA]


def _varnished(under: Surface, over: Surface, changes: Mapping[str, Term]) -> Surface:
    normal = over[NORMAL] if under[NORMAL] == UNBENT else under[NORMAL]
    gloss = {ROUGHNESS: over[ROUGHNESS], SPECULAR: grey(0.5), NORMAL: normal}
    return under.but({**gloss, **changes}, *over.losses)


def _blend(share: Term, a: Surface, b: Surface) -> Surface:
    if share in (BLACK, WHITE):
        return a if share == BLACK else b
    alpha = mixed(share, a[ALPHA], b[ALPHA])
    if BLACK in (a[ALPHA], b[ALPHA]):
        seen, clear = (b, a) if a[ALPHA] == BLACK else (a, b)
        return seen.but({ALPHA: alpha}, *clear.losses)
    if a[ALPHA] != b[ALPHA]:
        share = quotient(product(share, b[ALPHA]), alpha)
    if glossed := _glossed(share, a, b) or _glossed(rest(share), b, a):
        return glossed
    inputs = {name: mixed(share, a[name], b[name]) for name in _DEFAULTS}
    for layer, details in _DETAILS.items():
        if BLACK in (a[layer], b[layer]):
            inputs |= {name: (b if a[layer] == BLACK else a)[name] for name in details}
    if a.reflects != b.reflects:  # What only glows has no finish of its own.
        lit = a if a.reflects else b
        inputs = lit.inputs | {name: inputs[name] for name in (COLOUR, EMISSION, SPECULAR)}
    elif _is_varnish(a, b) or _is_varnish(b, a):  # Nor has what is matte any roughness.
        inputs[ROUGHNESS] = (a if a[METALLIC] == WHITE else b)[ROUGHNESS]
        inputs[SPECULAR] = BLACK
    is_unlit = a.is_unlit and b.is_unlit
    return Surface(inputs | {ALPHA: alpha}, a.reflects or b.reflects, is_unlit, a.losses + b.losses)


def _glossed(share: Term, under: Surface, over: Surface) -> Surface | None:
    """An even gloss keeps its own colour, which a share of metal would take from what is under."""
    gloss = product(share, over[COLOUR])
    if not (_is_varnish(under, over) and isinstance(gloss, tuple)):
        return None
    if not 0 < (head_on := max(gloss)) <= _MOST_GLOSS:
        return None
    changes = {  # A perfect mirror, turned down, reflects as much at every angle.
        SPECULAR: grey(head_on / 2),
        TINT: quotient(gloss, grey(head_on * HEAD_ON)),
        COLOUR: product(under[COLOUR], quotient(rest(share), grey(1 - head_on))),
        EMISSION: mixed(share, under[EMISSION], over[EMISSION]),
    }
    return _varnished(under, over, changes)


def _sum(a: Surface, b: Surface) -> Surface:
    if BLACK in (a[ALPHA], b[ALPHA]):
        seen = _blend(grey(0.5), a, b)
        brighter = {name: product(seen[name], grey(2)) for name in (COLOUR, EMISSION)}
        return seen.but(brighter, "the adding of its light to what lies behind")
    glow = {EMISSION: total(a[EMISSION], b[EMISSION])}
    if not (a.reflects and b.reflects):
        return (a if a.reflects else b).but(glow, *a.losses, *b.losses)
    a, b = (it.but({COLOUR: product(it[COLOUR], grey(2))}) for it in (a, b))
    return _blend(grey(0.5), a, b).but(glow)
