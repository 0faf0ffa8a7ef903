"""A level's ground, roads and water as triangles."""

from collections.abc import Iterator, Mapping

from engine_runtime.geometry.surface import Surface, joined
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Level

from .changes import Rect
from .parts import Kind, Part, PartBuilder, PartKey
from .road_bands import ROAD_LOOK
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
        return self._updated(is_dragging=False).mesh

    def near(self, box: Rect) -> dict[PartKey, Part]:
        """Those that may lie in the box. What lies elsewhere need not be built."""
        (builder := self._updated(is_dragging=False)).finish(box)
        return {key: it for key, it in builder.parts.items() if not it.box or it.box.touches(box)}

    def joined(self, *kinds: Kind, is_cut: bool = True) -> list[Surface]:
        """Without tiles, under their labels: one surface for each kind, look and river.

        Unless it `is_cut` by holes and tunnels, the terrain is its whole grid.
        """
        found = []
        for kind in kinds:
            if kind is Kind.TERRAIN and (mesh := self.terrain_mesh):
                whole = mesh.surface(kind.value, *mesh.whole)
                found.append(self._ground.openings.cut(whole) if is_cut else whole)
                continue
            groups: dict[tuple[object, str], list[PartKey]] = {}
            for key in self.of_kind(kind):
                groups.setdefault((kind is Kind.RIVER and key.tile[0], key.look), []).append(key)
            for (_, look), keys in groups.items():
                name = f"{self.label(keys[0])} {look.removeprefix(ROAD_LOOK)}" if look else ""
                found.append(joined(name or self.label(keys[0]), [self[key] for key in keys]))
        return found

    def parts_in_a_drag(self) -> tuple[Mapping[PartKey, Part], bool]:
        """Right near the points that have moved, and whether they are so everywhere."""
        (builder := self._updated(is_dragging=True)).finish()
        return builder.parts, builder.is_whole

    @property
    def _built(self) -> PartBuilder:
        (builder := self._updated(is_dragging=False)).finish()
        return builder

    def _updated(self, *, is_dragging: bool) -> PartBuilder:
        builder = self._builder
        if builder.built_for is not self._token:
            builder.built_for = None  # In case the work is interrupted.
            builder.update(self._level, self._ground, is_dragging=is_dragging)
            builder.built_for = self._token if builder.is_whole else None
        return builder
