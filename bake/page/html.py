"""One self-contained HTML page with each lod's picture and figures side by side."""

import base64
from collections.abc import Callable, Sequence
from html import escape

import numpy as np

from bake.geometry.arrays import Array
from bake.report import LodReport, Report
from engine_runtime.png import encode_png

from .marks import page_ending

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
img { width: 100%; border-radius: 6px; background: linear-gradient(#c9d3dc, #8f9ba6) }
strong { color: #d2691e }
"""


def page(report: Report, pictures: dict[str, Sequence[Array]]) -> bytes:
    """`pictures` maps a row's heading to an image for each lod, from 0 to 1 with alpha."""
    full = max(report.levels[0].triangles, 1)
    figures: dict[str, Callable[[LodReport], str]] = {
        "Triangles": lambda lod: f"{lod.triangles:,} ({lod.triangles / full:.1%})",
        "File size": lambda lod: f"{lod.bytes / 1000:,.0f} kB",
        "RMS distance": lambda lod: _length(lod.rms_error),
        "Largest distance": lambda lod: _length(lod.max_error),
        "Draw from": lambda lod: f"{lod.switch_distance:g} m",
        "Recipe": lambda lod: lod.recipe,
        "File": lambda lod: lod.file,
    }
    rows = {
        heading: [_image(image, f"{heading}, level {n}") for n, image in enumerate(images)]
        for heading, images in pictures.items()
    }
    rows |= {name: [escape(tell(lod)) for lod in report.levels] for name, tell in figures.items()}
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
{notes}
<main><table><thead><tr><th></th>{heads}</tr></thead><tbody>
{body}
</tbody></table></main>
""".encode(errors="replace")
    return text + page_ending(text)


def _image(image: Array, description: str) -> str:
    data = base64.b64encode(encode_png(np.round(255 * image.clip(0, 1)).astype(np.uint8))).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{data}">'


def _length(metres: float) -> str:
    return f"{metres:,.2f} m" if metres >= 0.9995 else f"{metres * 1000:.3g} mm"
