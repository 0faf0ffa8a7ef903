"""Which models a scene's triangles come from."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from engine_runtime.javascript import round_half_up

_NAMED_ANCESTORS = 3


@dataclass(frozen=True)
class CountedMesh:
    """A node's triangle mesh."""

    geometry: Hashable
    corners: int  # Its indices, or its vertices if it has none.
    instances: int = 1
    material: str = ""
    draws: int = 1  # Above 1, it stands for that many like meshes, which share `instances`.


@dataclass(frozen=True)
class Node:
    name: str = ""
    mesh: CountedMesh | None = None
    children: Sequence["Node"] = ()


@dataclass
class ModelCount:
    label: str
    per_instance: int
    instances: int = 0
    draws: int = 0

    @property
    def triangles(self) -> int:
        return self.per_instance * self.instances


@dataclass(frozen=True)
class Attribution:
    triangles: int
    lines: list[ModelCount]  # The heaviest first.


def attribute_triangles(root: Node, limit: int = 12) -> Attribution:
    """The total counts every line, though only `limit` are kept (all, for 0)."""
    lines: dict[tuple[str, Hashable], ModelCount] = {}
    for names, mesh in _meshes(root, ()):
        if each := int(round_half_up(mesh.corners / 3)):
            label = "/".join(filter(None, names)) or mesh.material or "MeshStandardMaterial"
            line = lines.setdefault((label, mesh.geometry), ModelCount(label, each))
            line.instances += mesh.instances
            line.draws += mesh.draws
    ranked = sorted(lines.values(), key=lambda line: -line.triangles)
    total = sum(line.triangles for line in ranked)
    return Attribution(total, ranked[:limit] if limit > 0 else ranked)


def _meshes(node: Node, above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], CountedMesh]]:
    names = (*above[-_NAMED_ANCESTORS:], node.name)
    if node.mesh:
        yield names, node.mesh
    for child in node.children:
        yield from _meshes(child, names)
