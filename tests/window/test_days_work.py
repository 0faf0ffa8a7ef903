import bpy
import pytest

from tests.support.levels.small_levels import contents, silence
from tests.support.outside import MODELS, run_fieldwalk, validator_errors
from tests.support.scenes.props import pick_instances

pytestmark = pytest.mark.window


def write_kit(path):
    """A node tree and three collections: public models if they are present, else plain shapes."""
    for name, file in (("Tree", "tree.glb"), ("Bush", "bush.glb"), ("Rock", "rock_path.glb")):
        bpy.ops.object.select_all(action="DESELECT")
        if (MODELS / file).exists():
            bpy.ops.import_scene.gltf(filepath=str(MODELS / file))
        else:
            bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=4, radius=len(file) / 8)
        collection = bpy.data.collections.new(name)
        collection.use_fake_user = True
        for obj in bpy.context.selected_objects:
            collection.objects.link(obj)
    species = bpy.data.collections.new("Species")
    for name in ("Tree", "Bush"):
        species.children.link(bpy.data.collections[name])
    pick_instances(
        bpy.data.objects.new("Points", bpy.data.meshes.new("")), species
    ).use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def test_a_days_work_from_an_empty_file(empty_scene, in_blender, job):
    write_kit(job / "kit.blend")
    (job / "wind.wav").write_bytes(silence())
    in_blender("days_work")
    for target in ("gltf", "jgengine", "godot"):
        assert contents(job / f"{target}-again") == contents(job / target)
    assert not validator_errors(*(job / "gltf").glob("*.glb"))
    # The command line's Blender is another build than the one that saved the file.
    assert run_fieldwalk("check", job / "day.blend").returncode == 0
