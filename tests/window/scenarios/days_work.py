import bpy
import numpy as np

TARGETS = ("gltf", "jgengine", "godot")


def shape_land(window, scene):
    ours, terrain = bpy.ops.fieldwalk, scene.fieldwalk_terrain
    ours.new_level()
    terrain.width = terrain.depth = 128
    terrain.height = 2
    ours.add_ground_mesh()
    mesh = bpy.context.object.data
    corners = np.array([vertex.co for vertex in mesh.vertices])
    corners[:, 2] += 14 * (corners[:, 0] / 64) ** 4
    mesh.vertices.foreach_set("co", corners.ravel())
    mesh.update()
    ours.add_road(name="River", preset="RIVER", points=window.points((8, 60), (14, 10), (10, -60)))
    ours.add_road(name="Crossing", points=window.points((-40, -12), (0, -14), (42, -8)))
    ours.add_road(name="Lane", points=window.points((-16, -13), (-20, 20), (-14, 50)))
    ours.add_region(name="Beach", location=(24, -34, 0), material="sand")
    ours.add_region(name="Yard", shape="RECT", location=(-32, -34, 0), material="slate")


def furnish(window):
    ours = bpy.ops.fieldwalk
    with bpy.data.libraries.load(str(window.job / "kit.blend"), link=True, relative=True) as (
        _,
        linked,
    ):
        linked.collections = ["Tree", "Bush", "Rock"]
        linked.node_groups = ["Pick"]
    for x in (-28, -24):
        bpy.ops.object.collection_instance_add(collection="Rock", location=(x, -24, 9))
        ours.drop_to_ground(stay=True)
    wood = window.points((-50, 0), (-4, 0), (-4, 56), (-50, 56))
    ours.add_scatter(name="Wood", model="Tree", points=wood, density=0.008, min_spacing=6)
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=3, y_subdivisions=3, size=14, location=(34, 22, 0)
    )
    bpy.context.object.modifiers.new("Forest", "NODES").node_group = linked.node_groups[0]
    ours.add_sound(filepath=str(window.job / "wind.wav"))
    ours.add_zone(name="Hill", sound="wind", location=(0, 0, 0), radius=30)
    ours.add_zone(name="Water", sound="wind", shape="CURVE", curve="River")
    ours.generate_lods(scope="SCENE", quality="FAST", auto=False)


def export_all(window, suffix):
    for target in TARGETS:
        folder = window.job / f"{target}{suffix}"
        yield from window.finish(
            bpy.ops.fieldwalk.export_level, directory=str(folder), target=target
        )
        assert (folder / "level.json").exists()


def scenario(window):
    def level():
        return window.addon("core.conversion").read_scene(bpy.context.scene).level

    bpy.ops.wm.save_as_mainfile(filepath=str(window.job / "day.blend"))
    with window.viewport():
        shape_land(window, bpy.context.scene)
        furnish(window)
    yield from window.finish(bpy.ops.fieldwalk.bake_lods)
    assert "crossing/bridge-1" in level().placements.ids
    assert sum(bool(model.variants) for model in level().models.values()) >= 3
    window.look((-50, -80, 55), (0, 0, 0))
    yield from window.show_sidebar()
    yield from window.screenshot("day-authored")

    playing = window.addon("play.viewport_session").ViewportSession
    window.addon("core.preferences").preferences().play.quality = "low"
    bpy.context.scene.eevee.use_shadows = False
    yield from window.tap("P")
    yield from window.until(
        lambda: playing.current and playing.current.session.game.state.tick, 300
    )
    player = playing.current.session.game.state.player
    start = player.position
    window.event("W", "PRESS")
    yield from window.until(lambda: abs(player.z - start[2]) + abs(player.x - start[0]) > 0.3)
    window.event("W", "RELEASE")
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)

    # A change that adds preview meshes, taken back and made again with the keys.
    before = level()
    with window.viewport():
        bpy.ops.ed.undo_push(message="Played")
        bpy.ops.fieldwalk.add_road(
            "EXEC_DEFAULT",
            True,
            name="Pond",
            preset="RIVER",
            points=window.points((-30, -50), (-10, -55)),
        )
    yield from window.frames()
    after = level()
    yield from window.tap("Z", ctrl=True)
    yield from window.until(lambda: "Pond" not in bpy.data.objects)
    assert level() == before != after
    yield from window.tap("Z", ctrl=True, shift=True)
    yield from window.until(lambda: "Pond" in bpy.data.objects)
    assert level() == after

    yield from export_all(window, "")
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(window.job / "day.blend"))
    yield from window.frames()
    yield from export_all(window, "-again")
    yield from window.screenshot("day-reopened")
