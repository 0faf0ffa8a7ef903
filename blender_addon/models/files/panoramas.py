"""A World that is baked to a picture, as a file of the cache."""

import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import bpy

from blender_addon.background.process import ChildProcess
from blender_addon.core.scene import by_session_uid
from blender_addon.models.images.linked import absolute_linked_images
from blender_addon.models.scene.digests import MaterialFacts, digest, world_facts
from blender_addon.rendering.panoramas import bake_panorama
from engine_runtime.errors import InputError
from engine_runtime.progress import Steps, finish

from .store import CachedFile

_VERSION = 1  # Raise it when the same World starts to give another picture.
_LEAST_WIDTH, _MOST_WIDTH = 1024, 4096


@dataclass(frozen=True)
class PanoramaBake(CachedFile):
    """It holds no reference to Blender's data."""

    suffix = ".hdr"

    key: str
    world: int  # Its session_uid.
    label: str
    width: int
    frame: int

    @classmethod
    def of(cls, world: bpy.types.World, facts: MaterialFacts) -> "PanoramaBake":
        """As wide as the widest picture that it shows."""
        images = [it.image for it in facts.nodes if it.type == "TEX_ENVIRONMENT" and it.image]
        width = min(max([_LEAST_WIDTH, *(it.size[0] for it in images)]), _MOST_WIDTH)
        key = digest(_VERSION, facts.digest, width)[:32]
        return cls(key, world.session_uid, world.name, width, facts.frame)

    def read(self) -> bytes:
        return self.cached() or finish(self.steps())

    def steps(self) -> Steps[bytes]:
        """Closing them ends the background Blender."""
        child = ChildProcess(bpy.app.binary_path)
        with tempfile.TemporaryDirectory(prefix="fieldwalk-", ignore_cleanup_errors=True) as folder:
            try:
                self._write_world(file := Path(folder, "world.blend"))
                with closing(child.run("", bake_panorama, file, self.width, self.frame)) as steps:
                    while True:
                        yield next(steps)._replace(label=f"Baking {self.label}")
            except StopIteration as end:
                content: bytes = end.value
            except (InputError, OSError) as error:
                cause = f"The World cannot be baked ({getattr(error, 'cause', error)})"
                raise InputError(self.label, cause, getattr(error, "cure", "Try again")) from None
            finally:
                child.stop()
        self.store(content)
        return content

    def _write_world(self, file: Path) -> None:
        world = by_session_uid(self.world, bpy.data.worlds)
        if not world or self.of(world, world_facts(world, self.frame)).key != self.key:
            raise InputError("", "It was changed meanwhile", "Try again")
        local = world.copy()  # Of a linked one, only its name would be written.
        try:
            with absolute_linked_images():
                bpy.data.libraries.write(str(file), {local}, path_remap="ABSOLUTE")
        finally:
            bpy.data.worlds.remove(local)
