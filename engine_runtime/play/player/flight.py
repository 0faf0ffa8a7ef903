"""Getting about without walking: free flight, and teleporting."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from engine_runtime.errors import InputError
from engine_runtime.play.camera import Camera
from engine_runtime.play.system import Action, Command, HudLine, Phase, System
from engine_runtime.play.walking.box_walker import intent
from engine_runtime.records import Json, Point3, Record, decode

_SPEED = 12.0
_SPRINT = 4.0
_FARTHEST = 1e6


def flown(camera: Camera, held: Collection[str], dt: float) -> Point3:
    """Where the held actions take a camera in `dt` seconds."""
    ahead, aside = intent(held)
    rise = (0, ("jump" in held) - ("crouch" in held), 0)
    distance = _SPEED * (_SPRINT if "sprint" in held else 1) * dt
    x, y, z = (
        start + (forward * ahead + right * aside + up) * distance
        for start, forward, right, up in zip(
            camera.position, camera.forward, camera.right, rise, strict=True
        )
    )
    return x, y, z


class _Destination(Record):
    x: float
    y: float | None = None
    z: float
    yaw: float | None = None


class Flight(System):
    """Part of the game rather than of the viewport, so that a flight can be recorded."""

    name = "flight"
    phase = Phase.EARLY

    @property
    def active(self) -> bool:
        return self.state.carrier == self.name

    def tick(self, dt: float) -> None:
        if self.active:
            state = self.state
            feet = Camera(state.player.position, state.heading, state.pitch)
            state.player.place(flown(feet, state.held, dt))

    def actions(self) -> Sequence[Action]:
        return (Action("fly"),)

    def commands(self) -> Mapping[str, Command]:
        return {"fly": self._toggle, "teleport": self._teleport}

    def hud(self) -> Iterable[HudLine]:
        return [HudLine("", "Flying")] if self.active else []

    def _toggle(self, _given: Json) -> str | None:
        if self.active:
            self.state.carrier = None
            self.state.teleport(self.state.player.position)
        elif self.state.carrier is None:
            self.state.carrier = self.name
        else:
            return "not on foot"
        return None

    def _teleport(self, given: Json) -> str | None:
        if self.state.carrier not in (None, self.name):
            return "not on foot"
        try:
            goal = decode(_Destination, given, "input")
        except InputError as error:
            return str(error)
        if max(abs(goal.x), abs(goal.y or 0), abs(goal.z)) > _FARTHEST:
            return "too far"
        state, x, z = self.state, goal.x, goal.z
        state.teleport(state.world.floor_at(x, z) if goal.y is None else (x, goal.y, z), goal.yaw)
        return None
