"""How like play's picture each engine's is, from the player's eye at the start.

./run bench engines BLEND ...    also puts the pictures side by side in out/engines/
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import fieldwalk
from tests.support.browser import view_in_browser
from tests.support.godot import godot_project, picture_in_godot, run_godot
from tests.support.outside import ROOT, run_fieldwalk

WIDTH, HEIGHT = 640, 360
RENDERERS = {"Forward+": "forward_plus", "Compatibility": "gl_compatibility"}


def in_play(blend, folder):
    (script := folder / "stand.json").write_text('{"seed": "", "ticks": 1}')
    stills = "--frames", folder, "--frame-size", f"{WIDTH}x{HEIGHT}", "--frame-interval", 60
    done = run_fieldwalk("play", blend, "--script", script, "--target", "godot", *stills)
    if done.returncode:
        sys.exit(done.stderr)
    return Image.open(min(folder.glob("*.png"))).convert("RGB")


def pictures(blend):
    with tempfile.TemporaryDirectory() as folder, godot_project() as project:
        found = {"EEVEE": in_play(blend, Path(folder))}
        fieldwalk.export_level(blend, project, target="godot")
        run_godot(project, "--import")
        for name, renderer in RENDERERS.items():
            found[name] = picture_in_godot(project, renderer, (WIDTH, HEIGHT))
        return found | {"three.js": view_in_browser(project)["picture"]}


def save_sheet(found, path):
    sheet = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT))
    for number, (name, picture) in enumerate(found.items()):
        x, y = number % 2 * WIDTH, number // 2 * HEIGHT
        sheet.paste(picture, (x, y))
        ImageDraw.Draw(sheet).text(
            (x + 8, y + 6), name, font_size=18, stroke_width=2, stroke_fill=0
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)


def main():
    print("The mean difference from EEVEE's picture, in sRGB steps")
    for blend in map(Path, sys.argv[1:] or sys.exit(__doc__)):
        found = pictures(blend)
        save_sheet(found, ROOT / "out" / "engines" / f"{blend.stem}.png")
        play = np.asarray(found.pop("EEVEE"), float)
        gaps = (f"{name} {np.abs(np.asarray(it) - play).mean():.1f}" for name, it in found.items())
        print(f"{blend.stem}: {', '.join(gaps)}", flush=True)


if __name__ == "__main__":
    main()
