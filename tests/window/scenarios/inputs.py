"""Opens a TIFF in metres and a RAW file, shows their panel, and exports a tiled texture."""

import bpy


def scenario(window):
    bpy.ops.fieldwalk.new_level()
    scene, ground = bpy.context.scene, window.addon("ground.current").current_ground
    bpy.ops.fieldwalk.open_heightmap(filepath=str(window.job / "dem.tif"))
    assert abs(ground(scene).height(0, 0) - 60) < 0.01
    window.open_panels()
    yield from window.show_sidebar("FIELDWALK_PT_terrain")
    bpy.ops.fieldwalk.open_heightmap(filepath=str(window.job / "hills.raw"), byte_order="BIG")
    assert abs(ground(scene).height(0, 0) - 32000 / 65535 * 30) < 0.01
    window.look((0, -260, 140), (0, 0, 0))
    yield from window.screenshot("heightmap")

    bpy.ops.mesh.primitive_cube_add()
    material = bpy.data.materials.new("Wall")
    bpy.context.object.data.materials.append(material)
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(window.job / "wall.1001.tga"))
    node.image.source = "TILED"
    tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    loaded = window.addon("core.conversion").read_scene(scene)
    (model,) = loaded.level.models.values()
    (window.job / "crate.glb").write_bytes(loaded.assets.read(model.url))
