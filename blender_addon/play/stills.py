"""EEVEE stills of a game, with no window."""

import tempfile
from pathlib import Path

import bpy

from engine_runtime.files import replace_file
from engine_runtime.level import LoadedLevel
from engine_runtime.play.game import Game

from .. import register
from ..core.scene import is_level
from .eye import NEAR_CLIP, camera_rotation
from .options import Options
from .picture import Picture
from .quality import Quality

# Few, since with no GPU each sample takes seconds.
_SAMPLES = 4
_SHADOW_STEPS = 2


class Stills:
    def __init__(self, loaded: LoadedLevel, game: Game, tier: str, size: tuple[int, int]) -> None:
        register()
        scene = bpy.context.scene
        quality = (Quality.of(scene) if is_level(scene) else Quality()).capped(tier)
        self._picture, self._state = Picture(loaded, game, quality, live=False), game.state
        lens = bpy.data.cameras.new("Eye")
        lens.sensor_fit, lens.angle_y = "VERTICAL", Options().field_of_view
        lens.clip_start, lens.clip_end = NEAR_CLIP, quality.draw_distance
        scene = self._picture.scene
        scene.camera = self._picture.stage.add("Eye", lens)
        scene.camera.rotation_mode = "QUATERNION"
        scene.render.resolution_x, scene.render.resolution_y = size
        scene.render.image_settings.color_mode = "RGB"
        scene.eevee.taa_render_samples, scene.eevee.shadow_step_count = _SAMPLES, _SHADOW_STEPS
        scene.eevee.use_fast_gi = quality.ray_tracing

    def follow(self) -> None:
        """Call after each tick, since a level of detail depends on the way that led to it."""
        self._picture.props.follow(self._state.camera.position)

    def render(self, path: Path) -> None:
        camera, scene = self._state.camera, self._picture.scene
        self._picture.update(camera)
        scene.camera.location = self._picture.stage.space.location(camera.position)
        scene.camera.rotation_quaternion = camera_rotation(camera)
        bpy.ops.render.render(scene=scene.name)
        result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
        with tempfile.TemporaryDirectory() as folder:  # Blender does not write atomically.
            staged = Path(folder, "still.png")
            result.save_render(str(staged), scene=scene)
            replace_file(path, staged.read_bytes())

    def close(self) -> None:
        self._picture.close()
