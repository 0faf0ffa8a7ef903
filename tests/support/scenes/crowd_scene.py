"""Scenes with characters, made as a designer would, and what play draws of them."""

from contextlib import closing, contextmanager

import bpy
import numpy as np

from blender_addon.core.conversion import read_scene
from blender_addon.core.registration import upgrade
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.play.scene.game_scene import GameScene
from blender_addon.play.scene.quality import RenderQuality
from engine_runtime.play.game import Game


def flat_level():
    """Small, so that play starts quickly, and with the ground at 0."""
    scene = bpy.context.scene
    scene.fieldwalk.data_version, terrain = 1, scene.fieldwalk_terrain
    upgrade(scene)
    terrain.height, terrain.width, terrain.depth = 0, *[32 / scene.unit_settings.scale_length] * 2
    return bpy.ops.fieldwalk


def make_imported(path, **options):
    bpy.ops.import_scene.gltf(filepath=str(path))
    bpy.ops.fieldwalk.make_character(**options)
    return bpy.context.object


class Show:
    def __init__(self, game_scene):
        self.game_scene, self.game = game_scene, game_scene.context.game
        self.view = next(view for view in game_scene.views if hasattr(view, "crowds"))

    @property
    def crowd(self):
        return next(iter(self.view.crowds.values()))

    def frame(self, ticks=1, camera=None, **options):
        for _ in range(ticks):
            self.game.tick()
        self.game_scene.update(camera or self.game.state.camera, **options)

    def bodies(self):
        """The world-space vertices of each character, as Blender evaluated them, left to right."""
        found = []
        for instance in evaluated_depsgraph(self.game_scene.scene).object_instances:
            obj, matrix = instance.object, np.array(instance.matrix_world)
            is_body = (
                obj.type == "MESH" and len(obj.data.polygons) == self.crowd.posed_model.triangles
            )
            if is_body and matrix[:3, :3].any():
                points = np.empty((len(obj.data.vertices), 3), np.float32)
                obj.data.vertices.foreach_get("co", points.ravel())
                found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
        return sorted(found, key=lambda points: points[:, 0].mean())


@contextmanager
def showing(loaded=None):
    loaded = loaded or read_scene(bpy.context.scene)
    with closing(
        GameScene(loaded, Game.start(loaded, "test"), RenderQuality(), live=True)
    ) as game_scene:
        show = Show(game_scene)
        show.frame()
        yield show
