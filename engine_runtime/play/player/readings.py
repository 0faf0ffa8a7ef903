"""What a script can read of the player."""

from collections.abc import Callable

from engine_runtime.javascript import round_half_up
from engine_runtime.play.state import State
from engine_runtime.play.system import Readout, Value


def portable(value: float) -> float:
    """To a thousandth, so that a digest does not depend on a machine's last bits."""
    return round_half_up(value * 1000) / 1000


def plain(read: Callable[[], Value]) -> Readout:
    """A reading that takes nothing after its name."""

    def reading(argument: str) -> Value:
        if argument:
            raise KeyError(argument)
        return read()

    return reading


def player_readings(state: State) -> dict[str, Readout]:
    player = state.player
    return {
        "x": plain(lambda: portable(player.x)),
        "y": plain(lambda: portable(player.y)),
        "z": plain(lambda: portable(player.z)),
        "speed": plain(lambda: portable(player.speed)),
        "grounded": plain(lambda: player.grounded),
        "swimming": plain(lambda: player.swimming),
        "material": plain(lambda: state.ground.material_at(player.x, player.z)),
    }
