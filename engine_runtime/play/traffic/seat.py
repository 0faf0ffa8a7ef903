"""The player in a car: getting in and out, the pedals, and the camera that follows."""

import math
from dataclasses import dataclass

from engine_runtime.collision.solids import HEIGHT, RADIUS
from engine_runtime.play.camera import Camera
from engine_runtime.play.state import State
from engine_runtime.play.walking.box_walker import intent

from .body import CarBody
from .footing import STEP, CarFooting
from .vehicle import Controls

_WHEEL_SPEED = 5.0  # Keys are on or off, so the wheel takes a moment to follow them.
_CAMERA_LAG = 5.0
_LOOK_DOWN = 0.25


@dataclass
class Seat:
    car: str
    heading: float  # The camera's, which trails the car's.
    aim_heading: float  # On getting in. Aiming away from it looks round the car.
    aim_pitch: float
    wheel: float = 0.0

    def controls(self, state: State, dt: float) -> Controls:
        ahead, aside = intent(state.held)
        most = _WHEEL_SPEED * dt
        self.wheel += max(-most, min(most, aside - self.wheel))
        return Controls(max(0, ahead), max(0, -ahead), self.wheel, "jump" in state.held)

    def carry(self, state: State, body: CarBody, dt: float) -> None:
        state.player.place(body.position)
        self.heading += (body.vehicle.heading - self.heading) * (1 - math.exp(-_CAMERA_LAG * dt))
        heading = self.heading + state.heading - self.aim_heading
        pitch = max(-1.4, min(0.3, state.pitch - self.aim_pitch - _LOOK_DOWN))
        x, y, z = body.position
        pivot = x, y + body.height + 0.5, z
        dx, dy, dz = (-part for part in Camera(pivot, heading, pitch).forward)
        distance = body.length + 3.5
        if wall := state.solids.ray(pivot, (dx, dy, dz), distance):
            distance = max(0, wall.distance - 0.3)
        x, y, z = x + dx * distance, pivot[1] + dy * distance, z + dz * distance
        state.viewpoint = Camera(
            (x, max(y, state.ground.height_under(x, y, z) + 0.6), z), heading, pitch
        )


def step_out(state: State, body: CarBody, footing: CarFooting) -> None:
    """By either door, or behind it, where there is room and no drop. Failing that, the roof."""
    (x, y, z), heading = body.position, body.vehicle.heading
    sin, cos, side = math.sin(heading), math.cos(heading), body.width / 2 + 0.9
    spot = x, y + body.height, z
    ways = [(side, 0.0), (-side, 0.0), (0.0, -body.length / 2 - 0.9)]
    meshes = state.world.standing.solids if state.level.mesh_collision else None
    if meshes:  # Indoors there may be room only close by, or in front, and none on the roof.
        ways += [(side - 0.5, 0.0), (0.5 - side, 0.0), (0.0, body.length / 2 + 0.9)]
        if meshes.ray((x, y + STEP, z), (0, 1, 0), body.height + HEIGHT - STEP):
            spot = x, y, z
    for left, ahead in ways:
        out_x, out_z = x + cos * left + sin * ahead, z - sin * left + cos * ahead
        if meshes and meshes.sweep((x, y, z), out_x, out_z, STEP) is None:
            continue
        floor = footing.floor(out_x, out_z, y)
        if floor > y - 2 and not footing.walls(out_x, floor, out_z, RADIUS * 1.5, HEIGHT):
            spot = out_x, floor, out_z
            break
    state.teleport(spot, state.camera.heading)
