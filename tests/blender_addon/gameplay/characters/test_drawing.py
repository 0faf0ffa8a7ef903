import json
import re
from collections import Counter
from dataclasses import replace

import bpy
import numpy as np
import pytest
from scipy.spatial import KDTree

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from engine_runtime.level import FolderAssets, Level, LoadedLevel
from engine_runtime.level.gameplay.characters import Characters
from engine_runtime.level.models import Model
from engine_runtime.play.camera import Camera
from engine_runtime.records import decode
from tests.support.file_state import changes, file_state
from tests.support.outside import ROOT, public_model
from tests.support.scenes.crowd_scene import flat_level, make_imported, showing


@pytest.fixture
def ops(empty_scene):
    return flat_level()


def as_blender_poses(root, action, seconds):
    """The vertices of the designer's own objects at that moment."""
    for obj in root.children_recursive:
        for block in (obj, getattr(obj.data, "shape_keys", None)):
            if data := block and block.animation_data:
                strips = [strip for track in data.nla_tracks for strip in track.strips]
                slot = next((it.action_slot for it in strips if it.action == action), None)
                data.action = action
                data.action_slot = slot or data.action_slot
    frame = action.frame_range[0] + seconds * bpy.context.scene.render.fps
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj.evaluated_get(depsgraph) for obj in root.children_recursive if obj.type == "MESH"]
    return np.array(
        [obj.matrix_world @ vertex.co for obj in meshes for vertex in obj.data.vertices]
    )


def apart(first, second):
    return max(KDTree(first).query(second)[0].max(), KDTree(second).query(first)[0].max())


def set_graph(*layers):
    text = bpy.context.object.fieldwalk_rig.graph = bpy.data.texts.new("graph")
    text.from_string(json.dumps({"layers": list(layers)}))


def layer(name, clip, state=None, **more):
    states = {"only": {"kind": "clip", "clip": clip} | (state or {})}
    return {"id": name, "entry": "only", "states": states, "transitions": []} | more


def posed(ticks, *layers):
    set_graph(*layers)
    with showing() as show:
        show.frame(ticks - 1)
        return show.bodies()[0]


def add_figure(ops, **options):
    ops.add_figure(**{"behaviour": "STAND"} | options)
    form = bpy.context.object.fieldwalk_character
    form.variation, form.gesture = 0, ""
    return bpy.context.object


@pytest.mark.parametrize(
    ("file", "clip"),
    [
        ("fox.glb", "Run"),
        ("knight.glb", "Cheer"),
        ("alien.glb", None),
        ("morph_stress.gltf", "TheWave"),
    ],
)
def test_a_public_model_is_posed_as_blender_poses_it(ops, file, clip):
    root = make_imported(public_model(file), behaviour="STAND", height=1.5)
    root.fieldwalk_character.variation = 0
    root.location, root.rotation_euler.z = (2, 3, 0), 1
    gaits = root.fieldwalk_rig.gaits
    action = gaits.idle = bpy.data.actions[clip] if clip else gaits.idle
    root.fieldwalk_rig.one_shots.clear()
    with showing() as show:
        (first,) = show.bodies()
        show.frame(29)
        (body,) = show.bodies()
    if action:
        assert apart(body, first) > 0.02
        # The GLB holds a sample for each frame, and straight lines between them.
        assert apart(body, as_blender_poses(root, action, 0.5)) < 0.02
    else:
        assert np.array_equal(first, body)
        assert np.ptp(body[:, 2]) == pytest.approx(1.5, rel=0.3)


def test_clips_are_chosen_by_their_names(ops):
    rig = make_imported(public_model("knight.glb")).fieldwalk_rig
    chosen = [action.name for action in (rig.gaits.idle, rig.gaits.walk, rig.gaits.run)]
    assert chosen == ["Idle", "Walking_A", "Running_A"]
    assert {row.name: row.action.name for row in rig.one_shots} == {
        "cheer": "Cheer",
        "death": "Death_A",
    }
    level = read_scene(bpy.context.scene).level
    assert len(next(iter(level.characters.rigs.values())).clips) == len(bpy.data.actions) > 70
    assert not len(level.placements)


