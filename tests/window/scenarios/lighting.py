from pathlib import Path

import bpy


def lamp(kind, location, **settings):
    bpy.ops.object.light_add(type=kind, location=location)
    for name, value in settings.items():
        setattr(bpy.context.object.data, name, value)
    return bpy.context.object


def build_dusk(scene):
    tree = scene.world.node_tree
    sky = tree.nodes.new("ShaderNodeTexEnvironment")
    folder = bpy.utils.system_resource("DATAFILES", path="studiolights/world")
    sky.image = bpy.data.images.load(str(Path(folder, "sunset.exr")))
    tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs["Color"])
    tree.nodes["Background"].inputs["Strength"].default_value = 0.15
    scene.view_settings.exposure, scene.view_settings.look = 0.7, "AgX - Punchy"
    scene.eevee.taa_samples = 8
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.ops.mesh.primitive_monkey_add(location=(1.5, 6, 1))
    lamp("SPOT", (2, 4, 4), energy=500, color=(0.3, 0.5, 1)).rotation_euler.x = 0.5
    lamp("AREA", (-5, 8, 1.5), energy=90, color=(1, 0.2, 0.2)).rotation_euler.y = -1.2

    lantern = bpy.data.collections.new("Lantern")
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=(0, 0, 1.2))
    shade = bpy.context.object
    shade.visible_shadow = False
    for part in (shade, lamp("POINT", (0, 0, 1.2), energy=80, color=(1, 0.6, 0.25))):
        part.users_collection[0].objects.unlink(part)
        lantern.objects.link(part)
    for y in (5, 10):
        bpy.ops.object.collection_instance_add(collection="Lantern", location=(-1.5, y, 0))

    bpy.ops.mesh.primitive_cube_add(size=3, location=(5, 9, 1.5))
    bpy.context.object.data.materials.append(fog := bpy.data.materials.new("Mist"))
    nodes = fog.node_tree.nodes
    nodes.remove(nodes["Principled BSDF"])
    glow = nodes.new("ShaderNodeVolumePrincipled")
    glow.inputs["Emission Strength"].default_value = 0.2
    glow.inputs["Emission Color"].default_value = 0.2, 1, 0.4, 1
    fog.node_tree.links.new(glow.outputs[0], nodes["Material Output"].inputs["Volume"])


def settled(window, name):
    yield from window.screenshot(name)
    yield from window.frames(10)
    yield from window.screenshot(name)


def scenario(window):
    playing, space = window.addon("play.viewport_session").ViewportSession, window.space
    with window.viewport():
        build_dusk(bpy.context.scene)
    window.look((0, 0, 1.7), (0, 5, 1.7))
    yield from window.tap("P")
    yield from window.until(
        lambda: playing.current and playing.current.session.game.state.tick, 300
    )
    yield from settled(window, "dusk-play")
    view = space.region_3d
    eye = view.view_location.copy(), view.view_rotation.copy(), space.lens, space.clip_end
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)

    view.view_location, view.view_rotation, space.lens, space.clip_end = eye
    view.view_distance, space.clip_start, space.shading.type = 0, 0.1, "RENDERED"
    space.overlay.show_overlays = space.show_gizmo = False
    space.show_region_header = space.show_region_toolbar = False
    yield from settled(window, "dusk-viewport")
