"""Runs inside Blender: installs the zip, then steps one scenario from a timer."""

import importlib
import os
import runpy
import time
import traceback
from contextlib import closing
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

JOB = Path(os.environ["FIELDWALK_JOB"])
EXTENSION = "bl_ext.user_default.fieldwalk"


class Window:
    """What a scenario drives. Methods that take time are generators: `yield from` them."""

    job = JOB

    def __init__(self):
        self.drawn = 0
        self.pointer = self.centre
        bpy.types.SpaceView3D.draw_handler_add(self._count_frame, (), "WINDOW", "POST_PIXEL")

    def _count_frame(self):
        self.drawn += 1

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        viewports = [area for area in self.window.screen.areas if area.type == "VIEW_3D"]
        return max(viewports, key=lambda area: area.width * area.height)

    @property
    def space(self):
        return self.area.spaces.active

    @property
    def centre(self):
        return self.area.x + self.area.width // 2, self.area.y + self.area.height // 2

    def region(self, kind="WINDOW"):
        return next(region for region in self.area.regions if region.type == kind)

    def viewport(self):
        """`with window.viewport():` calls operators as the viewport's own menus do."""
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.region())

    def addon(self, module):
        return importlib.import_module(f"{EXTENSION}.{module}")

    def install(self, archive):
        bpy.ops.extensions.package_install_files(
            filepath=str(archive), repo="user_default", enable_on_install=True
        )

    def points(self, *corners):
        """For an operator that takes a line on the ground."""
        return [{"name": "", "co": (x, y, 0)} for x, y in corners]

    def place(self, mesh, x, y):
        obj = bpy.data.objects.new(mesh.name, mesh)
        obj.location = (x, y, 0)
        bpy.context.scene.collection.objects.link(obj)
        self.addon("core.scene").select_only(bpy.context, obj)
        bpy.ops.fieldwalk.drop_to_ground(contact="ORIGIN", stay=True)
        return obj

    def look(self, eye, target):
        view, aim = self.space.region_3d, Vector(target) - Vector(eye)
        view.view_perspective = "PERSP"
        view.view_location, view.view_distance = target, aim.length
        view.view_rotation = aim.to_track_quat("-Z", "Y")

    def event(self, kind, value, **modifiers):
        x, y = self.pointer
        self.window.event_simulate(kind, value, x=x, y=y, **modifiers)

    def move_to(self, x, y):
        self.pointer = round(x), round(y)
        self.event("MOUSEMOVE", "NOTHING")

    def point_at(self, location):
        region = self.region()
        x, y = location_3d_to_region_2d(region, region.data, location)
        self.move_to(region.x + x, region.y + y)

    def on_ground(self, x, y):
        ground = self.addon("ground.current").current_ground(bpy.context.scene)
        return Vector((x, y, ground.height(x, -y)))

    @property
    def running_job(self):
        return self.addon("core.jobs").JobOperator.running

    def start(self, operator, **arguments):
        """Start a job as its button does."""
        with self.viewport():
            assert operator("INVOKE_DEFAULT", **arguments) == {"RUNNING_MODAL"}

    def finish(self, operator, **arguments):
        self.start(operator, **arguments)
        yield from self.until(lambda: not self.running_job, 300)

    def hold_job(self, label):
        """Keep the job at its first step whose label starts so. Gives a function that lets go.

        Without it a quick job may end before the scenario has done what it means to do meanwhile.
        """
        yield from self.until(lambda: self.running_job)
        job, is_released = self.running_job, False

        def held(steps):
            with closing(steps):
                while not (step := next(steps)).label.startswith(label):
                    yield step
                while not is_released:
                    yield step._replace(is_waiting=True)
                return (yield from steps)

        def release():
            nonlocal is_released
            assert self.running_job is job
            is_released = True

        job.steps = held(job.steps)
        yield from self.until(lambda: job.step.label.startswith(label))
        return release

    def tap(self, key, **modifiers):
        self.event(key, "PRESS", **modifiers)
        self.event(key, "RELEASE", **modifiers)
        yield from self.frames(1)

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"still waiting after {seconds} s"
            yield

    def frames(self, count=2):
        for _ in range(count):
            before = self.drawn
            self.area.tag_redraw()
            yield from self.until(lambda before=before: self.drawn > before)

    def screenshot(self, name):
        """Blender's own screenshots are black under Xvfb, so the test outside takes it."""
        system = bpy.context.preferences.system
        system.viewport_aa = "FXAA"
        for area in self.window.screen.areas:
            area.tag_redraw()
        yield from self.frames(1)
        while bpy.app.is_job_running("SHADER_COMPILATION"):  # A frame may ask for further shaders.
            yield from self.until(lambda: not bpy.app.is_job_running("SHADER_COMPILATION"), 300)
            yield from self.frames(1)
        yield from self.frames(1)
        request = JOB / f"{name}.request"
        request.touch()
        yield from self.until(lambda: not request.exists())
        system.viewport_aa = "OFF"

    def xdotool(self, *arguments):
        """Real input, for a test that passes `simulates_events=False`."""
        request = JOB / "xdotool"
        request.with_suffix(".new").write_text(" ".join(arguments), encoding="utf-8")
        request.with_suffix(".new").rename(request)
        yield from self.until(lambda: not request.exists())

    def open_panels(self):
        """Unfold all our panels. Call it before the sidebar is first shown."""
        panels = self._panels()
        for panel in reversed(panels):
            bpy.utils.unregister_class(panel)
        for panel in panels:
            panel.bl_options = getattr(panel, "bl_options", set()) - {"DEFAULT_CLOSED"}
            bpy.utils.register_class(panel)

    def show_sidebar(self, *only):
        """Show the Fieldwalk tab: all of it, or the panels of these names with their parts."""
        parents = {it.__name__: getattr(it, "bl_parent_id", "") for it in self._panels()}

        def lineage(name):
            return {name, *lineage(parents[name])} if name else set()

        above = {it for name in only for it in lineage(name)}
        for panel in self._panels():
            if "own_poll" not in vars(panel):
                panel.own_poll = panel.poll
            is_shown = not only or panel.__name__ in above or lineage(panel.__name__) & set(only)
            panel.poll = panel.own_poll if is_shown else classmethod(lambda _kind, _context: False)
        self.space.show_region_ui = True
        yield from self.frames(2)
        self.region("UI").active_panel_category = "Fieldwalk"
        self.region("UI").tag_redraw()
        yield from self.frames(2)

    def _panels(self):
        features = self.addon("features").FEATURES
        classes = [kind for feature in features for kind in feature.classes]
        return [kind for kind in classes if getattr(kind, "bl_category", "") == "Fieldwalk"]


def steps():
    window = Window()
    window.install(JOB / "fieldwalk.zip")
    window.space.overlay.show_floor = False
    bpy.data.batch_remove(list(bpy.data.objects))
    yield from window.frames(1)
    if bpy.app.use_event_simulate:
        window.move_to(*window.centre)
    yield from runpy.run_path(str(JOB / "scenario.py"))["scenario"](window)


def step(running=steps()):  # noqa: B008
    try:
        next(running)
        return 0.02
    except StopIteration:
        outcome = "passed"
    except BaseException:
        outcome = traceback.format_exc()
    (JOB / "outcome.txt").write_text(outcome, encoding="utf-8")
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.wm.quit_blender()
    return None


preferences = bpy.context.preferences
preferences.view.show_splash = preferences.view.use_save_prompt = False
preferences.view.smooth_view = 0
# With no GPU these and the floor's grid are half of what a frame costs.
preferences.system.viewport_aa, preferences.system.anisotropic_filter = "OFF", "FILTER_0"
bpy.app.timers.register(step, first_interval=0.2, persistent=True)
