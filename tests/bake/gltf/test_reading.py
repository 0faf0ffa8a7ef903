import base64
import json
import random
import socket
import struct

import numpy as np
import pytest

from bake import LodTarget, Options, bake_file, gltf
from bake.native import meshopt
from engine_runtime.errors import InputError
from fieldwalk.codecs import installed_codecs
from tests.bake import shapes
from tests.bake.inspecting import primitives, world_corners
from tests.support.outside import public_model, validator_errors


def split(glb):
    (size,) = struct.unpack_from("<I", glb, 12)
    return json.loads(glb[20 : 20 + size]), glb[28 + size :]


def as_text(content, binary):
    uri = "data:application/octet-stream;base64," + base64.b64encode(binary).decode()
    content["buffers"][0]["uri"] = uri
    return content


def rich_model():
    """A little of everything that the reader checks."""
    shape = shapes.sphere(8, 4)
    count = len(shape["POSITION"])
    shape |= {"JOINTS_0": np.zeros((count, 4), np.uint8), "WEIGHTS_0": np.eye(4)[[0] * count]}
    model = shapes.textured(shape, shapes.picture(np.eye(8) * 255), alphaMode="MASK")
    model.json["textures"][0]["sampler"] = model.add("samplers", {"wrapS": 33071})
    moved = {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1, "scale": [2, 2]}}
    model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = moved
    sparse = {
        "count": 1,
        "indices": {"bufferView": model.add_view(bytes([3])), "componentType": 5121},
        "values": {"bufferView": model.add_view(np.ones(3, np.float32).tobytes())},
    }
    morph = {"componentType": 5126, "type": "VEC3", "count": count, "sparse": sparse}
    primitives(model)[0]["targets"] = [{"POSITION": model.add("accessors", morph)}]
    places = {"TRANSLATION": model.add_accessor(np.eye(3, dtype=np.float32))}
    crowd = {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": places}}}
    joint = model.add("nodes", {"children": [model.add("nodes", crowd)], "scale": [1, 2, 1]})
    binds = model.add_accessor(np.eye(4, dtype=np.float32).reshape(1, 16))
    model.json["nodes"][0]["skin"] = model.add(
        "skins", {"joints": [joint], "inverseBindMatrices": binds}
    )
    model.json["scenes"][0]["nodes"].append(joint)
    return model


def accessor(content, name):
    primitive = content["meshes"][0]["primitives"][0]
    return content["accessors"][primitive["attributes"].get(name, primitive["indices"])]


def overwrite(content, binary, name, data):
    start = content["bufferViews"][accessor(content, name)["bufferView"]]["byteOffset"]
    binary[start : start + len(data)] = data


DAMAGE = {
    "Index 60,000 is out of range": lambda c, b: overwrite(
        c, b, "indices", struct.pack("<H", 60000)
    ),
    "POSITION of vertex 0 is NaN": lambda c, b: overwrite(c, b, "POSITION", b"\0\0\xc0\x7f"),
    "JOINTS_0 is out of range": lambda c, b: overwrite(c, b, "JOINTS_0", b"\x09"),
    r"accessors\[0\]: Its count of 4,000,000,000": lambda c, b: c["accessors"][0].update(
        count=4 * 10**9
    ),
    "far beyond the file's size": lambda c, b: c["accessors"].append(
        {"componentType": 5126, "type": "VEC3", "count": 10**8}
    ),
    r"primitives\[0\].indices: 99 is out of range": lambda c, b: c["meshes"][0]["primitives"][
        0
    ].update(indices=99),
    r"nodes\[0\].mesh: -1 is out of range": lambda c, b: c["nodes"][0].update(mesh=-1),
    "cycle of nodes": lambda c, b: c["nodes"][1].update(children=[2]),
    "different counts": lambda c, b: accessor(c, "NORMAL").update(count=3),
    r"bufferViews\[0\]: It runs past the end": lambda c, b: c["bufferViews"][0].update(
        byteOffset=10**6
    ),
    r"buffers\[0\]: It is cut off": lambda c, b: b.__delitem__(slice(100, None)),
    "levels of nesting": lambda c, b: c.update(extras=json.loads("[" * 300 + "]" * 300)),
    "asset.version": lambda c, b: c["asset"].update(version="1.0"),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_refused_by_name_before_any_native_call(tmp_path, monkeypatch, message):
    content, binary = split(gltf.to_glb(rich_model()))
    DAMAGE[message](content, binary := bytearray(binary))
    (source := tmp_path / "bad.gltf").write_text(json.dumps(as_text(content, binary)))
    monkeypatch.setattr(meshopt.Meshoptimizer, "_call", None)
    with pytest.raises(InputError, match=rf"bad\.gltf: .*{message}"):
        bake_file(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_every_cut_of_a_glb_is_refused():
    glb = gltf.to_glb(rich_model())
    for size in (*range(30), *range(30, len(glb), 97)):
        with pytest.raises(InputError):
            gltf.read_bytes(glb[:size])


def test_only_local_files_are_read(tmp_path):
    content, binary = split(gltf.to_glb(rich_model()))
    (tmp_path / "a b.bin").write_bytes(binary)

    def read(uri):
        content["buffers"][0]["uri"] = uri
        return gltf.read_bytes(json.dumps(content).encode(), folder=tmp_path)

    assert read("a%20b.bin").resources == ("a b.bin",)
    with pytest.raises(InputError, match=r"buffers\[0\] \(gone\.bin\): There is no such file"):
        read("gone.bin")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        host = f"127.0.0.1:{server.getsockname()[1]}"
        for uri in (
            f"http://{host}/a",
            f"//{host}/a",
            f"\\\\{host}\\a",
            str(tmp_path / "a b.bin"),
            "a%00",
        ):
            with pytest.raises(InputError, match="not a relative path to a local file"):
                read(uri)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_as_windows_saves_it(encoding):
    content = as_text(*split(gltf.to_glb(rich_model())))
    content["accessors"][0]["count"] *= 1.0
    text = json.dumps(content, indent=1).replace("\n", "\r\n")
    assert np.array_equal(
        *(world_corners(m) for m in (gltf.read_bytes(text.encode(encoding)), rich_model()))
    )


def test_draco_without_a_decoder_says_what_to_install():
    with pytest.raises(InputError, match=r"pip install fieldwalk\[draco\]"):
        gltf.read(public_model("ship_draco.gltf"))


def test_strips_and_fans_wind_as_the_specification_says():
    model = shapes.document({"POSITION": np.eye(5, 3), "triangles": np.arange(5)})
    strip, fan = (gltf.triangles_of(model, primitives(model)[0] | {"mode": m}) for m in (5, 6))
    assert strip.tolist() == [[0, 1, 2], [1, 3, 2], [2, 3, 4]]
    assert fan.tolist() == [[1, 2, 0], [2, 3, 0], [3, 4, 0]]


def test_an_unknown_extension_keeps_its_data(baked, tmp_path):
    model = shapes.document(shapes.sphere())
    theirs = {
        "table": model.add_accessor(np.arange(5, dtype=np.float32)),
        "blob": model.add_view(b"data"),
    }
    model.pinned = {
        "accessors": frozenset([theirs["table"]]),
        "bufferViews": frozenset([theirs["blob"]]),
    }
    model.json["nodes"][0]["extensions"] = {"ACME_physics": theirs}
    model.use_extension("ACME_physics")
    report, (_, lod) = baked(model, 0.3)
    assert lod.json["nodes"][0]["extensions"] == {"ACME_physics": theirs}
    assert lod.floats(theirs["table"]).ravel().tolist() == [0, 1, 2, 3, 4]
    assert lod.views[theirs["blob"]] == b"data"
    assert not validator_errors(tmp_path / report.levels[1].file)


def test_merged_documents_draw_what_their_parts_drew():
    merged, parts = gltf.Document(), [rich_model(), shapes.document(shapes.hills(3)), rich_model()]
    roots = [
        n + offset
        for part in parts
        for offset in [merged.absorb(part)["nodes"]]
        for n in part.json["scenes"][0]["nodes"]
    ]
    merged.add("scenes", {"nodes": roots})
    merged = gltf.read_bytes(gltf.to_glb(merged))
    assert np.array_equal(world_corners(merged), np.concatenate([world_corners(p) for p in parts]))
    assert merged.json["textures"][1] == {"source": 1, "sampler": 1}


ODD_VALUES = (
    None,
    True,
    -1,
    0,
    1,
    2,
    7,
    0.5,
    2**40,
    1e29,
    10**400,
    "",
    "x",
    [],
    [0],
    [[]],
    {},
    {"a": 1},
)


def mutate(content, chance):
    places = []
    pending = [content]
    for holder in pending:
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
        places += [(holder, key) for key in keys]
        pending += [holder[key] for key in keys if isinstance(holder[key], dict | list)]
    holder, key = chance.choice(places)
    if chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = json.loads(json.dumps(chance.choice(ODD_VALUES)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("compressed", [False, True])
def test_fuzzed_models_bake_or_are_refused_clearly(tmp_path, compressed, rounds=100, seed=0):
    glb = gltf.to_glb(gltf.compress(rich_model()) if compressed else rich_model())
    chance, source, outcomes = random.Random(seed), tmp_path / "fuzzed.gltf", set()
    options = Options((LodTarget(ratio=0.4),), "fast", halve_textures=True, compress=compressed)
    for _ in range(rounds):
        content, binary = split(glb)
        binary = bytearray(binary)
        for _ in range(flips := chance.choice((0, 0, 3))):
            binary[chance.randrange(len(binary))] = chance.randrange(256)
        content = as_text(content, binary)
        if not flips:
            mutate(content, chance)
        source.write_text(json.dumps(content))
        try:
            bake_file(source, tmp_path, options, codecs=installed_codecs())
            outcomes.add("baked")
        except InputError as error:
            assert "fuzzed.gltf" in error.place
            outcomes.add("refused")
    assert outcomes == {"baked", "refused"}
