"""Divides a model into what must stay apart: what a clip moves, and what the user names."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.mesh import Mesh
from bake.gltf import Document, walk
from bake.gltf.references import values
from bake.gltf.scene import local_matrix
from bake.source.model import SourceModel

from .skinning import Skin

_LISTED = 12
STILL = -1  # In place of the node that carries a part, for one that nothing moves.


@dataclass(eq=False)
class Body:
    """What moves as one, or by one skin, and so can be one draw."""

    carrier: int
    members: list[tuple[int, int]] = field(default_factory=list)  # A part, and its node.
    skin: Skin | None = None
    morphs: bool = False

    @property
    def deforms(self) -> bool:
        return self.morphs or self.skin is not None

    @property
    def node(self) -> int:
        """The one that is to draw it."""
        nodes = [node for _, node in self.members]
        return self.carrier if self.carrier in (STILL, *nodes) else nodes[0]


def find_bodies(model: SourceModel) -> list[Body]:
    document, nodes = model.document, model.document.json["nodes"]
    keepers, movers = _nearest(document, _named(model)), _moving(document)
    carriers = _nearest(document, movers | set(keepers.values()) - {STILL})
    bodies: dict[tuple[int, bool], Body] = {}

    def skinned_with(keeper: int) -> list[tuple[Body, Skin]]:
        mates = (body for body in bodies.values() if not body.morphs)
        return [(it, it.skin) for it in mates if it.skin and keepers[it.skin.node] == keeper]

    def body_for(part: int, node: int) -> Body:
        morphs = bool(model.parts[part].primitive.get("targets"))
        mates = [] if morphs or model.copies[part] > 1 else skinned_with(keepers[node])
        if "skin" in nodes[node]:
            if found := next((it for it, skin in mates if skin.take_skinned(part, node)), None):
                return found
            body = bodies.setdefault((node, True), Body(node, morphs=morphs))
            body.skin = body.skin or Skin(model, node)
            body.skin.take_skinned(part, node)
            return body
        if morphs:
            return bodies.setdefault((node, True), Body(node, morphs=True))
        found = next((it for it, skin in mates if skin.take_rigid(part, carriers[node])), None)
        return found or bodies.setdefault((carriers[node], False), Body(carriers[node]))

    sizes = np.bincount(model.part_of)
    uses = [(n, node) for n, it in enumerate(model.parts) for node in np.unique(it.nodes).tolist()]
    for part, node in sorted(uses, key=lambda it: ("skin" not in nodes[it[1]], -sizes[it[0]])):
        body_for(part, node).members.append((part, node))
    return list(bodies.values())


def divided(model: SourceModel, bodies: list[Body], mesh: Mesh) -> list[Mesh]:
    """Each body's share of the source or of a lod, with its instances in place."""
    whole, nodes = model.placed(mesh)
    count = len(model.document.json["nodes"])
    keys: Array = model.parts_of(whole) * count + nodes
    wanted = ([part * count + node for part, node in body.members] for body in bodies)
    return [whole.with_triangles(whole.triangles[np.isin(keys, own)]) for own in wanted]


def _named(model: SourceModel) -> set[int]:
    names = [str(node.get("name", "")) for node in model.document.json["nodes"]]
    found: set[int] = set()
    for wanted in model.options.keep:
        own = {n for n, name in enumerate(names) if name == wanted or fnmatchcase(name, wanted)}
        if not own:
            some = ", ".join(list(dict.fromkeys(filter(None, names)))[:_LISTED]) or "none"
            model.notes.append(
                f"Nothing was kept separate for {wanted!r}: no node has that name. "
                f"Give --keep once for each. The first names are: {some}."
            )
        found |= own
    return found


def _moving(document: Document) -> set[int]:
    """Joints, the nodes that clips move, and those that are scaled to nothing until shown."""
    targets = values(document.json, "animations.*.channels.*.target")
    found = {it["node"] for it in targets if "node" in it and it.get("path") != "weights"}
    found |= {int(number) for number in re.findall(r"/nodes/(\d+)/", str(targets))}
    found |= set(values(document.json, "skins.*.joints.*"))
    nodes = document.json["nodes"]
    return found | {n for n, node in enumerate(nodes) if not np.linalg.det(local_matrix(node))}


def _nearest(document: Document, wanted: set[int]) -> dict[int, int]:
    """For each node, the nearest of `wanted` among itself and its parents, or STILL."""
    found: dict[int, int] = {}
    for node, _ in walk(document):
        found[node] = node if node in wanted else found.get(node, STILL)
        found |= dict.fromkeys(document.json["nodes"][node].get("children", ()), found[node])
    return found