@pytest.mark.parametrize(
    ("file", "clip"), [("fox.glb", "Walk"), ("orc_meshopt.glb", "Walk"), ("truck/truck.glb", None)]
)
def test_a_level_from_elsewhere_plays_its_own_glb_and_imports(empty_scene, file, clip):
    path = public_model(file)
    rig = {"animation": {"states": {"idle": clip}}, "clips": {"Walk": {"duration": 0.7}}}
    cast = [{"id": "it", "model": "m", "position": [0, 0, 4]}]
    level = Level(
        models={"m": Model(url=path.name, target_height=1.2, lod=False)},
        characters=decode(Characters, {"rigs": {"m": rig}, "cast": cast}),
    )
    loaded = LoadedLevel(level, FolderAssets(path.parent))
    with showing(loaded) as show:
        (first,) = show.bodies()
        show.frame(14)
        (body,) = show.bodies()
        assert show.game.state.problems == []
    assert np.ptp(body[:, 2]) == pytest.approx(1.2, rel=0.25)
    assert (apart(first, body) > 0.02) == bool(clip)
    assert restore_scene(start_empty_file(), loaded) == []
    with showing() as show:
        show.frame(14)
        assert apart(show.bodies()[0], body) < 0.02


def test_a_node_animated_model_moves_near_and_in_the_crowd(ops):
    bpy.ops.mesh.primitive_cube_add(size=1, location=(5, 0, 0.5))
    base = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(size=0.4, location=(0, 0, 1))
    lid = bpy.context.object
    lid.parent = base
    for frame, height in ((1, 1), (25, 2)):
        lid.location.z = height
        lid.keyframe_insert("location", frame=frame)
    base.select_set(True)
    ops.make_character(behaviour="STAND")
    bpy.context.object.fieldwalk_character.variation = 0
    with showing() as show:
        show.frame(29)
        assert show.bodies()[0][:, 2].max() == pytest.approx(2.2, abs=0.01)
        show.frame(0, Camera((0, 0, 90)))
        assert show.crowd.tiers == ["crowd"]
        assert show.bodies()[0][:, 2].max() == pytest.approx(2.2, abs=0.05)
        assert show.bodies()[0][:, 0].mean() == pytest.approx(5)


def test_a_masked_layer_moves_only_its_bones_and_weight_and_additive_count(ops):
    add_figure(ops)
    walk, wave = posed(45, layer("a", "Walk")), posed(45, layer("a", "Wave"))
    both = posed(45, layer("a", "Walk"), layer("b", "Wave", mask=["arm."]))
    half = posed(45, layer("a", "Walk"), layer("b", "Wave", mask=["arm."], weight=0.5))
    added = posed(45, layer("a", "Walk"), layer("b", "Wave", additive=True))
    legs, hand = walk[:, 2] < 0.5, np.argmax(wave[:, 2] - walk[:, 2])
    assert apart(walk[legs], wave[legs]) > 0.1
    for mixed in (both, half, added):
        assert mixed[legs] == pytest.approx(walk[legs], abs=1e-3)
    assert both[hand, 2] == pytest.approx(wave[hand, 2], abs=0.1)
    assert walk[hand, 2] + 0.1 < half[hand, 2] < both[hand, 2] - 0.1
    assert added[hand, 2] > walk[hand, 2] + 0.5


def test_a_blend_lies_between_its_clips(ops):
    row = add_figure(ops).fieldwalk_character.params.add()
    row.name, row.value = "joy", 0.5
    blend = layer("a", "Idle")
    points = [{"at": 0, "clip": "Idle"}, {"at": 1, "clip": "Wave"}]
    blend["states"]["only"] = {"kind": "blend1D", "param": "joy", "points": points}
    idle, mixed, wave = (posed(45, it) for it in (layer("a", "Idle"), blend, layer("a", "Wave")))
    hand = np.argmax(wave[:, 2] - idle[:, 2])
    assert idle[hand, 2] + 0.1 < mixed[hand, 2] < wave[hand, 2] - 0.1


