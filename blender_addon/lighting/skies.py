"""What a World is: plain colours, a picture that can ship as it is, or nodes to bake."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy

from blender_addon.core.space import tidy
from blender_addon.models.images.sources import WHOLE, ImageSource, pictures
from engine_runtime.colour import hex_to_linear, linear_to_hex
from engine_runtime.level.lighting import Sky

from .worlds import sky_gradient

BLACK = Sky(zenith="#000000", horizon="#000000")
_FACTORY_BRIGHTNESS = (0.045, 0.055)
_COLOUR_SPACES = {".hdr": "Linear Rec.709", ".exr": "Linear Rec.709"}
_COLOUR_SPACES |= dict.fromkeys((".png", ".jpg", ".jpeg", ".webp"), "sRGB")


class Picture(NamedTuple):
    source: ImageSource
    strength: float
    turn: float


def output_of(world: bpy.types.World | None) -> bpy.types.Node | None:
    return world.node_tree.get_output_node("EEVEE") if world and world.node_tree else None


def plain_sky(world: bpy.types.World | None) -> Sky | None:
    """None unless it is one colour or Fieldwalk's gradient."""
    if not (output := output_of(world)) or not _feeder(output.inputs["Surface"]):
        return BLACK
    if not (background := _background(output)):
        return None
    colour, strength = (socket.default_value for socket in background.inputs[:2])
    if not (source := _feeder(background.inputs["Color"])):
        return _sky(colour, colour, strength)
    gradient = sky_gradient(world)
    if source.type == "VALTORGB" and source.color_ramp == gradient and len(gradient.elements) == 2:
        return _sky(gradient.elements[0].color, gradient.elements[1].color, strength)
    if source.type == "RGB":
        return _sky(source.outputs[0].default_value, source.outputs[0].default_value, strength)
    return None


def is_unchosen(world: bpy.types.World | None) -> bool:
    """Whether there is none, or only the grey that Blender starts with."""
    if not (world and (sky := plain_sky(world))):
        return not world
    parts = [part * sky.strength for part in hex_to_linear(sky.zenith)]
    return _FACTORY_BRIGHTNESS[0] < min(parts) == max(parts) < _FACTORY_BRIGHTNESS[1]


def release_1_sky(world: bpy.types.World | None) -> Sky:
    """Fieldwalk's own, for any World that is more than colours."""
    nodes = world.node_tree.nodes if world and world.node_tree else ()
    if not (background := next((node for node in nodes if node.type == "BACKGROUND"), None)):
        return Sky()
    colour, strength = background.inputs[:2]
    if gradient := sky_gradient(world):
        horizon, zenith = gradient.elements[0].color, gradient.elements[-1].color
    elif colour.is_linked:
        return Sky()
    else:
        horizon = zenith = colour.default_value
    zenith, horizon = map(linear_to_hex, (zenith, horizon))
    return Sky(zenith=zenith, horizon=horizon, strength=tidy(strength.default_value))


def plain_picture(world: bpy.types.World, frame: int) -> Picture | None:
    """None unless it shows one file as a panorama, at most turned about Z."""
    background = _background(output_of(world))
    texture = background and _feeder(background.inputs["Color"])
    if not (background and texture and texture.type == "TEX_ENVIRONMENT" and texture.image):
        return None
    source, turn = pictures(texture, frame).get(WHOLE), _turn(texture)
    if not source or turn is None or texture.projection != "EQUIRECTANGULAR":
        return None
    if _COLOUR_SPACES.get(source.path.suffix.lower()) != texture.image.colorspace_settings.name:
        return None
    return Picture(source, tidy(background.inputs["Strength"].default_value), tidy(turn))


def _sky(horizon: Sequence[float], zenith: Sequence[float], strength: float) -> Sky:
    peak = max(1, *horizon[:3], *zenith[:3])
    low, high = (linear_to_hex([part / peak for part in it[:3]]) for it in (horizon, zenith))
    return Sky(zenith=high, horizon=low, strength=tidy(strength * peak))


def _background(output: bpy.types.Node) -> bpy.types.Node | None:
    node = _feeder(output.inputs["Surface"])
    is_plain = node and node.type == "BACKGROUND" and not _feeder(node.inputs["Strength"])
    return node if is_plain else None


def _feeder(socket: bpy.types.NodeSocket) -> bpy.types.Node | None:
    """A muted node is given as the output, which no caller takes for a plain one."""
    link = next((it for it in socket.links if not it.is_muted), None)
    if link and link.from_node.type == "REROUTE":
        return _feeder(link.from_node.inputs[0])
    if link and link.from_node.mute:
        return socket.id_data.get_output_node("EEVEE")
    return link.from_node if link else None


def _turn(texture: bpy.types.Node) -> float | None:
    own, socket, turn = texture.texture_mapping, texture.inputs["Vector"], 0.0
    if any((*own.translation, *own.rotation)) or own.scale[:] != (1, 1, 1):
        return None
    if not (node := _feeder(socket)):
        return turn
    if node.type == "MAPPING":
        socket, *settings = node.inputs
        shift, (x, y, z), scale = (it.default_value[:] for it in settings)
        if any(it.is_linked for it in settings) or any((*shift, x, y)) or scale != (1, 1, 1):
            return None
        turn = z if node.vector_type == "TEXTURE" else -z
    outputs = [(it.from_node.type, it.from_socket.name) for it in socket.links if not it.is_muted]
    return turn if outputs == [("TEX_COORD", "Generated")] else None
