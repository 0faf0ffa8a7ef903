"""A thousand seeded edits, after which what was kept up to date must equal what is built anew."""

import random
import re

import bpy
import numpy as np
import pytest

from blender_addon.blend_files import open_blend
from blender_addon.core.conversion import read_scene
from blender_addon.core.scene import GENERATED, select_only
from blender_addon.ground import current as ground
from blender_addon.objects.instances import preview as instances
from blender_addon.objects.scatter import preview as scatter
from blender_addon.objects.scatter.properties import has_own_rule
from tests.support.levels.small_levels import silence
from tests.support.scenes.movers import block, slid
from tests.support.undo_steps import UndoSteps

pytestmark = pytest.mark.slow

EDITS, MOST_OBJECTS = 1000, 24


def refresh(scene, *, is_calm=True):
    """What the timers do in a window. The scatter's waits for a pause."""
    ground.refresh(scene)
    instances.refresh(scene)
    if is_calm:
        scatter.refresh(scene)


class Designer:
    def __init__(self, folder):
        self.random, self.file = random.Random(9), folder / "edited.blend"
        self.counts, self.steps = {}, UndoSteps()

    def place(self):
        return self.random.uniform(-28, 28), self.random.uniform(-28, 28), 0

    def points(self, count):
        return [{"name": "", "co": self.place()} for _ in range(count)]

    def authored(self):
        shown = sorted(bpy.context.scene.objects, key=lambda obj: obj.name)
        return [obj for obj in shown if obj.fieldwalk.role != GENERATED]

    def chosen(self):
        obj = self.random.choice(self.authored())
        select_only(bpy.context, obj)
        return obj

    def add(self):
        ours, pick = bpy.ops.fieldwalk, self.random.choice
        pick(
            [
                lambda: ours.add_road(preset=pick(["ROAD", "TRAIL"]), points=self.points(2)),
                lambda: ours.add_road(preset=pick(["RIVER", "RAMP"]), points=self.points(2)),
                lambda: ours.add_region(shape=pick(["CIRCLE", "RECT"]), location=self.place()),
                lambda: ours.add_road(preset="LAKE", points=self.points(3)),
                lambda: ours.add_region(hole=True, location=self.place()),
                self.add_paved_road,
                lambda: ours.add_region(shape="LINE", points=self.points(3)),
                lambda: ours.add_pad(location=self.place(), radius=6),
                lambda: ours.add_clearing(location=self.place(), radius=5),
                lambda: ours.add_zone(shape=pick(["SPHERE", "BOX"]), location=self.place()),
                lambda: ours.add_marker(location=self.place()),
                lambda: ours.add_pickup(location=self.place()),
                lambda: ours.add_scatter(
                    points=self.points(3), model="Kit", density=0.05, rule=pick(["OWN", "ENGINE"])
                ),
                lambda: bpy.ops.mesh.primitive_cube_add(location=self.place()),
                lambda: bpy.ops.object.light_add(
                    type=pick(["POINT", "SPOT"]), location=self.place()
                ),
                lambda: ours.add_zone(
                    location=self.place(), sound="wind", priority=1, reverb="ROOM"
                ),
                lambda: ours.add_repeat(points=self.points(2), model="Kit"),
                lambda: ours.add_scatter(model="Kit", area="TERRAIN", density=0.01),
                lambda: ours.add_region(location=self.place(), layer="Moss"),
                self.add_door,
            ]
        )()

    def add_paved_road(self):
        bpy.ops.fieldwalk.add_road(points=self.points(3))
        bpy.ops.fieldwalk.set_road_material(material="Tar")
        bpy.ops.fieldwalk.add_tunnel(start=20, end=25)

    def add_door(self):
        x, y, _ = self.place()
        slid(block("Door", (x, y, 0), (x + 1, y + 0.1, 2)), (1, 0, 0), start="INTERACT")

    def tune(self):
        """A setting of the ground, or something done by hand to a road or a scatter."""
        obj, scene, roll = self.chosen(), bpy.context.scene, self.random.random()
        if has_own_rule(obj):
            bpy.ops.fieldwalk.paint_scatter(location=self.place(), erase=True)
        elif obj.fieldwalk.role == "road" and obj.data.splines[0].bezier_points:
            point = self.random.choice(obj.data.splines[0].bezier_points)
            point.radius, point.tilt = 0.5 + roll, roll / 5
        elif roll < 0.3:
            scene.fieldwalk_terrain.center_x = 20 * roll
        else:
            layer = scene.fieldwalk_layers.layers["Moss"]
            layer.enabled, layer.min_slope = roll > 0.85, roll / 4

    def move(self):
        obj = self.chosen()
        if obj.type == "CURVE" and obj.data.splines[0].bezier_points and self.random.random() < 0.6:
            self.random.choice(obj.data.splines[0].bezier_points).co = self.place()
        else:
            obj.location, obj.rotation_euler.z = np.divide(self.place(), 3), self.random.random()

    def duplicate(self):
        self.chosen()
        bpy.ops.object.duplicate(linked=self.random.random() < 0.3)

    def rename(self):
        self.chosen().name = self.random.choice(["Road", "Zone", "Cube", "é/模型", "Spawn"])

    def delete(self):
        self.chosen()
        bpy.ops.object.delete()

    def undo(self):
        self.steps.undo()

    def redo(self):
        self.steps.redo()

    def save(self):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.file))

    def reopen(self):
        self.save()
        open_blend(self.file)
        self.steps = UndoSteps()

    def edit(self):
        count = len(self.authored())
        weights = {
            "add": 8 * (count < MOST_OBJECTS),
            "undo": 4,
            "redo": 4,
            "save": 1,
            "reopen": 0.4,
        }
        if count:
            weights |= {"move": 10, "duplicate": 2 * (count < MOST_OBJECTS), "rename": 2}
            weights |= {"delete": count / 3, "tune": 3}
        [name] = self.random.choices(list(weights), list(weights.values()))
        self.counts[name] = self.counts.get(name, 0) + 1
        getattr(self, name)()
        bpy.context.view_layer.update()
        if name in ("add", "move", "tune", "duplicate", "rename", "delete"):
            self.steps.record()
        if (roll := self.random.random()) < 0.35:  # Several edits may pass before a timer.
            refresh(bpy.context.scene, is_calm=roll < 0.07)


