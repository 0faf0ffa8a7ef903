"""A Blender mesh for each of a level's model files, for play and for previews."""

from pathlib import PurePosixPath

import bpy

from bake.gltf import read_bytes
from blender_addon.models.files.baking import Baking
from blender_addon.models.files.cache import ShapeFile
from blender_addon.models.files.glb import piece_mesh
from blender_addon.models.files.scene_assets import SceneAssets
from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel

from .library import ModelLibrary


class ModelMeshes:
    """Meshes are in metres and Blender's axes, as the file has them: apply `model_matrix` too.

    Asking for a lod that is not baked starts all such bakes; `poll` carries them on. What
    cannot be made stays None and adds to `problems`. A model has its authored materials until
    they are baked.
    """

    def __init__(self, loaded: LoadedLevel) -> None:
        self._loaded, self._files = loaded, SceneAssets(loaded.assets)
        self._library = ModelLibrary(loaded.assets)
        self._meshes: dict[str, bpy.types.Mesh | None] = {}
        self._problems: list[Problem] = []
        self._baking: Baking | None = None
        self._waiting: list[str] = []
        self._has_copied = False
        shapes = {url: it for url, it in self._files.shapes.items() if it.textures}
        self._slow = {url: it.key for url, it in (shapes | self._files.bakes).items()}
        self._authored: dict[str, bpy.types.Mesh | None] = {}

    @property
    def problems(self) -> list[Problem]:
        return self._problems + (self._baking.problems if self._baking else [])

    @property
    def is_baking(self) -> bool:
        return bool(self._waiting)

    @property
    def progress(self) -> tuple[str, float]:
        """What is being baked, and the share of all bakes that is done."""
        return self._baking.progress[:2] if self._baking else ("", 1.0)

    def mesh(self, url: str) -> bpy.types.Mesh | None:
        if url in self._files.shapes and not self._has_copied:
            self._copy_from_scene()
        if url in self._slow and not self._baking:
            self._baking = Baking(self._loaded, self._slow)
            self._waiting = [key for key in self._slow if not self._is_ready(key)]
        if url not in self._meshes and url not in self._waiting:
            self._meshes[url] = self._import(url)
        if self._meshes.get(url) or url not in self._slow or url not in self._files.shapes:
            return self._meshes.get(url)
        if url not in self._authored:
            self._authored[url] = self._import(url, self._files.shapes[url].unbaked)
        return self._authored[url]

    def poll(self) -> list[str]:
        """The urls that became ready. Cheap when nothing is baking."""
        if not (self._baking and self._waiting):
            return []
        self._baking.step()
        ready = [url for url in self._waiting if self._is_ready(url)]
        self._waiting = [url for url in self._waiting if url not in ready]
        if self._baking.is_done:
            self._meshes |= dict.fromkeys(self._waiting)
            self._waiting = []
        return ready

    def wait(self) -> list[str]:
        """Finish every bake, and give the urls that became ready."""
        for url in list(self._slow)[:1]:
            self.mesh(url)
        if self._baking:
            self._baking.wait()
        return self.poll()

    def close(self) -> None:
        """Stop baking, and remove every data-block that this made."""
        if self._baking:
            self._baking.cancel()
        bpy.data.batch_remove(list(filter(_exists, self._all())))
        remove_materials(list(filter(_exists, self._library.imported.values())))
        self._meshes, self._authored, self._waiting, self._library.imported = {}, {}, [], {}

    def remove_unused(self) -> None:
        """In place of `close`, for a caller that takes over the meshes that it has used."""
        bpy.data.batch_remove([mesh for mesh in self._all() if mesh and not mesh.users])
        self._meshes, self._authored = {}, {}

    def _all(self) -> list[bpy.types.Mesh | None]:
        return [*self._meshes.values(), *self._authored.values()]

    def _is_ready(self, url: str) -> bool:
        return self._baking is not None and self._slow[url] in self._baking.ready

    def _copy_from_scene(self) -> None:
        """All at once, since they share a pass over the scene. Joined meshes go through glTF."""
        self._has_copied = True
        try:
            with next(iter(self._files.shapes.values())).traversal() as traversal:
                for url, file in self._files.shapes.items():
                    shape = traversal.find(file.source, file.shape_digest)
                    if shape and len(shape.parts) == 1:
                        meshes = self._authored if file.textures else self._meshes
                        mesh = meshes[url] = piece_mesh(*shape.parts[0], file.metres_per_unit)
                        mesh.name = PurePosixPath(url).stem
        except InputError as error:
            self._problems.append(Problem.of(error))

    def _import(self, url: str, instead: ShapeFile | None = None) -> bpy.types.Mesh | None:
        try:
            document = read_bytes(instead.read()) if instead else None
            return self._library.mesh(url, PurePosixPath(url).stem, document, looks=instead)
        except InputError as error:
            self._problems.append(Problem.of(error))
            return None


def remove_materials(materials: list[bpy.types.Material]) -> None:
    """And the images and node groups that only they used."""
    nodes = [node for material in materials for node in material.node_tree.nodes]
    used = {getattr(node, key, None) for node in nodes for key in ("image", "node_tree")}
    bpy.data.batch_remove(materials)
    bpy.data.batch_remove([block for block in used if block and not block.users])


def _exists(block: bpy.types.ID | None) -> bool:
    try:
        return bool(block and block.name)
    except ReferenceError:
        return False
