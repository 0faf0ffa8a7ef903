"""The baked textures of one material on one mesh, as a file of the cache."""

import tempfile
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import bpy
import numpy as np

from blender_addon.background.process import ChildProcess
from blender_addon.core.columns import set_column
from blender_addon.models.images.linked import absolute_linked_images
from blender_addon.models.materials.channel_group import ChannelGroup
from blender_addon.models.materials.properties import PANEL
from blender_addon.models.materials.sayable import Layout
from blender_addon.models.materials.translation import MaterialPlan, paints_of
from blender_addon.models.materials.wardrobe import faces_with
from blender_addon.rendering.orders import Baked, Order, Stand
from blender_addon.rendering.textures import TILE_UVS, bake_textures
from engine_runtime.errors import InputError
from engine_runtime.progress import JobStep, Steps, finish

from .store import CachedFile

type MeshSource = Callable[[], AbstractContextManager[bpy.types.Mesh]]  # With its materials.
type Bakes = dict[int, dict[int, Baked]]  # By part, and then by the material's session_uid.

_SQUARE = np.array([(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)], float)


@dataclass(frozen=True)
class TextureBake(CachedFile):
    """It holds no reference to Blender's data."""

    suffix = ".npz"

    key: str
    label: str  # The object to name.
    part: int  # Which of the model's meshes.
    material: int  # Its session_uid.
    material_name: str
    plan: MaterialPlan
    stand: Stand
    frame: int
    pixels_per_unit: float
    largest: int
    units_per_uv: float  # For a tile, whose bumps are as steep as its size makes them.
    least: int = 0  # The side of a tile that no image gives a size.

    def order(self, mesh: bpy.types.Mesh, file: Path) -> Order:
        slots = list(mesh.materials)
        material = next(it for it in slots if it and it.session_uid == self.material)
        faces, size, stand = faces_with(mesh, slots, material), None, self.stand
        with ExitStack() as cleanup:
            group = cleanup.enter_context(ChannelGroup(material, paints_of(mesh), self.frame))
            if self.plan.baked_on == "tile":
                size = group.tile_size(self.plan.tile, self.least, self.largest)
                bare, moved = _tile_mesh(self.plan.tile, self.units_per_uv), np.eye(4)
                moved[:3, 3] = stand.placing[:3, 3]
                stand = replace(stand, matrix=tuple(moved.ravel().tolist()))
            else:
                bare = mesh.copy()
                bare.materials.clear()
            cleanup.callback(bpy.data.meshes.remove, bare)
            group.finish(stand)
            with absolute_linked_images():
                bpy.data.libraries.write(str(file), {bare, group.tree}, path_remap="ABSOLUTE")
        return Order(
            file, self.plan.channels, stand, faces, size, self.pixels_per_unit, self.largest
        )

    def failure(self, error: InputError | OSError) -> InputError:
        reason, cure = getattr(error, "cause", error), getattr(error, "cure", "Try again")
        cause = f'Its material "{self.material_name}" cannot be baked ({reason})'
        return InputError(self.label, cause, f"{cure}, or turn its baking off under {PANEL}")


def _tile_mesh(tile: Layout, units_per_uv: float) -> bpy.types.Mesh:
    """One repeat of the tile, lying as its UVs do, and facing up."""
    corners = _SQUARE[:: 1 if np.linalg.det(tile.matrix) > 0 else -1]
    uvs = (corners @ np.linalg.inv(tile.matrix).T)[:, :2]
    mesh = bpy.data.meshes.new(".Tile")
    mesh.from_pydata(np.pad(uvs * units_per_uv, ((0, 0), (0, 1))).tolist(), (), [range(4)])
    for name, values in ((tile.uv_map or "UVMap", uvs), (TILE_UVS, corners[:, :2])):
        set_column(mesh.uv_layers.new(name=name).uv, "vector", values)
    return mesh


class TextureBaking:
    """Bakes into the cache, in a background Blender. One that fails stops no other."""

    def __init__(self, sources: Mapping[TextureBake, MeshSource]) -> None:
        distinct = {bake.key: (bake, source) for bake, source in sources.items()}
        self.failures: dict[str, InputError] = {}  # By key.
        self._left = [(bake, source) for bake, source in distinct.values() if not bake.is_whole()]
        self.count = len(self._left)

    def steps(self) -> Steps[None]:
        """Closing them ends that Blender."""
        child = ChildProcess(bpy.app.binary_path)
        with ExitStack() as cleanup:
            scratch = tempfile.TemporaryDirectory(prefix="fieldwalk-", ignore_cleanup_errors=True)
            file = Path(cleanup.enter_context(scratch)) / "order.blend"
            cleanup.callback(child.stop)
            while self._left:
                try:
                    yield from self._bake_next(child, file)
                except (InputError, OSError) as error:
                    bake = self._left[0][0]
                    self.failures[bake.key] = bake.failure(error)
                del self._left[0]

    def _bake_next(self, child: ChildProcess, file: Path) -> Steps[None]:
        def follow() -> Steps[None]:
            bake.store((yield from child.run("", bake_textures, order)))

        (bake, source), done = self._left[0], self.count - len(self._left)
        with source() as mesh:
            order = bake.order(mesh, file)
        with closing(follow()) as steps:
            for step in steps:
                fraction = (done + step.fraction) / self.count
                yield JobStep(f"Baking {bake.material_name}", fraction, is_waiting=True)


def baked_now(sources: Mapping[TextureBake, MeshSource]) -> Bakes:
    """Waits for those that are not in the cache."""
    if (baking := TextureBaking(sources)).count:
        finish(baking.steps())
    found: Bakes = {}
    for bake in sources:
        if (content := bake.cached()) is None:
            raise baking.failures.get(bake.key) or bake.failure(OSError("The cache lost it"))
        found.setdefault(bake.part, {})[bake.material] = Baked.from_bytes(content)
    return found
