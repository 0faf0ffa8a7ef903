"""A level's ground, roads and water as triangles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Level

from .parts import Kind, Part, PartBuilder, PartKey
from .terrain_mesh import TerrainMesh


class Surfaces(Mapping[PartKey, Surface]):
    """Built when first asked for, from what the `earlier` ones have in common with them.

    Both then use one builder. So the earlier ones stay right, but asking them again costs an edit.
    """

    def __init__(self, level: Level, ground: Ground, earlier: "Surfaces | None" = None) -> None:
        self._level, self._ground = level, ground
        self._builder: PartBuilder = PartBuilder() if earlier is None else earlier._builder
        self._token = object()

    def __getitem__(self, key: PartKey) -> Surface:
        return self._built.parts[key].surface()

    def __iter__(self) -> Iterator[PartKey]:
        return iter(list(self._built.parts))

    def __len__(self) -> int:
        return len(self._built.parts)

    def of_kind(self, *kinds: Kind) -> list[PartKey]:
        return [key for kind in kinds for key in sorted(key for key in self if key.kind is kind)]

    def stamp(self, key: PartKey) -> str:
        """Parts with the same stamp have the same content."""
        return self._built.parts[key].stamp

    @property
    def parts(self) -> Mapping[PartKey, Part]:
        """For one who writes meshes. Use them before asking other surfaces of the same builder."""
        return self._built.parts

    def label(self, key: PartKey) -> str:
        """What the designer calls the thing that it is a part of."""
        if key.kind is Kind.RIVER:
            return self._level.name_of(self._level.rivers[key.tile[0]].id)
        return key.kind.value

    @property
    def terrain_mesh(self) -> TerrainMesh | None:
        return self._built.mesh

    def joined(self, *kinds: Kind) -> list[Surface]:
        """Without tiles, under their labels: one surface for each kind, and for each river."""
        found = []
        for kind in kinds:
            keys = self.of_kind(kind)
            if kind is Kind.TERRAIN and (mesh := self.terrain_mesh):
                found.append(mesh.surface(kind.value, *mesh.whole))
            elif kind in (Kind.ROADS, Kind.MARKINGS) and keys:
                found.append(_joined(kind.value, [self[key] for key in keys]))
            else:
                found += [replace(self[key], name=self.label(key)) for key in keys]
        return found

    @property
    def _built(self) -> PartBuilder:
        builder = self._builder
        if builder.built_for is not self._token:
            builder.built_for = None  # In case the work is interrupted.
            builder.update(self._level, self._ground)
            builder.built_for = self._token
        return builder


def _joined(name: str, surfaces: Sequence[Surface]) -> Surface:
    """Surfaces of one material, each with colours and normals, as one."""
    starts = np.cumsum([0] + [len(part.positions) for part in surfaces]).tolist()
    return replace(
        surfaces[0],
        name=name,
        positions=np.concatenate([part.positions for part in surfaces]),
        triangles=np.concatenate(
            [p.triangles + at for p, at in zip(surfaces, starts, strict=False)]
        ),
        colors=np.concatenate([part.colors for part in surfaces if part.colors is not None]),
        normals=np.concatenate([part.normals for part in surfaces if part.normals is not None]),
    )
