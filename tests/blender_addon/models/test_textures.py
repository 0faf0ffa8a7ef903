import io
import itertools

import bpy
import numpy as np
import pytest
from PIL import Image

from bake.gltf import read_bytes, triangle_count
from blender_addon.core.conversion import read_scene
from blender_addon.gameplay.characters.rig_file import rig_digest
from blender_addon.gameplay.characters.roles import model_objects
from tests.support.outside import validator_errors
from tests.support.scenes.props import add, block_counts, paint, saved_image

RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


def write(path, colour):
    Image.new("RGB", (16, 16), colour).save(path)


def crate(image):
    obj = add("cube", "Crate")
    return obj, paint(obj, "Paint", image=image).node_tree.nodes["Image Texture"]


def exported(scene, tmp_path=None):
    """The triangles of each texture's colour, and the warnings about the crate."""
    before, loaded = block_counts(), read_scene(scene)
    (model,) = loaded.level.models.values()
    content = loaded.assets.read(model.url)
    assert block_counts() == before
    if tmp_path:
        (tmp_path / "crate.glb").write_bytes(content)
        assert not validator_errors(tmp_path / "crate.glb")
    document, found = read_bytes(content), {}
    for part in document.items("meshes")[0]["primitives"]:
        material, colour = document.items("materials")[part["material"]], None
        assert material["name"] in ("Paint", "Paint.1001", "Paint.1002", "Paint.1020")
        if texture := material["pbrMetallicRoughness"].get("baseColorTexture"):
            image = document.items("images")[document.items("textures")[texture["index"]]["source"]]
            file = io.BytesIO(document.views[image["bufferView"]])
            picture = Image.open(file).convert("RGB")
            colour = picture.getpixel((0, picture.height - 1))
        count = document.items("accessors")[part["indices"]]["count"] // 3
        found[colour] = found.get(colour, 0) + count
    assert triangle_count(document) == 12
    return found, [str(it) for it in loaded.problems if it.place == "Crate"]


def tiled_crate(folder, suffix="png"):
    """Three faces on tile 1001, two on 1002 and one on 1020."""
    for number, colour in ((1001, RED), (1002, GREEN), (1020, BLUE)):
        write(folder / f"wall.{number}.{suffix}", colour)
    image = bpy.data.images.load(str(folder / f"wall.1001.{suffix}"))
    image.source = "TILED"
    obj, node = crate(image)
    for face, step in ((0, (1, 0)), (1, (1, 0)), (2, (9, 1))):
        move_uvs(obj, face, step)
    assert [tile.number for tile in image.tiles] == [1001, 1002, 1020]
    return obj, node


def move_uvs(obj, face, step):
    for corner in obj.data.polygons[face].loop_indices:
        uv = obj.data.uv_layers[0].uv[corner]
        uv.vector = np.add(uv.vector, step)
    obj.data.update()


@pytest.mark.parametrize("suffix", ["png", "tga"])
def test_each_face_gets_its_tile_as_the_file_is_now(level_scene, tmp_path, suffix):
    tiled_crate(tmp_path, suffix)
    assert exported(level_scene, tmp_path) == ({RED: 6, GREEN: 4, BLUE: 2}, [])
    write(tmp_path / f"wall.1002.{suffix}", (9, 9, 9))
    assert exported(level_scene) == ({RED: 6, (9, 9, 9): 4, BLUE: 2}, [])
    (tmp_path / f"wall.1002.{suffix}").unlink()
    colours, (warning,) = exported(level_scene)
    assert colours == {RED: 6, None: 4, BLUE: 2}
    assert f"missing from {tmp_path / 'wall.1002'}" in warning and "Find Missing" in warning


def test_faces_off_the_tiles_are_kept_and_counted(level_scene, tmp_path):
    obj, _ = tiled_crate(tmp_path)
    move_uvs(obj, 3, (-3, 0))
    move_uvs(obj, 4, (0, -0.55))
    colours, (outside, across) = exported(level_scene)
    assert colours == {RED: 4, GREEN: 4, BLUE: 2, None: 2}
    assert "1 of its faces lie outside" in outside and "1 of its faces cross" in across


