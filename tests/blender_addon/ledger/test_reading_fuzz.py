"""Random scenes of parents, constraints, instances, particles, links and visibility switches."""

import random

import bpy
import pytest

from blender_addon.blend_files import open_blend
from blender_addon.core.conversion import read_scene
from tests.support.file_state import changes, file_state
from tests.support.rendered import (
    emit,
    exported_meshes,
    posed_rig,
    rendered_meshes,
    skin,
    unmatched,
)
from tests.support.scenes.props import add, gather, instance, pick_instances


class Composer:
    def __init__(self, scene, rng, folder):
        self.scene, self.rng, self.made = scene, rng, []
        self.shapes = [add("cone", f"Shape {n}", vertices=n).data for n in (3, 5)]
        bpy.data.batch_remove(list(scene.objects))
        self.kits = [self.linked_kit(folder)]
        self.homes = [scene.collection]
        scene.background_set = bpy.data.scenes.new("Behind")
        self.homes.append(scene.background_set.collection)
        for number in range(3):
            home = bpy.data.collections.new(f"Home {number}")
            rng.choice(self.homes).children.link(home)
            self.homes.append(home)

    def scatter(self, obj):
        obj.location = [self.rng.uniform(-9, 9) for _ in range(3)]
        obj.rotation_euler = [self.rng.uniform(-3, 3) for _ in range(3)]
        obj.scale = [self.rng.choice([1, 1, 0.7, -1.2]) for _ in range(3)]
        return obj

    def mesh(self, name):
        obj = bpy.data.objects.new(name, self.rng.choice(self.shapes))
        self.scene.collection.objects.link(obj)
        return self.scatter(obj)

    def linked_kit(self, folder):
        kit = gather("Linked", self.mesh("Linked"))
        bpy.data.libraries.write(str(folder / "kit.blend"), {kit})
        bpy.data.batch_remove([*kit.objects, kit])
        with bpy.data.libraries.load(str(folder / "kit.blend"), link=True) as (_, wanted):
            wanted.collections = ["Linked"]
        return wanted.collections[0]

    def kit(self):
        kit = gather("Kit", self.mesh("Piece"), self.thing(may_emit=False))
        kit.instance_offset = (1, 0, 2)
        if self.rng.random() < 0.5:
            kit.children.link(gather("Inner", self.mesh("Inner")))
        for block in (kit, *kit.children, *kit.all_objects):
            self.switch(block)
        self.kits.append(kit)
        return kit

    def thing(self, may_emit=True):
        rng = self.rng
        kinds = ["plain", "array", "instance", "skinned"]
        kind = rng.choice(kinds + ["kit", "particles", "mixed", "nodes", "on"] * may_emit)
        if kind in ("instance", "kit"):
            kit = self.kit() if kind == "kit" else rng.choice(self.kits)
            return self.scatter(instance(kit, kind))
        obj = self.mesh(kind)
        if kind == "array":
            obj.modifiers.new("Row", "ARRAY")
        elif kind == "skinned":
            obj.data = obj.data.copy()
            skin(obj, self.switch(posed_rig("Rig")))
        elif kind in ("particles", "mixed"):
            source = self.kit() if kind == "mixed" else self.switch(self.mesh("Blade"))
            emit(
                obj,
                source,
                6,
                display_percentage=rng.choice([100, 30]),
                display_method=rng.choice(["RENDER", "RENDER", "PATH", "NONE"]),
                child_type=rng.choice(["NONE", "NONE", "SIMPLE"]),
                use_advanced_hair=True,
                use_rotations=True,
                rotation_mode="OB_X",
                child_percent=1,
                rendered_child_count=2,
            )
        elif kind == "nodes":
            pick_instances(obj, self.kit())
        elif kind == "on":
            obj.instance_type = rng.choice(["VERTS", "FACES"])
            self.switch(self.mesh("Child")).parent = obj
        if kind in ("particles", "mixed", "on"):
            obj.show_instancer_for_render = rng.random() < 0.7
            obj.show_instancer_for_viewport = rng.random() < 0.7
        return obj

    def attach(self, obj):
        rng, others = (
            self.rng,
            [it for it in self.made if it.instance_type in ("NONE", "COLLECTION")],
        )
        how = rng.choice(["free", "parent", "vertex", "bone", "constraint", "keys"])
        if how == "bone":
            obj.parent = self.switch(posed_rig("Rig", (1, 2, 3)))
            obj.parent_type, obj.parent_bone = "BONE", "Bone"
        elif how == "keys":
            for frame in (1, 20):
                self.scatter(obj).keyframe_insert("location", frame=frame)
            obj.fieldwalk_mover.start = "STILL"  # A mover would stand at its first key.
        elif others and how == "constraint":
            kind = rng.choice(["COPY_LOCATION", "DAMPED_TRACK", "CHILD_OF"])
            obj.constraints.new(kind).target = rng.choice(others)
        elif others and how != "free":
            obj.parent = rng.choice(others)
            if how == "vertex" and obj.parent.type == "MESH":
                obj.parent_type = "VERTEX"

    def switch(self, block):
        block.hide_viewport = self.rng.random() < 0.25
        block.hide_render = self.rng.random() < 0.15
        return block

    def compose(self):
        for _ in range(8):
            obj = self.thing()
            self.attach(obj)
            self.scene.collection.objects.unlink(obj)
            self.rng.choice(self.homes).objects.link(self.switch(obj))
            self.made.append(obj)
        for home in self.homes[2:]:
            self.switch(home)
        for layer in bpy.context.view_layer.layer_collection.children:
            layer.exclude, layer.hide_viewport = (self.rng.random() < 0.2 for _ in range(2))
        self.scene.frame_set(7)


@pytest.mark.parametrize("seed", range(16))
def test_the_export_is_what_blender_renders(empty_scene, tmp_path, seed):
    Composer(scene := empty_scene, random.Random(seed), tmp_path).compose()
    if seed % 2:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
        scene = open_blend(tmp_path / "level.blend")
    bpy.context.view_layer.update()
    before = file_state()
    loaded = read_scene(scene)
    exported = exported_meshes(loaded)
    assert changes(before, file_state()) == {}
    assert loaded.problems == ()
    assert unmatched(exported, rendered_meshes(scene)) == ([], [])
