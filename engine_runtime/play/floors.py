"""The faces whose materials have footsteps of their own."""

from collections.abc import Callable, Mapping

from engine_runtime.collision.carried import Carried
from engine_runtime.collision.groups import SolidGroup
from engine_runtime.collision.mesh_file import read_mesh
from engine_runtime.collision.meshes import MeshSolids
from engine_runtime.errors import InputError, Problem
from engine_runtime.records import Point3
from engine_runtime.world import MOST_NAMED, World

_REACH = 0.35  # Above and below the feet, since what is solid may be simpler than what is drawn.
_FLUSH = 0.02


class Floors:
    """They are drawn faces, so a rug that is not solid counts, as do stairs under a ramp."""

    def __init__(self, world: World, report: Callable[[Problem], None]) -> None:
        floors, groups = world.level.audio.floors, list[SolidGroup]()
        instances = world.instances + world.tiled.placements(
            {it.model for it in floors}, MOST_NAMED
        )
        self._owners: dict[str, tuple[str, str]] = {}  # An instance's id and a surface.
        rows_by_model = instances.rows_by_model() if floors else {}
        for floor in (it for it in floors if it.model in rows_by_model):
            try:
                mesh = read_mesh(floor.url, world.assets.read(floor.url))
            except InputError as error:
                report(Problem.of(error))
                continue
            rows = rows_by_model[floor.model]
            ids = [f"{len(groups)} {row}" for row in rows]
            owners = ((instances.ids[row], floor.surface) for row in rows)
            self._owners.update(zip(ids, owners, strict=True))
            placing = instances.positions[rows], instances.bases[rows]
            groups.append(SolidGroup(floor.model, mesh, ids, *placing))
        self._faces = MeshSolids(world.ground, groups, 0)
        self._drawn = set(instances.ids if groups else ())

    def __bool__(self) -> bool:
        return bool(self._owners)

    def loosen(self, carriers: Mapping[str, int]) -> Carried:
        owners = self._owners.items()
        return self._faces.loosen({key: carriers[it] for key, (it, _) in owners if it in carriers})

    def surface_at(self, point: Point3, carrier: str | None) -> str:
        """`carrier` is the solid instance that the point is on, or None for the ground."""
        x, y, z = point
        if not (hit := self._faces.ray((x, y + _REACH, z), (0, -1, 0), 2 * _REACH)):
            return ""
        owner, surface = self._owners[hit.id]
        is_covered = carrier != owner and (carrier is None or carrier in self._drawn)
        return "" if is_covered and hit.point[1] < y - _FLUSH else surface