def test_root_motion_moves_the_character_once_and_not_its_mesh_as_well(ops):
    add_figure(ops)
    armature = bpy.data.objects["Figure Rig"]
    armature.animation_data.action = None
    for frame, forward in ((1, 0), (25, -3)):
        armature.pose.bones["root"].location.y = forward
        armature.pose.bones["root"].keyframe_insert("location", frame=frame)
    armature.animation_data.action.name = "Slide"
    set_graph(layer("a", "Slide", {"rootMotion": True}))
    with showing() as show:
        show.frame(89)
        assert show.game.read("character:figure:z") == pytest.approx(4.5, abs=0.01)
        for camera in (None, Camera((90, 0, 0))):
            show.frame(0, camera)
            assert show.bodies()[0][:, 1].mean() == pytest.approx(-4.5, abs=0.06)


def test_rigs_pose_at_full_half_and_quarter_rate(ops):
    add_figure(ops, location=(1, 5, 0)).fieldwalk_rig.lod.crowd_distance = 100
    for x, y in ((3, 20), (5, 50)):
        ops.add_character(like="Figure", location=(x, y, 0), behaviour="STAND")
    with showing() as show:
        seen = [set(), set(), set()]
        for _ in range(24):
            show.frame()
            for poses, body in zip(seen, show.bodies(), strict=True):
                poses.add(body.tobytes())
        assert show.crowd.tiers == ["full", "half", "quarter"]
    assert [len(poses) for poses in seen] == pytest.approx([24, 12, 6], abs=1)


def test_nobody_past_the_capacity_disappears_and_hysteresis_holds(ops):
    add_figure(ops, location=(0, 60, 0), count=30, spread=4).fieldwalk_rig.lod.crowd_capacity = 12
    with showing() as show:
        assert Counter(show.crowd.tiers) == {"crowd": 12, "quarter": 18}
        member = show.crowd.members[0]
        x, y, z = member.body.position
        for distance, tier in ((24, "crowd"), (22, "half"), (24, "half"), (5, "full"), (90, None)):
            show.frame(1, Camera((x, y, z + distance)))
            assert tier in (None, show.crowd.tiers[0])
            feet = sorted(it.body.x for it in show.crowd.members)
            assert [body[:, 0].mean() for body in show.bodies()] == pytest.approx(feet, abs=0.05)
        assert [line.value for line in show.view.hud()] == ["0 full, 0 half, 18 quarter rate", "12"]


def test_they_can_be_picked_near_and_far_and_stop_when_paused(ops):
    add_figure(ops, name="Folk", location=(0, 10, 0), count=3, spread=5, behaviour="WANDER")
    with showing() as show:
        show.frame(200)
        for height, tier in ((6, "full"), (60, "crowd")):
            for member in show.crowd.members:
                above = Camera((member.body.x, height, member.body.z), 0, -np.pi / 2)
                show.frame(0, above)
                picked = show.game_scene.pick(above)
                assert (picked.id, picked.name) == (member.id, "Folk")
            assert tier in show.crowd.tiers
            before = np.array(show.bodies())
            for _ in range(5):
                show.frame(0, above, paused=True)
            assert np.array_equal(before, show.bodies())
            show.frame(10, replace(above))
            assert not np.array_equal(before, show.bodies())


def test_play_leaves_the_file_as_it_was(ops):
    add_figure(ops, count=3)
    make_imported(public_model("fox.glb"), height=1)
    loaded, before = read_scene(bpy.context.scene), file_state()
    with showing(loaded) as show:
        show.frame(10, Camera((0, 0, 90)))
    assert not changes(before, file_state())


def test_the_manuals_examples_work(ops):
    manual = (ROOT / "docs/gameplay/characters.md").read_text(encoding="utf-8")
    graph, script = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)
    exec(script, {"bpy": bpy})
    assert len(read_scene(bpy.context.scene).level.characters.cast) == 2
    bpy.data.objects["Folk"].hide_render = True
    text = bpy.data.objects["Folk"].fieldwalk_rig.graph = bpy.data.texts.new("graph")
    text.from_string(graph)
    with showing() as show:
        (before,) = show.bodies()
        show.frame(45)
        assert show.game.read("character:guard:state:arms") == "wave"
        assert (show.bodies()[0] - before)[:, 2].max() > 0.5
