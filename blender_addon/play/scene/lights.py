"""Lights a game's scene: with copies of the designer's own lamps and World, if they are at hand."""

from typing import Any

import bpy
from mathutils import Matrix

from blender_addon.core.scene import GENERATED, by_session_uid
from blender_addon.core.space import Space
from blender_addon.game_view.view import ViewContext
from blender_addon.lighting.lamps import light_of, place
from blender_addon.lighting.restoring import add_sun, build_surroundings
from blender_addon.lighting.worlds import sky_world
from blender_addon.models.files.scene_assets import SceneAssets, SceneLights

_VIEW_SETTINGS = (
    "view_transform", "look", "exposure", "gamma", "use_curve_mapping", "use_white_balance",
    "white_balance_temperature", "white_balance_tint",
)  # fmt: skip


def light(context: ViewContext) -> dict[str, bpy.types.Object]:
    """Gives the lamps, probes and volumes by id."""
    lights = SceneAssets(context.loaded.assets).lights
    if lights and (source := by_session_uid(lights.scene, bpy.data.scenes)):
        return _copy_from(source, lights, context)
    scene, state = context.scene, context.game.state
    lighting, lamps = state.world.lighting, {}
    for problem in build_surroundings(scene, lighting, context.loaded.assets):
        state.report(problem)
    if not lighting.panorama:
        _lighten_probe(scene)
    if lighting.sun:
        add_sun(scene, lighting.sun)
    for lamp in lighting.lamps:
        lamps[lamp.id] = context.add("Lamp", light_of(lamp, "Lamp", context.space))
        place(lamps[lamp.id], lamp, context.space)
    return lamps


def _lighten_probe(scene: bpy.types.Scene) -> None:
    """A smooth sky needs only a small probe, and has no second sun to cast shadows."""
    scene.eevee.gi_cubemap_resolution = scene.world.probe_resolution = "128"
    scene.world.sun_threshold = 0


def _copy_from(
    source: bpy.types.Scene, lights: SceneLights, context: ViewContext
) -> dict[str, bpy.types.Object]:
    scene, metres = context.scene, Space.of(source).metres_per_unit
    scene.render.engine, scene.render.filter_size = "BLENDER_EEVEE", source.render.filter_size
    scene.render.anisotropic_filter = source.render.anisotropic_filter
    _copy_settings(source.eevee, scene.eevee, metres)
    _copy_settings(source.eevee.ray_tracing_options, scene.eevee.ray_tracing_options, metres)
    _copy_colour_management(source, scene)
    lighting = context.game.state.world.lighting
    if not lights.has_world:
        scene.world = sky_world(lighting.sky)
    elif source.world:
        scene.world = source.world.copy()
        scene.world.animation_data_clear()
    has_probes, copies, datas = False, {}, dict[bpy.types.ID, bpy.types.ID]()
    originals = {obj.session_uid: obj for obj in bpy.data.objects}
    for identifier, session_uid, matrix in lights.objects:
        obj = copies[identifier] = _free_copy(originals[session_uid])
        placing = Matrix.Scale(metres, 4) @ Matrix(matrix.tolist())
        has_probes |= obj.type == "LIGHT_PROBE"
        if obj.type == "LIGHT":
            obj.data = datas[obj.data] = datas.get(obj.data) or _light_in_metres(obj.data, metres)
            placing @= Matrix.Scale(1 / metres, 4)
        obj.matrix_world = placing
        scene.collection.objects.link(obj)
    if scene.world and not (lighting.panorama or has_probes):
        _lighten_probe(scene)
    return copies


def _free_copy(original: bpy.types.Object) -> bpy.types.Object:
    """Tied to nothing in the designer's scene. A probe's copy keeps what was baked."""
    obj = original.copy()
    obj.animation_data_clear()
    obj.constraints.clear()
    obj.parent, obj.hide_viewport, obj.hide_render = None, False, False
    obj.delta_location, obj.delta_scale = (0, 0, 0), (1, 1, 1)
    obj.delta_rotation_euler, obj.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
    obj.light_linking.receiver_collection = obj.light_linking.blocker_collection = None
    obj.fieldwalk.role = GENERATED
    return obj


def _light_in_metres(original: bpy.types.Light, metres: float) -> bpy.types.Light:
    light = original.copy()
    light.animation_data_clear()
    if metres != 1 and light.type != "SUN":
        _copy_settings(original, light, metres, lengths_only=True)
        light.energy *= metres**2 if light.normalize else 1
    return light


def _copy_settings(source: Any, target: Any, metres: float, *, lengths_only: bool = False) -> None:
    for setting in source.bl_rna.properties:
        name, is_length = setting.identifier, setting.unit == "LENGTH"
        if not setting.is_readonly and (is_length or not lengths_only):
            value = getattr(source, name)
            if setting.type != "ENUM" or value != "":  # An old file may hold one that is gone.
                setattr(target, name, value * metres if is_length else value)


def _copy_colour_management(source: bpy.types.Scene, scene: bpy.types.Scene) -> None:
    scene.display_settings.display_device = source.display_settings.display_device
    own, view = source.view_settings, scene.view_settings
    for name in _VIEW_SETTINGS:
        setattr(view, name, getattr(own, name))
    if own.use_curve_mapping:
        for name in ("black_level", "white_level", "tone", "extend"):
            setattr(view.curve_mapping, name, getattr(own.curve_mapping, name))
        for wanted, curve in zip(own.curve_mapping.curves, view.curve_mapping.curves, strict=True):
            while len(curve.points) < len(wanted.points):
                curve.points.new(0.5, 0.5)
            for stored, point in zip(wanted.points, curve.points, strict=True):
                point.location, point.handle_type = stored.location, stored.handle_type
        view.curve_mapping.update()
