"""The player's walk, and the camera that tells a level with no spawn where to start."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import new_object, world_matrix
from blender_addon.core.space import directions, tidy
from engine_runtime.level.collision import Viewpoint
from engine_runtime.level.player import Player, SlopeSlide, Swim
from engine_runtime.play.camera import Camera
from engine_runtime.play.walking.box_walker import METRES_PER_SPEED_UNIT
from engine_runtime.records import Json, Record, decode, encode

from .eye import camera_rotation


def heading_of(matrix: Sequence[Sequence[float]]) -> float:
    """Of a camera or a view. Its right-hand side gives one even when it looks straight down."""
    right_x, _, right_z = directions([row[0] for row in matrix][:3])
    return math.atan2(right_z, -right_x)


def read(reading: Reading) -> None:
    _read_player(reading)
    _read_camera(reading)


def restore(restoring: Restoring) -> None:
    _restore_player(restoring)
    _restore_camera(restoring)


def _read_camera(reading: Reading) -> None:
    level, camera = reading.level, reading.scene.camera
    if camera and level.mesh_collision and not level.spawn:
        matrix = world_matrix(camera)
        if np.abs(matrix).max() < 1e6:
            position, heading = reading.space.point(matrix.translation), heading_of(matrix)
            turn = tidy(round(heading, 4))
            turn = abs(turn) if abs(turn) > math.pi else turn  # Half a turn has two spellings.
            reading.update(camera=Viewpoint(position=position, rotation_y=turn))


def _restore_camera(restoring: Restoring) -> None:
    if stored := restoring.level.camera:
        data, point = bpy.data.cameras.new("Camera"), stored.position
        obj = new_object(restoring.scene, "Camera", "", collection="Level", data=data)
        obj.location = restoring.space.location(point)
        obj.rotation_euler = camera_rotation(Camera(point, stored.rotation_y, 0.0)).to_euler()
        restoring.scene.camera = obj


def _read_player(reading: Reading) -> None:
    settings, space = reading.scene.fieldwalk_player, reading.space
    base = decode(Player, json.loads(settings.imported or "{}"))

    def edited[R: Record](record: R, **own: Json) -> R:
        return replace(record, **settings.read_fields(type(record), space), **own)

    old, slope, swim = base.movement, math.cos(settings.slope_slide), tidy(settings.swim)
    movement = edited(
        old,
        slope_slide=_switch(
            settings.use_slope_slide, old.slope_slide, SlopeSlide(), max_climb_slope=slope
        ),
        swim=_switch(settings.use_swim, old.swim, Swim(), speed_multiplier=swim),
        feel=edited(old.feel),
    )
    physics = edited(base.physics, gravity=tidy(-settings.gravity))
    speed = tidy(settings.walk_speed / METRES_PER_SPEED_UNIT)
    reading.update(player=replace(base, walk_speed=speed, physics=physics, movement=movement))


def _restore_player(restoring: Restoring) -> None:
    settings, player = restoring.scene.fieldwalk_player, restoring.level.player
    movement = player.movement
    for record in (player.physics, movement, movement.feel):
        settings.write_fields(record, restoring.space)
    settings.imported = json.dumps(encode(player))
    settings.walk_speed = player.walk_speed * METRES_PER_SPEED_UNIT
    settings.gravity = -player.physics.gravity
    settings.use_swim, settings.use_slope_slide = bool(movement.swim), bool(movement.slope_slide)
    if isinstance(movement.swim, Swim):
        settings.swim = movement.swim.speed_multiplier
    if isinstance(movement.slope_slide, SlopeSlide):
        settings.slope_slide = math.acos(min(1, movement.slope_slide.max_climb_slope))


def _switch[R: Record](
    on: bool, old: R | bool | None, default: R, **number: float
) -> R | bool | None:
    """The engine's form for a feature with one number: absent, `true`, or an object."""
    if not on:
        return False if old is False else None
    record = old if isinstance(old, Record) else default
    ((name, value),) = number.items()
    if abs(getattr(record, name) - value) < 1e-6:
        return old or True
    changed: Json = {name: max(0.0, tidy(value))}
    return replace(record, **changed)
