"""EEVEE stills of a game, with no window."""

import re
import tempfile
from contextlib import suppress
from pathlib import Path

import bpy

from blender_addon.core.scene import is_level
from blender_addon.models.files.scene_assets import SceneAssets
from engine_runtime.errors import InputError
from engine_runtime.files import first_bytes, refuse_other_kind, replace_file
from engine_runtime.level import LoadedLevel
from engine_runtime.play.game import Game

from .eye import NEAR_CLIP, camera_rotation
from .preferences import PlayOptions
from .scene.game_scene import GameScene
from .scene.quality import RenderQuality

# Few, since with no GPU each sample takes seconds.
_SAMPLES = 4
_SHADOW_STEPS = 2


class Stills:
    def __init__(self, loaded: LoadedLevel, game: Game, tier: str, size: tuple[int, int]) -> None:
        scene = bpy.context.scene
        is_own = is_level(scene) or SceneAssets(loaded.assets).lights
        quality = (RenderQuality.of(scene) if is_own else RenderQuality()).capped(tier)
        self._game_scene, self._state = GameScene(loaded, game, quality, live=False), game.state
        scene = self._game_scene.scene
        with self._game_scene.making():
            lens = bpy.data.cameras.new("Eye")
            scene.camera = self._game_scene.context.add("Eye", lens)
        lens.sensor_fit, lens.angle_y = "VERTICAL", PlayOptions().field_of_view
        lens.clip_start, lens.clip_end = NEAR_CLIP, quality.draw_distance
        scene.camera.rotation_mode = "QUATERNION"
        scene.render.resolution_x, scene.render.resolution_y = size
        scene.render.image_settings.color_mode = "RGB"
        scene.eevee.taa_render_samples, scene.eevee.shadow_step_count = _SAMPLES, _SHADOW_STEPS
        scene.eevee.use_fast_gi = quality.ray_tracing

    def follow(self) -> None:
        """Call after each tick, since a level of detail depends on the way that led to it."""
        self._game_scene.props.follow(self._state.camera.position)

    def render(self, path: Path) -> None:
        refuse_other_kind(path, "an earlier still", is_still)
        camera, scene = self._state.camera, self._game_scene.scene
        self._game_scene.update(camera)
        scene.camera.location = self._game_scene.context.space.location(camera.position)
        scene.camera.rotation_quaternion = camera_rotation(camera)
        bpy.ops.render.render(scene=scene.name)
        result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
        replace_file(path, _png(result, scene, path))

    def close(self) -> None:
        self._game_scene.close()


def _png(result: bpy.types.Image, scene: bpy.types.Scene, path: Path) -> bytes:
    """Blender neither writes atomically nor always notices a full disk."""
    with tempfile.TemporaryDirectory() as folder, suppress(RuntimeError):
        staged = Path(folder, "still.png")
        result.save_render(str(staged), scene=scene)
        if (content := staged.read_bytes())[-8:-4] == b"IEND":
            return content
    raise InputError(str(path), "The still cannot be written", "Free some temporary space")


def is_still(path: Path) -> bool:
    """Blender notes the names of the scene and its camera in the file."""
    notes, names = first_bytes(path, 4096), (rb"Scene\0Fieldwalk Play", rb"Camera\0Eye")
    return all(re.search(rb"tEXt" + name, notes) for name in names)
