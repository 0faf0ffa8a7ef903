"""Play: the work of a frame beside swapping meshes, the wait to start, and headless speed."""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import restore_scene
from blender_addon.core.space import Space
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.ground.current import refresh
from blender_addon.objects.scatter import preview
from blender_addon.play.preferences import PlayOptions
from blender_addon.play.scene.quality import RenderQuality
from blender_addon.play.session import Session
from blender_addon.play.starting import start_session
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.ground.ground import Ground
from engine_runtime.level.audio import Audio, Sound, SphereShape, Zone
from engine_runtime.level.models import VariantLod, Variants
from engine_runtime.level.placements import Placements
from engine_runtime.lod.variants import UNSEEN, VariantRule
from engine_runtime.play.game import Game
from engine_runtime.play.live import LivePlay
from engine_runtime.play.scripts.replay import run_script
from engine_runtime.play.scripts.script import load_script
from engine_runtime.storage import load_level
from fieldwalk.tasks.sources import open_source
from tests.support.levels.play_levels import TREE, grove
from tests.support.levels.small_levels import silence

ZONES, COLLIDERS, MODELS = 200, 2000, 8
SPRINT = 3.5 * 2.25
VARIANTS = Variants(
    levels=tuple(
        VariantLod(url=url, max_distance=distance)
        for url, distance in zip(TREE.urls, (40, 120, None), strict=True)
    )
)


def large_level(count, *, as_objects=False):
    """terrain-large with instances strewn evenly over it, of which the first model's collide."""
    environment = load_level(Path(__file__).with_name("terrain-large.json")).level.environment
    chance, ground = np.random.default_rng(1), Ground(environment)

    def strewn(count):
        x, z = chance.uniform(-490, 490, (2, count))
        return np.stack([x, ground.heights(x, z), z], axis=1)

    names = ["tree", *(f"bush-{number}" for number in range(1, MODELS))]
    kinds = [0] * COLLIDERS + chance.integers(1, MODELS, count - COLLIDERS).tolist()
    placements = Placements(
        tuple(f"prop{'-' if as_objects else '/'}{row}" for row in range(count)),
        tuple(names[kind] for kind in kinds),
        strewn(count),
        upright_bases(chance.uniform(0, 6.28, count)),
    )
    zones = tuple(
        Zone(id=f"zone-{n}", sound="bed", shape=SphereShape(center=tuple(point), radius=50))
        for n, point in enumerate(strewn(ZONES).tolist())
    )
    loaded = grove(
        environment=environment,
        models=dict.fromkeys(names, replace(TREE, variants=VARIANTS)),
        placements=placements,
        audio=Audio(sounds={"bed": Sound(id="bed", bus="ambience", url="bed.wav")}, zones=zones),
    )
    loaded.assets.add("bed.wav", lambda: silence(48000))
    return loaded


def timed(work, repeats=1):
    """CPU seconds of all threads, and wall seconds, for each call."""
    rows = []
    for _ in range(repeats):
        cpu, wall = time.process_time(), time.perf_counter()
        work()
        rows.append((time.process_time() - cpu, time.perf_counter() - wall))
    return np.array(rows).T


def report_frames(label, work, frames):
    work()
    cpu, wall = timed(work, frames) * 1000
    middle, tail = np.percentile(cpu, (50, 99))
    figures = f"median {middle:.2f}, mean {cpu.mean():.2f}, 99th {tail:.2f} CPU ms; "
    figures += "median {:.2f}, 99th {:.2f} wall".format(*np.percentile(wall, (50, 99)))
    print(f"{label:38} {figures}", flush=True)


