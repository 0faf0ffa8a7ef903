"""For `terrain brush`: strokes of Blender's own brush on the large level, in a real window."""

import statistics
import time

import bpy


def scenario(window):
    bpy.ops.wm.open_mainfile(filepath=str(window.job / "large.blend"), load_ui=False)
    current, times = window.addon("ground.current"), []
    window.look((0, -90, 110), (0, 0, 0))
    yield from window.frames()
    with window.viewport():
        current.refresh(bpy.context.scene)
        bpy.ops.fieldwalk.paint_ground_layer()
        current.refresh(bpy.context.scene)
        for row in range(9):
            places = [(400 + 12 * step, 200 + 30 * row) for step in range(5)]
            dab = {"name": "", "location": (0, 0, 0), "pressure": 1, "size": 50, "time": 0}
            dab |= {"x_tilt": 0, "y_tilt": 0, "is_start": False}
            start = time.perf_counter()
            bpy.ops.paint.image_paint(
                stroke=[dab | {"mouse": it, "mouse_event": it} for it in places]
            )
            bpy.context.view_layer.update()
            current.refresh(bpy.context.scene)
            times.append(1000 * (time.perf_counter() - start))
    assert any(bpy.context.scene.fieldwalk_layers.layers[-1].paint.pixels[:]), "nothing was painted"
    window.space.shading.type = "SOLID"
    text = f"a stroke of five dabs, until it can be drawn: {statistics.median(times):.0f} ms"
    (window.job / "brush.txt").write_text(text)
