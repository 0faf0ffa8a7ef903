"""What an object with keyframes does in play. It is here since it decides where props stand."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from blender_addon.core.properties.makers import choice, define, seconds, switch, text
from blender_addon.core.properties.mirror import Mirror
from blender_addon.core.scene import is_version_1, role_of
from engine_runtime.level.gameplay.movers import Mover

from .tagging import reporting_changes

STILL = "STILL"
_STARTS = (
    ("LOOP", "Always", "Loop from the start of play, as a mill does"),
    ("INTERACT", "On E", "Go when the player presses E beside it, and back at the next press"),
    ("VOLUME", "In a Volume", "Go when the player enters a volume, and back when they have left"),
    (STILL, "Never", "Stand as at the current frame"),
)


def _shown_start(_settings: Any, value: int, is_set: bool) -> int:
    return value if is_set or not is_version_1(bpy.context.scene) else len(_STARTS) - 1


def _object(name: str, description: str, poll: Any) -> Any:
    return define(PointerProperty, name, description, type=bpy.types.Object, poll=poll)


@reporting_changes
class MoverProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = Mover
    own_fields = ("id", "start", "volume", "leader", "sound")

    start: choice("Moves", "When its keyframes play", _STARTS, get_transform=_shown_start)
    volume: _object("Volume", "The one that starts it", lambda _, obj: role_of(obj) == "volume")
    leader: _object(
        "Together With",
        "Another moving object. The two start, turn back and stop as one, as double doors do",
        lambda settings, obj: obj != settings.id_data and bool(obj.animation_data),
    )
    bounce: switch("There and Back", "Play the keys backwards too, in place of starting again")
    use_wait: switch("Wait", "Rest at the end, and then go on or back by itself")
    wait: seconds("Wait", "How long it rests at the end", 2)
    once: switch("Only Once", "Never go back")
    sound: define(PointerProperty, "Sound", "Played whenever it sets off", type=bpy.types.Sound)
    label: text("Prompt", 'Shown beside E. Empty gives "Open" or "Close", and its name')


def mover_of(obj: bpy.types.Object) -> MoverProperties:
    return obj.fieldwalk_mover


def start_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> str:
    """In a version-1 level nothing moves until the designer says so."""
    if mover_of(obj).is_property_set("start"):
        return mover_of(obj).start
    return STILL if is_version_1(scene) else "LOOP"
