"""One self-contained HTML page with each lod's picture and figures side by side."""

import base64
from collections.abc import Callable
from html import escape

from bake.geometry.arrays import Array
from bake.report import LodReport, Report
from engine_runtime.png import encode_png

from .marks import page_ending
from .thumbnails import LARGEST, Thumbnails

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { margin: 2rem auto; padding: 0 1.5rem; max-width: 90rem }
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere }
main { overflow-x: auto }
table { border-collapse: collapse; table-layout: fixed; width: 100% }
th, td { padding: .35rem .6rem; text-align: left; vertical-align: top }
tr { border-bottom: 1px solid #8884 }
td { overflow-wrap: anywhere; font-variant-numeric: tabular-nums }
tr > :first-child { width: 9rem; font-weight: 400; opacity: .7 }
thead th + th { width: 11rem }
h2 { font-size: 1.15rem; margin: 1.5rem 0 .3rem }
section { display: flex; flex-wrap: wrap; gap: 1rem; align-items: flex-start }
label { cursor: pointer; max-width: 100% }
label img { display: block; max-width: 100% }
label b { display: inline-block; min-width: 5.5rem }
input:checked ~ .lod, input:checked ~ * .lod { display: none }
input:not(:checked) ~ .source, input:not(:checked) ~ * .source { display: none }
.close { width: 100% }
img { border-radius: 6px; background: linear-gradient(#c9d3dc, #8f9ba6) }
strong { color: #d2691e }
"""


def page(report: Report, thumbnails: Thumbnails | None) -> bytes:
    full = max(report.levels[0].triangles, 1)
    figures: dict[str, Callable[[LodReport], str]] = {
        "Triangles": lambda lod: f"{lod.triangles:,} ({lod.triangles / full:.1%})",
        "Draws": lambda lod: f"{lod.draws:,}",
        "File size": lambda lod: f"{lod.bytes / 1000:,.0f} kB",
        "Draw from": lambda lod: f"{lod.switch_distance:g} m",
        "Size on screen": lambda lod: _optional(lod.screen_size, "{:,.0f} px"),
        "Image error there": lambda lod: _optional(lod.image_error, "{:.1f} of 255"),
        "Overdraw": lambda lod: _optional(lod.overdraw, "{:.1f} layers"),
        "Atlas": lambda lod: (lod.atlas or "").replace("x", " × "),
        "RMS distance": lambda lod: _length(lod.rms_error),
        "Largest distance": lambda lod: _length(lod.max_error),
        "Recipe": lambda lod: lod.recipe,
        "File": lambda lod: lod.file,
    }
    pictures = [thumbnails.close_up(n) for n in range(len(report.levels))] if thumbnails else []
    rows = {
        heading: [_image(both[row], f"{heading}, level {n}") for n, both in enumerate(pictures)]
        for row, heading in enumerate(("Shaded", "Edges"))
    }
    rows |= {name: [escape(tell(lod)) for lod in report.levels] for name, tell in figures.items()}
    rows = {name: cells for name, cells in rows.items() if any(cells)}
    if any(lod.missed for lod in report.levels):
        rows["Target missed"] = [
            f"<strong>{escape(v.missed or '')}</strong>" for v in report.levels
        ]
    size = " × ".join(_length(high - low) for low, high in zip(*report.bounds, strict=True))
    heads = "".join(f"<th>Level {number}</th>" for number in range(len(report.levels)))
    body = "\n".join(
        f'<tr><th scope="row">{name}</th><td>{"</td><td>".join(cells)}</td></tr>'
        for name, cells in rows.items()
    )
    notes = "".join(f"<p><strong>{escape(note)}</strong></p>" for note in report.notes)
    text = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{escape(report.source)}: levels of detail</title>
<style>{_STYLE}</style>
<h1>{escape(report.source)}</h1>
<p>{size}. Baked by Fieldwalk at quality “{report.quality}” with {escape(report.library)}.</p>
{notes}{_images_line(report)}
<main>{_flips(report, thumbnails) if thumbnails else ""}
<h2>Close up, and the figures</h2>
<table><thead><tr><th></th>{heads}</tr></thead><tbody>
{body}
</tbody></table></main>
""".encode(errors="replace")
    return text + page_ending(text)


def _flips(report: Report, thumbnails: Thumbnails) -> str:
    """Each lod over the source, both at the size at which it takes over. A click swaps them."""
    blocks = []
    for number, lod in enumerate(report.levels):
        if not lod.screen_size:
            continue
        pictures = (
            _image(thumbnails.at_size(shown, lod.screen_size), name, kind)
            for shown, name, kind in ((number, f"Level {number}", "lod"), (0, "Source", "source"))
        )
        smaller = f", shown at {LARGEST}" if lod.screen_size > LARGEST else ""
        blocks.append(
            f'<label><input type="checkbox"><span><b class="lod">Level {number}</b>'
            f'<b class="source">The source</b> at {lod.switch_distance:g} m: '
            f"{lod.screen_size:,.0f} px{smaller}</span>{''.join(pictures)}</label>"
        )
    heading = "<h2>Where each level takes over</h2><p>Click one to flip it to the source.</p>"
    return f"{heading}<section>{''.join(blocks)}</section>" if blocks else ""


def _images_line(report: Report) -> str:
    size = sum(image.bytes for image in report.images) / 1000
    return f"<p>The source's images, {size:,.0f} kB, are in files beside the levels.</p>" * bool(
        size
    )


def _optional(value: float | None, pattern: str) -> str:
    return "" if value is None else pattern.format(value)


def _image(image: Array, description: str, kind: str = "close") -> str:
    data = base64.b64encode(encode_png(image)).decode()
    return f'<img class="{kind}" alt="{description}" src="data:image/png;base64,{data}">'


def _length(metres: float) -> str:
    return f"{metres:,.2f} m" if metres >= 0.9995 else f"{metres * 1000:.3g} mm"