def previewed(scene):
    """Each generated mesh's positions and colours, and the layers' pictures."""
    refresh(scene)
    meshes = []
    for obj in (obj for obj in scene.objects if obj.fieldwalk.role == GENERATED and obj.data):
        values = [vertex.co[:] for vertex in obj.data.vertices]
        values += [item.color[:] for layer in obj.data.color_attributes for item in layer.data]
        if values:
            meshes.append((re.sub(r"\.\d+$", "", obj.name), len(values), hash(tuple(values))))
    pictures = (it for it in bpy.data.images if it.is_runtime_data and it.users)
    return sorted(meshes), sorted(hash(it.pixels[:]) for it in pictures)


def state(scene):
    return previewed(scene), ground.current_landscape(scene).environment, read_scene(scene).level


def test_a_thousand_random_edits_leave_the_preview_as_a_fresh_build(level_scene, tmp_path):
    terrain = level_scene.fieldwalk_terrain
    terrain.width = terrain.depth = 64
    terrain.cell_size = 2
    (tmp_path / "wind.wav").write_bytes(silence())
    bpy.ops.fieldwalk.add_sound(filepath=str(tmp_path / "wind.wav"))
    bpy.ops.mesh.primitive_cone_add()
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(bpy.context.object.copy())
    kit.use_fake_user = bpy.data.materials.new("Tar").use_fake_user = True

    bpy.data.materials.new("Moss")
    bpy.ops.fieldwalk.add_ground_layer(material="Moss", min_slope=0.1)

    designer = Designer(tmp_path)
    for done in range(1, EDITS + 1):
        designer.edit()
        if done % 100 == 0:
            live = state(bpy.context.scene)
            designer.reopen()
            fresh = state(bpy.context.scene)
            assert live[0][0], "nothing is previewed"
            assert live[0] == fresh[0], done
            assert live[1:] == fresh[1:], done
    assert min(designer.counts.values()) >= 5, designer.counts
