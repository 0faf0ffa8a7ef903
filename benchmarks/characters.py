"""Characters: what 200 add to a tick of the rules, and what posing them costs in Blender.

./run bench characters [MODEL.glb]
"""

import os
import sys
import tempfile
import time
from collections import Counter

import bpy
import numpy as np

from blender_addon.blend_files import start_empty_file
from blender_addon.core.visibility import evaluated_depsgraph
from tests.support.scenes.crowd_scene import flat_level, make_imported, showing

COUNT, TICKS, FRAMES = 200, 1200, 60


def milliseconds(work, count):
    """Process CPU time, in all threads: the median, and the 95th percentile."""
    times = []
    for _ in range(count):
        start = time.process_time()
        work()
        times.append(1000 * (time.process_time() - start))
    return "{:7.2f} {:7.2f}".format(*np.percentile(times, (50, 95)))


def crowd_scene(model, spread):
    start_empty_file()
    ops = flat_level()
    if model:
        make_imported(model, height=1.8, count=COUNT, spread=spread)
    else:
        ops.add_figure(count=COUNT, spread=spread)
    bpy.context.object.fieldwalk_character.pause = 1
    return bpy.context.object


def rules(model):
    for label, spread, behaviour in (
        ("wandering, all within 20 m", 20, "WANDER"),
        ("wandering within 60 m", 60, "WANDER"),
        ("following needs, all within 20 m", 20, "NEEDS"),
    ):
        crowd_scene(model, spread).fieldwalk_character.behaviour = behaviour
        for number, need in enumerate(("food", "rest", "fun") * 2):
            location = 14 * np.cos(number), 14 * np.sin(number), 0
            bpy.ops.fieldwalk.add_place(location=location, activity=need, need=need, radius=4)
        with showing() as show:
            show.frame(120)
            print(f"{'A tick, ' + label:52}", milliseconds(show.game.tick, TICKS))


def play(model, label, spread, *, lod):
    crowd_scene(model, spread).fieldwalk_rig.lod.is_on = lod
    with showing() as show:
        show.frame(120)
        depsgraph, ticking = evaluated_depsgraph(show.game_scene.scene), show.game.tick

        def frame():
            ticking()
            show.game_scene.update(show.game.state.camera)
            depsgraph.update()

        tiers = dict(Counter(show.crowd.tiers))
        print(f"{'A frame, ' + label:52}", milliseconds(frame, FRAMES), tiers)
        return show.crowd.posed_model.triangles


def armatures(model):
    """The peer: a copy of the armature and its meshes for each, played by Blender's timeline."""
    root = crowd_scene(model, 0)
    scene, walk = bpy.context.scene, root.fieldwalk_rig.gaits.walk
    for _ in range(COUNT - 1):
        copies = {obj: obj.copy() for obj in root.children_recursive}
        for copy in copies.values():
            copy.parent = copies.get(copy.parent)
            for modifier in copy.modifiers:
                modifier.object = copies[modifier.object]
            scene.collection.objects.link(copy)
    for obj in scene.objects:
        if obj.type == "ARMATURE":
            obj.animation_data.action = walk
    scene.frame_set(1)
    label = "A frame of 200 armatures on Blender's timeline"
    print(
        f"{label:52}", milliseconds(lambda: scene.frame_set(scene.frame_current % 20 + 1), FRAMES)
    )


def starting(model):
    crowd_scene(model, 60)

    def start():
        with showing():
            pass

    with tempfile.TemporaryDirectory() as cache:
        os.environ["FIELDWALK_CACHE"] = cache  # An empty one, so that the model is exported.
        for label in ("Starting play, the first time", "Starting play again"):
            print(f"{label:52}", milliseconds(start, 1)[:7])
    del os.environ["FIELDWALK_CACHE"]


def main():
    model = sys.argv[1] if sys.argv[1:] else None
    print(f"{COUNT} characters{'':38}  median     95%  (ms of CPU)")
    rules(model)
    play(model, "within 60 m", 60, lod=True)
    play(model, "within 20 m", 20, lod=True)
    triangles = play(model, "with no level of detail", 60, lod=False)
    armatures(model)
    starting(model)
    print(f"{triangles:,} triangles each")


if __name__ == "__main__":
    main()
