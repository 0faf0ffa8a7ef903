"""The cost of audio in a tick, and the speed of the offline render.

./run bench audio [LEVEL SCRIPT]    such as the demo's level/ and walk.json
"""

import io
import math
import statistics
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from engine_runtime.audio.render import WavWriter
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.play.game import Game
from engine_runtime.play.scripts.replay import run_script
from engine_runtime.play.scripts.script import load_script
from engine_runtime.play.sound.system import AudioSystem
from engine_runtime.records import decode
from fieldwalk.tasks.soundtrack import soundtrack
from fieldwalk.tasks.sources import open_source
from tests.support.sound import no_decoder, tone, wav_bytes

TICKS = 3000
DT = 1 / 60


def crowded_level(zones, voices, *, spread):
    """Zones over a square of that half width. All speakers are in earshot, among 2,000 props."""
    rng, assets = np.random.default_rng(1), LazyAssets()
    sounds = {}
    for index in range(32):
        samples = tone(200 + 50 * index, seconds=rng.uniform(2, 9), rate=44100) / 16
        key, data = f"s{index}", wav_bytes(samples, 44100)
        assets.add(key, data.__bytes__)
        sounds[key] = {
            "id": key,
            "bus": f"b{index % 4}",
            "url": key,
            "falloff": {"maxDistance": 90},
        }

    def point(half, height):
        x, z = rng.uniform(-half, half, 2).tolist()
        return [x, height, z]

    def zone(index):
        centre, size = np.array(point(spread, 0)), rng.uniform(5, 25)
        box = {"kind": "box", "min": (centre - size).tolist(), "max": (centre + size).tolist()}
        sphere = {"kind": "sphere", "center": centre.tolist(), "radius": size}
        return {"id": f"z{index}", "sound": f"s{index % 32}", "shape": box if index % 2 else sphere}

    speakers = [
        {"id": f"v{n}", "sound": f"s{n % 32}", "position": point(25, 1.5)} for n in range(voices)
    ]
    level = {
        "audio": {"sounds": sounds, "zones": list(map(zone, range(zones))), "speakers": speakers},
        "models": {"rock": {"url": "rock.glb"}},
        "collision": {"rock": [{"center": [0, 1, 0], "halfExtents": [1, 1, 1]}]},
        "placements": [
            {"id": f"p{n}", "model": "rock", "position": point(250, 0)} for n in range(2000)
        ],
    }
    return LoadedLevel(decode(Level, level), assets)


def tick_times(loaded, *, render=False):
    """CPU milliseconds of the audio system alone, while the listener runs in a circle."""
    game = Game.start(loaded)
    system, times = game.system(AudioSystem), []
    recorder = WavWriter(io.BytesIO(), system.mixer.files, no_decoder)
    system.outputs.append(recorder.follow if render else lambda _mix: None)
    for tick in range(TICKS):
        angle = tick * DT * 8 / 20
        game.state.teleport((20 * math.cos(angle), 0, 20 * math.sin(angle)), angle)
        started = time.thread_time()
        system.tick(DT)
        times.append(1000 * (time.thread_time() - started))
    recorder.close()
    return times


def replay_seconds(source, script_path, *, render):
    """The script's length, and the CPU time from starting the game to the file on disk."""
    loaded, script = open_source(source), load_script(script_path)
    seconds, started = script.total_ticks * script.dt, time.process_time()
    game = Game.start(loaded, script.seed)
    with soundtrack(game, Path("out", "benchmark.wav"), seconds) if render else nullcontext():
        run_script(game, script)
    return seconds, time.process_time() - started


def main():
    print("| Level | Median tick, ms | 99th percentile, ms | Offline render, × real time |")
    print("|---|---|---|---|")
    for label, zones, voices, spread in [
        ("50 zones, 4 voices", 50, 4, 100),
        ("1,000 zones over 500 m, 64 voices", 1000, 64, 250),
        ("1,000 zones over 100 m, 64 voices", 1000, 64, 50),
    ]:
        loaded = crowded_level(zones, voices, spread=spread)
        times = tick_times(loaded)
        speed = 1000 * DT / statistics.mean(tick_times(loaded, render=True))
        median, worst = np.percentile(times, [50, 99])
        print(f"| {label} | {median:.2f} | {worst:.2f} | {speed:.0f} |")
    if len(sys.argv) == 3:
        print()
        for label, render in [("The game alone", False), ("The game and its render", True)]:
            runs = [replay_seconds(*map(Path, sys.argv[1:]), render=render) for _ in range(3)]
            speed = statistics.median(seconds / spent for seconds, spent in runs)
            print(f"{label}: {speed:.0f}× real time")


if __name__ == "__main__":
    main()