def test_tiles_may_be_painted_packed_mapped_and_in_a_group(level_scene, tmp_path):
    obj, node = tiled_crate(tmp_path)
    image, tree = node.image, node.id_data
    image.pixels[:3] = (1, 1, 1)
    assert exported(level_scene) == ({(255, 255, 255): 6, GREEN: 4, BLUE: 2}, [])
    assert image.is_dirty
    image.pack()
    for path in tmp_path.glob("wall.*"):
        path.unlink()
    group = bpy.data.node_groups.new("Wall", "ShaderNodeTree")
    group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    kinds = ("ShaderNodeUVMap", "ShaderNodeMapping", "ShaderNodeTexImage", "NodeGroupOutput")
    chain = [group.nodes.new(kind) for kind in kinds]
    for source, target in itertools.pairwise(chain):
        group.links.new(source.outputs[0], target.inputs[0])
    chain[1].inputs["Location"].default_value[0], chain[2].image = -1, image
    holder = tree.nodes.new("ShaderNodeGroup")
    holder.node_tree = group
    tree.links.new(holder.outputs[0], tree.nodes["Principled BSDF"].inputs[0])
    assert exported(level_scene)[0] == {(255, 255, 255): 4, None: 8}
    assert chain[2].image == image and len(obj.data.materials) == 1


def movie_of(folder):
    scene = bpy.data.scenes.new("Film")
    strip = scene.sequence_editor_create().strips.new_image("a", str(folder / "f08.png"), 1, 1)
    for name in ("f09.png", "f10.png"):
        strip.elements.append(name)
    render, scene.frame_end, scene.view_settings.view_transform = scene.render, 3, "Standard"
    render.resolution_x = render.resolution_y = 16
    render.image_settings.media_type, render.dither_intensity = "VIDEO", 0
    render.ffmpeg.format, render.ffmpeg.codec = "MKV", "FFV1"
    render.filepath = str(folder / "film.mkv")
    bpy.ops.render.render(animation=True, scene=scene.name)
    return bpy.data.images.load(render.filepath)


@pytest.mark.parametrize("source", ["SEQUENCE", "MOVIE"])
def test_a_moving_texture_is_exported_at_the_frame_shown(level_scene, tmp_path, source):
    for number, colour in enumerate((RED, GREEN, BLUE), start=8):
        write(tmp_path / f"f{number:02}.png", colour)
    image = movie_of(tmp_path) if source == "MOVIE" else saved_image(tmp_path / "f08.png", RED)
    image.source = source
    user = crate(image)[1].image_user
    user.frame_duration, user.frame_start, user.frame_offset = 3, 5, 7 * (source == "SEQUENCE")
    for frame, is_cyclic, colour in ((6, False, GREEN), (50, False, BLUE), (8, True, RED)):
        user.use_cyclic = is_cyclic
        level_scene.frame_set(frame)
        assert exported(level_scene) == ({colour: 12}, [])


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tga", "tif", "pointer"])
def test_an_unreadable_texture_is_named_with_its_cure(level_scene, tmp_path, suffix, is_packed):
    path = tmp_path / f"wall\u202f1.{suffix.replace('pointer', 'png')}"
    Image.fromarray(np.random.default_rng(1).integers(0, 255, (64, 64, 3), np.uint8)).save(path)
    image = crate(bpy.data.images.load(str(path)))[1].image
    assert not [it for it in read_scene(level_scene).problems if it.place == "Crate"]
    path.write_bytes(POINTER if suffix == "pointer" else path.read_bytes()[:1500])
    if is_packed:
        image.pack()
    colours, (warning,) = exported(level_scene)
    assert str(path) in warning and f'"{image.name}"' in warning
    assert ("git lfs pull" if suffix == "pointer" else "again") in warning
    assert (None in colours) == (suffix not in ("jpg", "tif"))  # Blender shows a part of these.


def test_channels_are_packed_from_the_file_and_not_from_blenders_old_pixels(level_scene, tmp_path):
    _, node = crate(saved_image(tmp_path / "rough.png", (10, 10, 10)))
    alpha = node.id_data.nodes.new("ShaderNodeTexImage")
    alpha.image = saved_image(tmp_path / "holes.png", RED)
    node.id_data.links.new(alpha.outputs[1], node.id_data.nodes["Principled BSDF"].inputs["Alpha"])
    assert node.image.pixels[0] == pytest.approx(10 / 255)
    write(tmp_path / "rough.png", GREEN)
    assert exported(level_scene)[0] == {GREEN: 12}


