"""A small rigged figure, so that characters can be tried with no asset."""

from collections.abc import Sequence

import bpy

from blender_addon.core.space import Space
from blender_addon.gameplay.characters.actions import stash

from .body import make_armature, make_mesh
from .motions import FOOTFALLS, ONE_SHOTS, RUN_SPEED, WALK_SPEED, figure_actions


def add_figure(
    scene: bpy.types.Scene,
    root: bpy.types.Object,
    colour: Sequence[float],
    skin: Sequence[float],
    hair: Sequence[float],
) -> None:
    """Give a character the figure as its model, with its clips chosen."""
    space, collection = Space.of(scene), root.users_collection[0]
    armature = make_armature(scene, f"{root.name} Rig")
    mesh = make_mesh(f"{root.name} Body", armature, colour, skin, hair)
    armature.parent, armature.scale = root, (space.units(1),) * 3
    for obj in (armature, mesh):
        collection.objects.link(obj)
    actions = figure_actions(armature, scene.render.fps / scene.render.fps_base)
    for action in actions.values():
        stash(armature, action)
    armature.animation_data.action = actions["Idle"]
    armature.animation_data.action_slot = actions["Idle"].slots[0]

    rig = root.fieldwalk_rig
    gaits = rig.gaits
    gaits.idle, gaits.walk, gaits.run = actions["Idle"], actions["Walk"], actions["Run"]
    gaits.walk_speed, gaits.run_speed = space.units(WALK_SPEED), space.units(RUN_SPEED)
    for name, clip in ONE_SHOTS:
        shot = rig.one_shots.add()
        shot.name, shot.action = name, actions[clip]
    for clip, seconds in FOOTFALLS:
        event = rig.events.add()
        event.name, event.action, event.at_sec = "step", actions[clip], seconds
    root.fieldwalk_character.greeting, root.fieldwalk_character.gesture = "wave", "fidget"
