"""What movers add to a tick, beside the same level with all of them still.

./run bench movers
"""

import time

import bpy

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene
from tests.support.levels.mesh_courses import hold
from tests.support.scenes.movers import block, playing, slid, yard

TICKS = 600


def milliseconds(work, count=1):
    started = time.process_time()
    work()
    return 1000 * (time.process_time() - started) / count


def main():
    print("movers  state   read, ms   tick on one, ms   tick apart, ms")
    for count in (1, 100):
        scene = start_empty_file()
        bpy.ops.fieldwalk.new_level()
        yard(scene)
        places = [(4 * (number % 10), 4 * (number // 10)) for number in range(count)]
        lifts = [block("Lift", (x - 1, y - 1, 0), (x + 1, y + 1, 0.2)) for x, y in places]
        for start in ("STILL", "LOOP"):
            for lift in lifts:
                if not lift.animation_data:
                    slid(lift, (0, 0, 6), 10)
                lift.fieldwalk_mover.start = start
            read = milliseconds(lambda scene=scene: read_scene(scene))
            games = playing(scene, z=0.2), playing(scene, -9, -9)
            on, apart = (milliseconds(lambda it=it: hold(it, TICKS), TICKS) for it in games)
            print(f"{count:6}  {start:6} {read:9.0f} {on:17.2f} {apart:16.2f}")


if __name__ == "__main__":
    main()
