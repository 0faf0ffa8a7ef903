"""The scene's sun lamp and world, as the level's lighting."""

from collections.abc import Iterable

import bpy
from mathutils import Vector

from blender_addon.core.finite import check_nodes
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import is_version_1, new_object, world_matrix
from blender_addon.core.space import Space, blender_directions, directions, tidy
from blender_addon.core.visibility import Visibility, view_layer_of
from engine_runtime.colour import hex_to_linear, linear_to_hex
from engine_runtime.errors import InputError
from engine_runtime.level.lighting import AFTERNOON, Lighting, Sky, Sun
from engine_runtime.world import World

from .factory_look import has_factory_look

_GRADIENT = "Fieldwalk Sky"
_DIMMEST_SKY = 0.15


def start(scene: bpy.types.Scene) -> None:
    """A designer who has set the World, the colour management or the engine keeps all three."""
    if has_factory_look(scene):
        if scene.world:
            scene.world.use_fake_user = True  # Or saving would drop it.
        build_lighting(scene, Lighting())
    elif scene.world is None:
        scene.world = _build_world(Sky())
    if not _suns(Visibility(scene, view_layer_of(scene)).rendered):
        _build_sun(scene, AFTERNOON)


def read(reading: Reading) -> None:
    sun = None
    if lamp := _sun_lamp(reading):
        x, y, z = map(tidy, directions(-world_matrix(lamp).col[2].xyz.normalized()))
        sun = Sun(
            direction=(x, y, z),
            color=linear_to_hex(lamp.data.color),
            strength=tidy(lamp.data.energy),
            shadows=lamp.data.use_shadow,
        )
    try:
        sky = _read_sky(reading.scene.world)
    except InputError as error:
        reading.refuse(reading.scene.world, error)
        sky = Sky()
    if sun is None and _would_be_black(reading.scene, sky):
        sun, sky = AFTERNOON, Sky()
    reading.update(lighting=Lighting(sun=sun, sky=sky))


def _would_be_black(scene: bpy.types.Scene, sky: Sky) -> bool:
    """As a scene that is lit by lamps alone would. One with our sky or a sun is dark by choice."""
    if is_version_1(scene) or sky_gradient(scene.world) or _suns(scene.objects):
        return False
    return max(hex_to_linear(sky.zenith)) * sky.strength < _DIMMEST_SKY


def restore(restoring: Restoring) -> None:
    build_lighting(restoring.scene, World(restoring.level, restoring.assets).lighting)


def build_lighting(scene: bpy.types.Scene, lighting: Lighting) -> None:
    """Give the scene a new world, a sun lamp if the lighting has one, and EEVEE."""
    scene.render.engine = "BLENDER_EEVEE"
    scene.view_settings.view_transform = "Standard"  # So that colours are shown as they are stored.
    scene.world = _build_world(lighting.sky)
    if lighting.sun:
        _build_sun(scene, lighting.sun)


def sky_gradient(world: bpy.types.World | None) -> bpy.types.ColorRamp | None:
    node = world.node_tree.nodes.get(_GRADIENT) if world and world.node_tree else None
    return node.color_ramp if node else None


def _build_sun(scene: bpy.types.Scene, sun: Sun) -> None:
    light = bpy.data.lights.new("Sun", "SUN")
    light.color, light.energy = hex_to_linear(sun.color), sun.strength
    light.use_shadow = sun.shadows
    above = Space.of(scene).location((0, 40, 0))
    lamp = new_object(scene, "Sun", "", collection="Level", data=light, location=above)
    aim = Vector(blender_directions(sun.direction))
    lamp.rotation_euler = aim.to_track_quat("-Z", "Y").to_euler()


def _sun_lamp(reading: Reading) -> bpy.types.Object | None:
    """The strongest that Blender renders."""
    suns = _suns(reading.visibility.rendered)
    if is_version_1(reading.scene):
        suns = list(filter(reading.is_in_scene, suns))
        if (old := _suns(reading.scene.objects)) and old[0] not in suns:
            cause = "It is disabled in renders or excluded, so it is no longer the level's sun"
            reading.warn(old[0], cause, "Enable it, or delete it")
    finite = [lamp for lamp in suns if reading.is_finite(lamp)]
    return finite[0] if finite else None


def _suns(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """The strongest first."""
    suns = [obj for obj in objects if obj.type == "LIGHT" and obj.data.type == "SUN"]
    return sorted(suns, key=lambda lamp: (lamp.data.energy, lamp.name), reverse=True)


def _read_sky(world: bpy.types.World | None) -> Sky:
    nodes = world.node_tree.nodes if world and world.node_tree else ()
    background = next((node for node in nodes if node.type == "BACKGROUND"), None)
    if not world or background is None:
        return Sky()
    check_nodes(nodes, world.name, "the World")
    colour, strength = background.inputs["Color"], background.inputs["Strength"]
    if gradient := sky_gradient(world):
        horizon, zenith = gradient.elements[0].color, gradient.elements[-1].color
    elif colour.is_linked:
        return Sky()
    else:
        horizon = zenith = colour.default_value
    return Sky(
        zenith=linear_to_hex(zenith),
        horizon=linear_to_hex(horizon),
        strength=tidy(strength.default_value),
    )


def _build_world(sky: Sky) -> bpy.types.World:
    world = bpy.data.worlds.new("Sky")
    world.color = hex_to_linear(sky.horizon)
    nodes = world.node_tree.nodes
    background = next(node for node in nodes if node.type == "BACKGROUND")
    background.inputs["Strength"].default_value = sky.strength

    view = nodes.new("ShaderNodeTexCoord")
    view.location = (background.location.x - 1000, background.location.y)
    colour = add_sky_colour(world.node_tree, view.outputs["Generated"], sky)
    world.node_tree.links.new(colour, background.inputs["Color"])
    return world


def add_sky_colour(
    tree: bpy.types.NodeTree, direction: bpy.types.NodeSocket, sky: Sky
) -> bpy.types.NodeSocket:
    """Nodes for the sky's colour in a direction."""
    kinds = ("ShaderNodeSeparateXYZ", "ShaderNodeMapRange", "ShaderNodeValToRGB")
    axes, rise, ramp = map(tree.nodes.new, kinds)
    for column, node in enumerate((axes, rise, ramp), 1):
        node.location = direction.node.location + Vector((200 * column, 0))
    # The upper half of an S: quick from the horizon, then settling with no visible edge.
    rise.interpolation_type = "SMOOTHSTEP"
    for name, value in {"From Min": -0.7, "From Max": 0.7, "To Min": -1}.items():
        rise.inputs[name].default_value = value
    ramp.name = ramp.label = _GRADIENT
    for stop, colour in zip(ramp.color_ramp.elements, (sky.horizon, sky.zenith), strict=True):
        stop.color = (*hex_to_linear(colour), 1)
    tree.links.new(direction, axes.inputs[0])
    tree.links.new(axes.outputs["Z"], rise.inputs["Value"])
    tree.links.new(rise.outputs[0], ramp.inputs[0])
    return ramp.outputs["Color"]