@pytest.mark.parametrize("is_character", [False, True])
def test_the_key_follows_all_that_the_exporter_reads(level_scene, tmp_path, is_character):
    obj, node = crate(saved_image(tmp_path / "a1.png", RED))
    mesh, image, tree, material = obj.data, node.image, node.id_data, obj.active_material
    for name in ("a2.png", "b1.png"):
        (tmp_path / name).write_bytes((tmp_path / "a1.png").read_bytes())
    write(tmp_path / "b2.png", BLUE)
    ramp = tree.nodes.new("ShaderNodeValToRGB")
    tree.links.new(ramp.outputs[0], tree.nodes["Principled BSDF"].inputs["Emission Color"])
    mesh.uv_layers.new(name="Second")
    for name in "AB":
        mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT")
    mesh.color_attributes.default_color_name = "A"
    changes = [
        lambda: write(tmp_path / "a1.png", GREEN),
        (image, "filepath", str(tmp_path / "a2.png")),
        (image, "filepath", str(tmp_path / "b1.png")),
        (image.colorspace_settings, "name", "Non-Color"),
        (image, "alpha_mode", "NONE"),
        (node, "extension", "CLIP"),
        (node, "interpolation", "Closest"),
        (material, "use_backface_culling", True),
        (ramp.color_ramp.elements[0], "color", (1, 0, 0, 1)),
        (mesh.uv_layers[1], "active_render", True),
        (mesh.color_attributes, "default_color_name", "B"),
        lambda: mesh.attributes.new("_HEAT", "FLOAT", "POINT"),
        (image, "source", "SEQUENCE"),
        lambda: level_scene.frame_set(2),
        lambda: write(tmp_path / "b2.png", GREEN),
        (image, "source", "GENERATED"),
        (image, "generated_color", (0, 1, 1, 1)),
        (image, "use_generated_float", True),
        lambda: image.pixels.__setitem__(0, 0.5),
        lambda: image.pixels.__setitem__(0, 0.7),
    ]
    node.image_user.frame_duration = 2
    if is_character:
        obj.parent = bpy.data.objects.new("Root", None)
        mirror, pivot = obj.modifiers.new("Mirror", "MIRROR"), add("plane", "Pivot")
        mirror.mirror_object = pivot
        changes += [(pivot, "location", (1, 0, 0)), mesh.edge_creases_ensure]

    def key():
        mesh.update()
        bpy.context.view_layer.update()
        if is_character:
            return rig_digest(level_scene, obj.parent, {})
        return next(iter(read_scene(level_scene).level.models.values())).url

    seen = [key()]
    for change in changes:
        assert key() == seen[-1]
        change() if callable(change) else setattr(*change)
        assert key() not in seen, change
        seen.append(key())


def test_a_rigged_character_keeps_its_faces_and_gets_its_tiles(level_scene, tmp_path):
    obj, _ = tiled_crate(tmp_path)
    bpy.ops.fieldwalk.add_figure()
    obj.parent = bpy.context.object
    loaded = read_scene(level_scene)
    (model,) = loaded.level.models.values()
    document = read_bytes(loaded.assets.read(model.url))
    (parts,) = (it["primitives"] for it in document.items("meshes") if it["name"] == "Crate")
    names = [document.items("materials")[part["material"]]["name"] for part in parts]
    assert names == ["Paint.1001", "Paint.1002", "Paint.1020"]
    assert len(document.items("images")) == 3 and len(obj.data.materials) == 1


def test_a_characters_missing_texture_is_named(level_scene, tmp_path):
    bpy.ops.fieldwalk.add_figure()
    body = next(obj for obj in model_objects(bpy.context.object) if obj.type == "MESH")
    paint(body, "Cape", image=saved_image(tmp_path / "cape.png", RED))
    (tmp_path / "cape.png").write_bytes(POINTER)
    assert any("cape.png" in str(it) for it in read_scene(level_scene).problems)
