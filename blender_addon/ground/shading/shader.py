"""The layered ground as a material. `engine_runtime.layers` does the same sums for an export."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import bpy

from blender_addon.core.display.graphs import Graph, Value, Wire
from blender_addon.core.display.images import shown_image
from blender_addon.core.display.materials import COLOURS
from engine_runtime.colour import hex_to_linear
from engine_runtime.layers import maps
from engine_runtime.layers.pictures import NOISE_SPAN, noise_picture
from engine_runtime.layers.weights import LEAST_FADE, Layering, patch_range, patch_shift
from engine_runtime.level.environment import Bounds
from engine_runtime.level.layers import Between, GroundLayer, Look, Overlay
from engine_runtime.png import encode_png

PREFIX = ".Fieldwalk Ground"
type ImageOf = Callable[[str, bool], bpy.types.Image]  # From a url, and whether it is data.


class Regions(NamedTuple):
    """As `RegionPictures` has them."""

    images: Sequence[bpy.types.Image]
    named: Sequence[int]


class _Texel(NamedTuple):
    colour: Value
    height: Value
    roughness: Value
    tilt: Value  # What is added to the normal.


def ground_shader(
    layering: Layering, regions: Regions, image_of: ImageOf, metres_per_unit: float
) -> Graph:
    return _Ground(layering, image_of, metres_per_unit).finished(regions)


def add_surface(graph: Graph, colour: Value, roughness: Wire, normal: Wire) -> None:
    # A sheen of sky would wash out the colours of matt ground.
    sheen = graph.math("MINIMUM", 1 - roughness, 0.5)
    inputs = {"Base Color": colour, "Roughness": roughness, "Normal": normal}
    graph.add(
        "OutputMaterial", graph.add("BsdfPrincipled", named={**inputs, "Specular IOR Level": sheen})
    )


class _Ground:
    def __init__(self, layering: Layering, image_of: ImageOf, metres_per_unit: float) -> None:
        self._layering, self._image_of = layering, image_of
        self._graph = graph = Graph()
        self._noise = shown_image(encode_png(noise_picture()), is_data=True)
        # Mesa's software driver gives Object coordinates wild derivatives on each triangle's edge.
        place = graph.vector("Attribute", out="Vector", attribute_name="position")
        self._place = place * metres_per_unit
        self._normal = graph.vector("NewGeometry", out="Normal")
        x, y, self._height = self._place.parts()
        self._sides = [graph.vector("CombineXYZ", it, self._height) for it in (y, x)]
        parts = self._normal.parts()
        self._slope = graph.math("ARCCOSINE", graph.math("MINIMUM", parts[2], 1))
        x, y, z = (graph.math("POWER", it * it, maps.SIDE_POWER / 2) for it in parts)
        self._side_shares = x / (x + z), y / (x + y + z)

    def finished(self, regions: Regions) -> Graph:
        graph, layers = self._graph, self._layering.layers
        shade = (self._noise_at(self._place / maps.SHADE_SPAN)[2] - 0.5) * maps.SHADE
        shade += (self._noise_at(self._place / maps.BLOTCH_SPAN)[1] - 0.5) * maps.BLOTCH
        colour, (roughness, tilt) = graph.vector("VertexColor", layer_name=COLOURS), self._bare()
        for layer, weight in zip(layers, self._shares(regions), strict=True):
            own = self._projected(layer)
            share = graph.math("MULTIPLY_ADD", own.height, 1 - 1 / maps.BLEND_GAIN, weight)
            share = share.ramp(1 - 0.5 / maps.BLEND_GAIN, maps.BLEND_GAIN)
            tint = graph.math("MULTIPLY_ADD", shade, maps.variety(layer), 1)
            colour = graph.mix(share, colour, tint * own.colour)
            roughness, tilt = (
                graph.mix(share, roughness, own.roughness),
                graph.mix(share, tilt, own.tilt),
            )
        add_surface(graph, colour, roughness, graph.math("NORMALIZE", self._normal + tilt))
        return graph

    def _bare(self) -> tuple[Wire, Wire]:
        return self._graph.math("ADD", 1, 0), self._graph.vector("CombineXYZ")

    def _shares(self, regions: Regions) -> list[Wire]:
        """Of each layer among itself and those under it."""
        graph, terrain = self._graph, self._layering.ground.environment.terrain
        bounds = terrain.bounds if terrain else Bounds(w=1, d=1)
        drawn = [part for it in regions.images for part in self._over(it, bounds).parts()]
        unmasked = 1 - drawn[0] if drawn else graph.math("ADD", 1, 0)
        left, shares = graph.math("ADD", 1, 0), []
        for number, layer in reversed(list(enumerate(self._layering.layers, 1))):
            weight = unmasked * self._mask(layer)
            unmasked = unmasked - weight
            if number in regions.named:
                weight = weight + drawn[1 + regions.named.index(number)]
            shares.append(weight / graph.math("MAXIMUM", left, 1e-4))
            left = left - weight
        return shares[::-1]

    def _mask(self, layer: GroundLayer) -> Wire:
        mask = self._graph.math("ADD", float(layer.everywhere), 0)
        mask = _between(_between(mask, layer.slope, self._slope), layer.height, self._height)
        if patches := layer.noise:
            at = self._place / (patches.size * NOISE_SPAN) + (patch_shift(layer), 0, 0)
            mask = _between(mask, patch_range(patches.share), self._noise_at(at)[0])
        if layer.image:
            mask = mask * self._overlay(layer.image, "EXTEND").parts()[0]
        if layer.paint:
            paint = self._overlay(layer.paint, "CLIP")
            mask = self._graph.mix(paint["Alpha"], mask, paint.parts()[0])
        return mask

    def _projected(self, layer: GroundLayer) -> _Texel:
        look, at = layer.look, self._place / layer.size
        if not look.color_height:
            return _Texel(hex_to_linear(look.color), 0.5, look.roughness, (0, 0, 0))
        swap = self._noise_at(at / maps.SWAP_SPAN)[1].ramp(0.5, maps.SWAP_GAIN)
        texel = self._mixed(swap, *(self._texel(look, it) for it in (at, at * maps.SECOND_SCALE)))
        for side, share, across in zip(self._sides, self._side_shares, (1, 0), strict=True):
            texel = self._mixed(share, texel, self._texel(look, side / layer.size, (across, 2)))
        return texel

    def _texel(self, look: Look, at: Wire, axes: tuple[int, int] = (0, 1)) -> _Texel:
        graph, flat = self._graph, _Texel(hex_to_linear(look.color), 0.5, look.roughness, (0, 0, 0))
        if look.color_height:
            colour = graph.image(self._image_of(look.color_height.url, False), at)
            flat = flat._replace(colour=colour, height=colour["Alpha"])
        if look.normal_roughness:
            normal = graph.image(self._image_of(look.normal_roughness.url, True), at)
            parts = graph.math("MULTIPLY_ADD", normal, 2, -1).parts()
            tilt = graph.vector("CombineXYZ", named=zip(axes, parts, strict=False))
            flat = flat._replace(roughness=normal["Alpha"], tilt=tilt)
        return flat

    def _mixed(self, share: Wire, first: _Texel, second: _Texel) -> _Texel:
        return _Texel(*(self._graph.mix(share, *pair) for pair in zip(first, second, strict=True)))

    def _noise_at(self, at: Wire) -> list[Wire]:
        return self._graph.image(self._noise, at).parts()

    def _overlay(self, overlay: Overlay, extension: str) -> Wire:
        image = self._image_of(overlay.url, True)
        return self._over(image, overlay.bounds, extension)

    def _over(self, image: bpy.types.Image, bounds: Bounds, extension: str = "EXTEND") -> Wire:
        corner = 0.5 - bounds.middle[0] / bounds.w, 0.5 + bounds.middle[1] / bounds.d, 0.5
        at = self._graph.math("MULTIPLY_ADD", self._place, (1 / bounds.w, 1 / bounds.d, 0), corner)
        return self._graph.image(image, at, extension)


def _between(mask: Wire, span: Between | None, value: Wire) -> Wire:
    for edge, way in ((span.low, 1), (span.high, -1)) if span else ():
        if span and edge is not None:
            mask = mask * value.ramp(edge, way / max(span.fade, LEAST_FADE))
    return mask


def road_shader(look: Look, image_of: ImageOf) -> Graph:
    """For a level that comes without the designer's own material."""
    graph = Graph()
    at, normal = graph.vector("TexCoord", out="UV"), graph.vector("NewGeometry", out="Normal")
    colour: Value = hex_to_linear(look.color)
    roughness = graph.math("ADD", look.roughness, 0)
    if look.color_height:
        colour = graph.image(image_of(look.color_height.url, False), at)
    if look.normal_roughness:
        bumps = graph.image(image_of(look.normal_roughness.url, True), at)
        normal, roughness = graph.vector("NormalMap", named={"Color": bumps}), bumps["Alpha"]
    add_surface(graph, colour, roughness, normal)
    return graph
