import bpy
from mathutils import Matrix


def block(name, low, high, material):
    bpy.ops.mesh.primitive_cube_add(size=1, location=low)
    obj = bpy.context.object
    size = [b - a for a, b in zip(low, high, strict=True)]
    obj.data.transform(Matrix.Diagonal((*size, 1)) @ Matrix.Translation((0.5, 0.5, 0.5)))
    obj.name = name
    obj.data.materials.append(material)
    return obj


def procedural(name, kind, colour):
    tree = (material := bpy.data.materials.new(name)).node_tree
    pattern, ramp = tree.nodes.new(kind), tree.nodes.new("ShaderNodeValToRGB")
    ramp.color_ramp.elements[1].color = colour
    tree.links.new(pattern.outputs["Factor"], ramp.inputs[0])
    tree.links.new(ramp.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def build_house():
    plaster = bpy.data.materials.new("Plaster")
    for low, high in (
        ((-3, 2, 0), (-0.5, 2.2, 3)),
        ((0.5, 2, 0), (6, 2.2, 3)),
        ((-3, 2, 0), (-2.8, 9, 3)),
        ((-3, 9, 0), (2, 9.2, 3)),
        ((2, 5, 0), (2.2, 9, 3)),
        ((2, 5, 0), (6, 5.2, 3)),
        ((6, 2, 0), (6.2, 5.2, 3)),
    ):
        block("Wall", low, high, plaster)
    tiles = procedural("Tiles", "ShaderNodeTexChecker", (0.5, 0.5, 0.4, 1))
    block("Floor", (-9, -6, -1), (9, 12, 0), tiles)
    oak = procedural("Oak", "ShaderNodeTexWave", (0.6, 0.25, 0.08, 1))
    door = block("Door", (-0.5, 2, 0), (0.5, 2.1, 2.4), oak)
    for frame, door.rotation_euler.z in ((25, 1.6), (1, 0)):
        door.keyframe_insert("rotation_euler", frame=frame)
    door.fieldwalk_mover.start = "INTERACT"
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0, 0.5))
    bpy.context.object.data.energy = 4
    return door


def scenario(window):
    playing, scene = window.addon("play.viewport_session").ViewportSession, bpy.context.scene
    select_only = window.addon("core.scene").select_only
    window.addon("core.preferences").preferences().play.quality = "low"
    window.open_panels()
    window.look((9, -9, 13), (1, 5, 0))
    with window.viewport():
        door = build_house()
        bpy.ops.fieldwalk.add_spawn()
        bpy.context.object.location, bpy.context.object.rotation_euler.z = (0, 0.6, 0), 3.1416
        scene.cursor.location, scene.fieldwalk_baking.density = (0, 6, 1), 32
        bpy.ops.fieldwalk.fit_zone_to_room()
        bpy.ops.fieldwalk.add_footstep(material="Tiles", sound="step-stone")
    yield from window.show_sidebar("FIELDWALK_PT_zone")
    yield from window.screenshot("house-room")
    select_only(bpy.context, door)
    yield from window.show_sidebar(
        "FIELDWALK_PT_mover", "FIELDWALK_PT_sky", "FIELDWALK_PT_materials"
    )
    yield from window.screenshot("house-door")

    window.move_to(window.centre[0] - 200, window.centre[1])
    yield from window.tap("P")
    yield from window.until(
        lambda: playing.current and playing.current.session.game.state.tick, 300
    )
    game, meshes = playing.current.session.game, playing.current.session.game_scene.context.meshes
    yield from window.until(lambda: not meshes.is_baking, 300)
    assert not game.state.problems, game.state.problems
    yield from window.screenshot("house-closed")
    yield from window.tap("E")
    yield from window.until(lambda: game.read("mover:door:progress") == 1)
    yield from window.screenshot("house-open")
    window.event("W", "PRESS")
    yield from window.until(lambda: game.read("zone:room") == 1 and game.read("played:step-stone"))
    window.event("W", "RELEASE")
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)
    assert door.rotation_euler.z == 0 and len(bpy.data.materials["Oak"].node_tree.nodes) == 4