def playing(loaded, folder, *, keeps_file=False, circles=False):
    if not keeps_file:
        start_empty_file()
    session = Session(loaded, LivePlay(Game.start(loaded)), PlayOptions(), RenderQuality(), folder)
    bpy.context.window.scene = session.game_scene.scene
    depsgraph, player, path = bpy.context.evaluated_depsgraph_get(), session.game.state.player, []
    for key in "W", "LEFT_SHIFT":
        session.key(key, down=True)

    def frame():
        session.mouse(2 if circles else 3 if len(path) % 600 < 300 else -3, 0)
        session.advance(1 / 60)
        depsgraph.update()
        path.append(player.position)

    report_frames(
        "A frame" if keeps_file else f"{len(loaded.level.placements):,} instances, Fieldwalk",
        frame,
        1800,
    )
    walked = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    drawn = sum(instance.is_instance for instance in depsgraph.object_instances)
    print(f"{'':38} over {walked:.0f} m, with {drawn:,} drawn", flush=True)
    session.close()


def swapping(loaded):
    """One object for each instance, whose mesh is swapped when its level changes."""
    scene, positions = start_empty_file(), loaded.level.placements.positions
    meshes, objects = [bpy.data.meshes.new(url) for url in TREE.urls], []
    rule, eye = VariantRule(VARIANTS), np.array([0.0, 8.0, 0.0])
    lods = np.full(len(positions), UNSEEN, dtype=np.int32)
    lods = rule.lods(lods, np.linalg.norm(positions - eye, axis=1))
    for row, location in enumerate(Space().locations(positions)):
        objects.append(bpy.data.objects.new(str(row), meshes[lods[row]]))
        objects[-1].location = location
        scene.collection.objects.link(objects[-1])
    depsgraph = bpy.context.evaluated_depsgraph_get()
    eye[2] += VARIANTS.hysteresis  # Nothing switches until the camera has gone this far.

    def frame():
        eye[2] += SPRINT / 60
        wanted = rule.lods(lods, np.linalg.norm(positions - eye, axis=1))
        for row in np.flatnonzero(wanted != lods):
            objects[row].data = meshes[wanted[row]]
        lods[:] = wanted
        depsgraph.update()

    report_frames(f"{len(objects):,} instances, swapping meshes", frame, 5)


def first_tick(label, scene):
    sessions = []

    def start():
        sessions.append(session := start_session(scene))
        session.game_scene.props.show_every_look(True)
        session.advance(1 / 60)
        evaluated_depsgraph(session.game_scene.scene)

    refresh(scene)  # As the viewport has by the time P is pressed.
    preview.refresh(scene)
    evaluated_depsgraph(scene)
    (cpu,), (wall,) = timed(start)
    assert sessions[0].game.state.tick == 1
    figures = f"{cpu:.2f} CPU s, {wall:.2f} wall"
    print(f"{'P to first tick, ' + label:38} {figures}", flush=True)
    sessions[0].close()


def headless(demo):
    loaded, script = open_source(demo / "level"), load_script(demo / "walk.json")
    cpu, _ = timed(lambda: run_script(Game.start(loaded, script.seed), script), 3)
    speed = script.total_ticks * script.dt / np.median(cpu)
    print(f"{'Headless demo':38} {speed:.0f}× real time, set-up included")


def main():
    parts = ("frames", "swapping", "start", "demo")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="all of them by default")
    parser.add_argument("--demo", type=Path, help="a folder that fieldwalk demo has written")
    arguments = parser.parse_args()
    wanted = arguments.parts or parts
    with tempfile.TemporaryDirectory() as name:
        for count in 20_000, 100_000:
            if "frames" in wanted:
                playing(large_level(count), Path(name))
            if "swapping" in wanted:
                swapping(large_level(count))
        if "start" in wanted:
            for label, as_objects in ("instanced", False), ("objects", True):
                scene = start_empty_file()
                restore_scene(scene, large_level(20_000, as_objects=as_objects))
                first_tick(f"large, {label}", scene)
        if "demo" in wanted:
            demo = arguments.demo or Path(name)
            if not arguments.demo:
                build = [sys.executable, "-m", "fieldwalk", "demo", "--no-render", "-o", demo]
                subprocess.run(build, check=True, capture_output=True)
            first_tick("demo", open_blend(demo / "demo.blend"))
            headless(demo)


if __name__ == "__main__":
    main()
