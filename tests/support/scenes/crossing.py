"""A road over a river and through a ridge, to a house with a door, a stair, a lamp and a lift."""

import bpy

from tests.support.ground import add_road, ridge
from tests.support.scenes.lights import lamp
from tests.support.scenes.movers import block, keyed, slid
from tests.support.scenes.props import add, paint

WEST = -1.5707963


def crossing(scene):
    """All along the X axis, from the spawn at 66 m. The front door is at -40 m."""
    ridge(scene)
    scene.fieldwalk_terrain.width = 160
    add_road([(46, -32), (46, 32)], preset="RIVER", name="River")
    add_road([(76, 0), (-36, 0)], name="Lane", smooth=False)
    bpy.ops.fieldwalk.add_tunnel(start=54, end=98)
    spawn = bpy.data.objects["Spawn"]
    spawn.location.xy, spawn.rotation_euler.z = (66, 0), WEST
    for name, low, high in (
        ("Left", (-40.2, -4, 0), (-40, -0.5, 5)),
        ("Right", (-40.2, 0.5, 0), (-40, 4, 5)),
        ("Lintel", (-40.2, -0.5, 2.1), (-40, 0.5, 5)),
        ("Back", (-52.2, -4, 0), (-52, 4, 5)),
        ("North", (-52, 4, 0), (-40, 4.2, 5)),
        ("South", (-52, -4.2, 0), (-40, -4, 5)),
        ("Roof", (-52.5, -4.5, 5), (-39.5, 4.5, 5.2)),
        ("Loft", (-52, -4, 2.2), (-47.6, 4, 2.4)),
        ("Beam", (-60, 10, 1.4), (-57, 14, 3)),
    ):
        paint(block(name, low, high), name, (0.6, 0.45, 0.3, 1))
    for step in range(12):  # One model, and each of another height.
        tread = bpy.data.objects["Tread"].copy() if step else add("cube", "Tread", size=1)
        tread.scale = 0.3, 2, 0.2 * (step + 1)
        tread.location = -44.15 - 0.3 * step, 0, tread.scale.z / 2
        if step:
            scene.collection.objects.link(tread)
    door = block("Door", (-40.1, -0.5, 0), (-40.04, 0.5, 2.1), origin=(-40.1, -0.5, 0))
    keyed(door, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 1.6)}, start="INTERACT")
    slid(
        block("Lift", (-61, -11, 0), (-59, -9, 0.2)),
        (3, 0, 3),
        4,
        bounce=True,
        wait=1,
        use_wait=True,
    )
    lamp("POINT", "Lantern", (-43, 2, 3), energy=300, color=(1, 0.8, 0.6))
    lamp("SPOT", "Spot", (-42, -2, 4), energy=500, spot_size=1.2)
    return scene


def crossing_walks():
    """By name: a start, and a heading and the held actions for each tick. In engine space."""

    def hold(ticks, *held, heading=WEST):
        return [(heading, held)] * ticks

    go = "moveForward"
    to_the_door = hold(600, go) + hold(400, go, "sprint") + hold(400, go)
    upstairs = hold(3, "interact") + hold(70) + hold(230, go) + hold(150, go, heading=-WEST)
    return {
        "indoors": ((66, 0.1, 0), to_the_door + upstairs),
        "swim": ((60, 0, 15), hold(500, go)),
        "crouch": ((-55, 0, -12), hold(60, go) + hold(100, go, "crouch") + hold(160, go)),
        "lift": ((-60, 0.2, 10), hold(700)),
        "jump": ((-70, 0, 0), hold(30, "moveBack") + hold(30, "moveLeft", "jump") + hold(60, go)),
        "ridge": ((30, 0, 12), hold(900, go)),
    }
