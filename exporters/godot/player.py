"""A player that walks as play's does."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine_runtime.collision.solids import HEIGHT, RADIUS
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level import Level
from engine_runtime.level.audio import ANY_MATERIAL
from engine_runtime.level.collision import MeshCollision
from engine_runtime.level.player import SlopeSlide, Swim
from engine_runtime.play.walking.box_walker import EYE_HEIGHT, METRES_PER_SPEED_UNIT
from engine_runtime.world import World
from exporters.light import haze_distance

from .lighting import HAZE_END
from .project import Project
from .shapes import GROUND_LAYER
from .text_scene import ROOT, TextScene, node_path, transform

KNOWN_SURFACES = ("water", "ground", "prop", ANY_MATERIAL)  # That player.gd tells apart.
_NAME = "Player"
_ANY_SLOPE = math.radians(89)
_UNDER_THE_GROUND = 50.0  # Room for a pit that the samples miss.
_SAMPLES = 129


def add_player(
    scene: TextScene, project: Project, water: str | None, sounds: Mapping[str, str]
) -> None:
    world, level = project.given.world, project.given.level
    (x, y, z), heading = world.start
    movement = level.player.movement
    # A heading faces +Z, and Godot's cameras look along -Z.
    own: dict[str, Any] = {
        "transform": transform((x, y + 0.05, z), upright_bases(heading)[0] * (-1, 1, -1))
    }
    own["collision_mask"] = None if movement.collide_objects else GROUND_LAYER
    own |= {"script": project.script(scene, "player.gd"), **_slopes(level), **_walk(level)}
    own["falls_out_below"] = _fall_limit(world)
    own["water"] = node_path(_NAME, water) if water and movement.swim else None
    own["footsteps"] = {
        surface: paths
        for surface, keys in level.audio.footsteps.items()
        if (paths := [node_path(_NAME, sounds[key]) for key in keys if key in sounds])
    }
    body = scene.add(ROOT, _NAME, "CharacterBody3D", own, ["player"])
    shape = scene.resource("CapsuleShape3D", radius=RADIUS, height=HEIGHT)
    scene.add(
        body,
        "Body",
        "CollisionShape3D",
        {"transform": transform((0, HEIGHT / 2, 0)), "shape": shape},
    )
    eye: dict[str, Any] = {"transform": transform((0, EYE_HEIGHT, 0)), "current": True, "fov": 60.0}
    if distance := haze_distance(world.lighting):
        eye["far"] = round(distance * HAZE_END, 3)
    scene.add(body, "Camera", "Camera3D", eye)


def _walk(level: Level) -> dict[str, Any]:
    player, movement, feel = level.player, level.player.movement, level.player.movement.feel
    swim = movement.swim if isinstance(movement.swim, Swim) else Swim()
    return {
        "speed": player.walk_speed * METRES_PER_SPEED_UNIT,
        "sprint": feel.run_multiplier,
        "crouch": feel.crouch_multiplier,
        "backwards": movement.backpedal_mult,
        "swim": swim.speed_multiplier,
        "gravity": player.physics.gravity,
        "jump_velocity": player.physics.jump_velocity,
        "step_height": movement.step_height,
        "acceleration": feel.ground_acceleration,
        "air_acceleration": feel.air_acceleration,
        "friction": feel.ground_friction,
    }


def _slopes(level: Level) -> dict[str, float]:
    """The settings for sliding and climbing become the steepest ground that can be stood on."""
    movement, limit = (
        level.player.movement,
        math.radians((level.mesh_collision or MeshCollision()).slope_limit),
    )
    ground = [limit if level.mesh_collision else _ANY_SLOPE]
    if slide := movement.slope_slide:
        ground.append(math.acos(min(1, (SlopeSlide() if slide is True else slide).max_climb_slope)))
    if movement.max_climb_grade is not None:
        ground.append(math.atan(movement.max_climb_grade))
    return {"floor_max_angle": round(limit, 6), "steepest_ground": round(min(ground), 6)}


def _fall_limit(world: World) -> float:
    """Godot's ground ends at the terrain's edge, so one can fall off that too."""
    if not world.has_ground:
        return world.fall_limit
    terrain = world.level.environment.terrain
    left, top, right, bottom = terrain.bounds.box if terrain else (0, 0, 0, 0)
    x, z = np.linspace(left, right, _SAMPLES)[None], np.linspace(top, bottom, _SAMPLES)[:, None]
    return min(world.fall_limit, math.floor(world.ground.heights(x, z).min()) - _UNDER_THE_GROUND)
