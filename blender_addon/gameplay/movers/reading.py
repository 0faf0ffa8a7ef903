"""The scene's keyframed objects, as the level's movers."""

from collections.abc import Container
from dataclasses import replace

import bpy
import numpy as np

from blender_addon.audio.library import sound_id
from blender_addon.core.finite import check_group
from blender_addon.core.ids import slug
from blender_addon.core.reading import Reading
from blender_addon.core.scene import role_of, world_matrix
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.mover_settings import mover_of, start_of
from blender_addon.models.scene.shapes import IDENTITY
from blender_addon.models.scene.traversal import FURTHEST
from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import world_matrices
from engine_runtime.geometry.tracks import chain_of
from engine_runtime.level.gameplay.movers import Keys, Mover
from engine_runtime.records import Floats

from .finding import Moving, MovingThings
from .keys import is_sheared, jumps_back, keys_of
from .unplayed import warn_of_unplayed


def read(reading: Reading) -> None:
    things = MovingThings(reading)
    leaders = _with_leaders(things)
    keys, ids = _read_keys(reading, list(things.found.values())), dict[Moving, str]()
    for moving in keys:
        ids[moving] = _fresh_id(reading, moving, ids.values())
    level, members = reading.level, {moving: list[str]() for moving in keys}
    unseen = level.mesh_collision.placements.ids if level.mesh_collision else ()
    present = (
        {*level.placements.ids, *unseen, *(it.id for it in level.lighting.lamps)} if keys else ()
    )
    for moving in things.found.values():
        if carrier := _nearest(moving, keys):
            members[carrier] += (it for it in moving.members if it in present)
    movers = []
    for moving in keys:
        parent, leader = _nearest(moving.parent, keys), leaders.get(moving)
        if mover_of(moving.obj).leader and leader not in keys:
            cause = (
                f'It is to move together with "{mover_of(moving.obj).leader.name}", which is still'
            )
            reading.warn(moving.obj, cause, "Choose another, in its Mover panel")
        mover = mover_of(moving.obj).to_record(
            reading.space,
            reading,
            id=ids[moving],
            keys=keys[moving],
            members=tuple(sorted(members[moving])),
            parent=ids[parent] if parent else None,
            leader=ids.get(leader) if leader else None,
            sound=sound_id(reading, mover_of(moving.obj).sound),
            **_trigger(reading, moving.obj),
        )
        movers.append(mover)
    reading.update(movers=_without_rings(sorted(movers, key=lambda mover: mover.id)))
    warn_of_unplayed(reading, {it.obj for it in things.found.values()}, {it.obj for it in keys})


def _with_leaders(things: MovingThings) -> dict[Moving, Moving]:
    """Adds those that carry nothing themselves. What a constraint follows leads it too."""
    leaders, left = dict[Moving, Moving](), list(things.found.values())
    while left:
        obj, known = (moving := left.pop()).obj, set(things.found.values())
        targets = (getattr(it, "target", None) for it in obj.constraints if it.enabled)
        for wanted in filter(None, (mover_of(obj).leader, *targets)):
            if (leader := things.carrier(moving.stage, wanted)) and leader.obj == wanted:
                leaders.setdefault(moving, leader)
        left += [it for it in things.found.values() if it not in known]
    return leaders


def _without_rings(movers: list[Mover]) -> tuple[Mover, ...]:
    """Of two that name each other, the first leads."""
    links = {mover.id: mover.leader for mover in movers}
    for key in links:
        if links[chain_of(key, links)[-1]] == key:
            links[key] = None
    return tuple(replace(mover, leader=links[mover.id]) for mover in movers)


def _nearest(moving: Moving | None, playing: Container[Moving]) -> Moving | None:
    while moving and moving not in playing:
        moving = moving.parent
    return moving


def _fresh_id(reading: Reading, moving: Moving, taken: Container[str]) -> str:
    instancers = moving.stage.instancers
    if not instancers and reading.is_in_scene(moving.obj):
        return reading.id_of(moving.obj)
    names = [it.name for it in (*instancers, moving.obj)]
    parts = [reading.id_of(instancers[0])] if instancers else []
    fresh = ":".join([*parts, *map(slug, names[len(parts) :])])
    while fresh in taken or (not instancers and fresh in reading.names):
        fresh += "-2"
    reading.names[fresh] = moving.obj.name
    return fresh


def _trigger(reading: Reading, obj: bpy.types.Object) -> dict[str, str]:
    start, volume = start_of(reading.scene, obj).lower(), mover_of(obj).volume
    if start != "volume":
        return {"start": start}
    if reading.holds(volume) and role_of(volume) == "volume":
        return {"start": start, "volume": reading.id_of(volume)}
    cure = "Add a trigger volume, and choose it in the Mover panel"
    reading.warn(obj, "It has no volume to start it, so it never moves", cure)
    return {"start": start}


def _read_keys(reading: Reading, found: list[Moving]) -> dict[Moving, Keys]:
    """Of those that do move."""
    if not found:
        return {}
    motions, render = catalog_of(reading).traversal.evaluation.motions, reading.scene.render
    frames = {it.obj: motions.frames_to_sample(it.obj) for it in found}
    sampled = {obj: np.array(matrices) for obj, matrices in motions.sampled(frames).items()}
    keys: dict[Moving, Keys] = {}
    for moving in found:
        obj = moving.obj
        times = (np.array(frames[obj]) - frames[obj][0]) * render.fps_base / render.fps
        above = np.array(world_matrix(obj.parent)) if obj.parent else IDENTITY
        try:
            check_group(mover_of(obj), obj.name)
            own = _keys_in_world(reading, obj, times, moving.stage.matrix @ above @ sampled[obj])
        except InputError as error:
            reading.refuse(obj, error)
            continue
        keys |= {moving: own} if own else {}
    return keys


def _keys_in_world(
    reading: Reading, obj: bpy.types.Object, times: Floats, matrices: Floats
) -> Keys | None:
    if not np.abs(matrices).max() < FURTHEST or np.diff(times).min() < 2e-4:
        cause = "Its keys are not finite, are too large, or pass too quickly"
        raise InputError("", cause, "Mend them in the Graph Editor")
    if np.linalg.cond(matrices[0, :3, :3]) > 1e6 or np.abs(matrices[0, :3, :3]).max() < 1e-6:
        cause = "It is scaled to nothing at its first key, so it stays that way"
        reading.warn(obj, cause, "Start it at a small scale, such as 0.01")
        return None
    poses = world_matrices(*reading.space.transforms(matrices), IDENTITY)
    if is_sheared(poses):
        cause = "Its parent's uneven scale bends it as it turns, which a mover cannot do"
        reading.warn(obj, cause, "Apply the parent's scale")
    frames = catalog_of(reading).traversal.evaluation.motions.frames[obj]
    is_endless = frames.is_endless and start_of(reading.scene, obj) == "LOOP"
    keys = keys_of(times, poses, is_endless=is_endless)
    if keys and is_endless and jumps_back(keys) and not mover_of(obj).bounce:
        cause = f"It is played up to frame {frames.last:g} and does not repeat, so it jumps back"
        cure = "Turn on There and Back, or give it the frames for a whole round"
        reading.warn(obj, cause, cure)
    return keys
