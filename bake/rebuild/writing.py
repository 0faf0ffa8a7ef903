"""A copy of the source's document that draws the rebuilt bodies in place of its triangles."""

import json
from collections.abc import Sequence

import numpy as np

from bake.geometry.arrays import Array
from bake.gltf import Document, JsonObject, walk
from bake.gltf.references import INSTANCING
from bake.gltf.write import drop_unused
from bake.source.assemble import directions, perpendicular
from bake.source.materials import Materials
from bake.source.model import SourceModel

from .bodies import STILL, Body
from .frames import Frames
from .painting import Painting
from .textures import add_material

NAME = "Far level atlas"


def still_document(materials: Materials, paintings: Sequence[Painting], name: str) -> Document:
    """One mesh, without the model's nodes or clips."""
    model = materials.model
    document = Document({"asset": model.document.json["asset"]})
    material = add_material(document, name, paintings, is_unlit=bool(materials.is_unlit.all()))
    primitives = [
        _primitive(document, model, Body(STILL), it.frames, np.eye(4)) | {"material": material}
        for it in paintings
    ]
    mesh = document.add("meshes", {"name": name, "primitives": primitives})
    document.json["scene"] = document.add("scenes", {"nodes": []})
    node = _new_root(document, name)
    document.json["nodes"][node]["mesh"] = mesh
    return document


def whole_document(
    model: SourceModel, bodies: Sequence[tuple[Body, Painting]], still: Document
) -> Document:
    """With the material of `still`. Every node stays, as a pivot if it draws nothing now."""
    document, name = model.document.copy(), NAME
    material = document.absorb(Document(still.json | {"nodes": [], "scenes": []}, still.views))[
        "materials"
    ]
    worlds, nodes, meshes = dict(walk(document)), document.json["nodes"], document.json["meshes"]
    drawn: dict[int, list[JsonObject]] = {}  # By node.
    for body, painting in bodies:
        node = _new_root(document, name) if body.node == STILL else body.node
        primitive = _primitive(document, model, body, painting.frames, worlds.get(node, np.eye(4)))
        drawn.setdefault(node, []).append(primitive | {"material": material})
    replaced = {(part.mesh, part.index) for part in model.parts}
    for number in sorted({*drawn, *(node for it in model.parts for node in it.nodes.tolist())}):
        node = nodes[number]
        old = meshes[node["mesh"]] if "mesh" in node else {"name": name, "primitives": []}
        lines = [it for n, it in enumerate(old["primitives"]) if (node["mesh"], n) not in replaced]
        if number in drawn or not lines:
            node.get("extensions", {}).pop(INSTANCING, None)
        if primitives := drawn.get(number, []) + json.loads(json.dumps(lines)):
            node["mesh"] = document.add("meshes", old | {"primitives": primitives})
        else:
            for key in ("mesh", "skin", "weights"):
                node.pop(key, None)
    drop_unused(document)
    return document


def _new_root(document: Document, name: str) -> int:
    node = document.add("nodes", {"name": name})
    if scenes := document.items("scenes"):
        scenes[document.json.get("scene", 0)].setdefault("nodes", []).append(node)
    return node


def _primitive(
    document: Document, model: SourceModel, body: Body, frames: Frames, world: Array
) -> JsonObject:
    mesh = frames.sheet.shape.mesh
    anchors = mesh.anchor[frames.points]
    if body.skin:
        matrices = body.skin.to_bind[model.part_of[anchors]]
    else:
        world = world.copy()
        world[:3, 3] -= model.centre
        if np.linalg.cond(world[:3, :3]) > 1e6:  # It was pictured unscaled.
            world[:3, :3] = np.eye(3)
        matrices = np.linalg.inv(world)[None]
    linear = np.broadcast_to(matrices[:, :3, :3], (len(anchors), 3, 3))
    signs = np.sign(np.linalg.det(linear))
    normals = directions(np.einsum("nji,nj->ni", np.linalg.inv(linear), frames.normals))
    tangents = perpendicular(directions(np.einsum("nij,nj->ni", linear, frames.tangents)), normals)
    positions = np.einsum("nij,nj->ni", linear, mesh.positions[frames.points]) + matrices[:, :3, 3]
    values = {
        "POSITION": positions,
        "NORMAL": normals,
        "TANGENT": np.column_stack([tangents, signs]),
        "TEXCOORD_0": frames.uvs,
    }
    values = {name: it.astype(np.float32) for name, it in values.items()}
    if body.skin:
        values |= {"JOINTS_0": body.skin.joints[anchors], "WEIGHTS_0": body.skin.weights[anchors]}
    is_mirrored = signs[frames.triangles[:, :1]] < 0
    triangles = np.where(is_mirrored, frames.triangles[:, ::-1], frames.triangles)
    primitive = {
        "attributes": {name: document.add_attribute(name, it) for name, it in values.items()},
        "indices": document.add_indices(triangles),
    }
    return primitive | ({"targets": _targets(document, model, anchors)} if body.morphs else {})


def _targets(document: Document, model: SourceModel, anchors: Array) -> list[JsonObject]:
    """Each vertex moves as its anchor does."""
    owners = model.part_of[anchors]
    count = len(model.parts[owners[0]].primitive["targets"])
    moves = np.zeros((count, len(anchors), 3), np.float32)
    for part in np.unique(owners):
        for number, target in enumerate(model.parts[part].primitive["targets"][:count]):
            if "POSITION" in target:
                moves[number, owners == part] = model.gather(
                    target["POSITION"], anchors[owners == part]
                )
    return [{"POSITION": document.add_attribute("POSITION", it)} for it in moves]
