"""A plain GLB as world-space triangles. Written apart from `bake.gltf`, to check it."""

import io
import json
import struct

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

_KINDS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Soup:
    """`corners`, `normals`, `uvs` and `colours` are (triangles, 3, n), in the rest pose."""

    def __init__(self, path):
        data = path.read_bytes()
        (size,) = struct.unpack_from("<I", data, 12)
        self.json, self._binary = json.loads(data[20 : 20 + size]), data[28 + size :]
        self._worlds, self._images = {}, {}
        for root in self.json["scenes"][self.json.get("scene", 0)].get("nodes", ()):
            self._place(root, np.eye(4))
        pieces = [
            self._primitive(primitive, node, world)
            for index, world in self._worlds.items()
            if "mesh" in (node := self.json["nodes"][index])
            for primitive in self.json["meshes"][node["mesh"]]["primitives"]
        ]
        arrays = [np.concatenate(column) for column in zip(*pieces, strict=True)]
        self.corners, self.normals, self.uvs, self.colours, self.materials = arrays or [[]] * 5

    def material(self, index):
        return self.json["materials"][index] if index >= 0 else {}

    def texels(self, info, uvs):
        """Nearest texels, repeating, from 0 to 1."""
        source = self.json["textures"][info["index"]]["source"]
        if source not in self._images:
            view = self.json["bufferViews"][self.json["images"][source]["bufferView"]]
            start = view.get("byteOffset", 0)
            with Image.open(io.BytesIO(self._binary[start : start + view["byteLength"]])) as image:
                self._images[source] = np.asarray(image.convert("RGBA"))
        pixels = self._images[source]
        size = np.array(pixels.shape[1::-1])
        x, y = (np.floor(uvs * size).astype(int) % size).T
        return pixels[y, x] / 255

    def _place(self, index, parent):
        node, local = self.json["nodes"][index], np.eye(4)
        turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
        local[:3, :3], local[:3, 3] = turn * node.get("scale", 1), node.get("translation", 0)
        if "matrix" in node:
            local = np.reshape(node["matrix"], (4, 4)).T
        self._worlds[index] = parent @ local
        for child in node.get("children", ()):
            self._place(child, parent @ local)

    def _read(self, index):
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(_KINDS[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        values = np.ndarray((accessor["count"], width), kind, self._binary, start, strides)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values

    def _primitive(self, primitive, node, world):
        given = {name: self._read(index) for name, index in primitive["attributes"].items()}
        count = len(given["POSITION"])
        matrices = np.broadcast_to(world, (count, 4, 4))
        if "skin" in node:
            skin = self.json["skins"][node["skin"]]
            binds = self._read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
            joints = np.array([self._worlds[joint] for joint in skin["joints"]]) @ binds
            matrices = np.einsum("vj,vjab->vab", given["WEIGHTS_0"], joints[given["JOINTS_0"]])
        linear = matrices[:, :3, :3]
        positions = np.einsum("vab,vb->va", linear, given["POSITION"]) + matrices[:, :3, 3]
        normals = np.einsum("vba,vb->va", np.linalg.inv(linear), given["NORMAL"])
        colours = np.ones((count, 4))
        if "COLOR_0" in given:
            colours[:, : given["COLOR_0"].shape[1]] = given["COLOR_0"]
        uvs = given.get("TEXCOORD_0", np.zeros((count, 2)))
        faces = self._read(primitive["indices"]) if "indices" in primitive else np.arange(count)
        faces = faces.reshape(-1, 3)[:, :: int(np.sign(np.linalg.det(linear[0])))]
        materials = np.full(len(faces), primitive.get("material", -1))
        return positions[faces], normals[faces], uvs[faces], colours[faces], materials
