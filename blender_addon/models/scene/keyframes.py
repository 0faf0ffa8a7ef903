"""Which frames an object's own animation moves it in, and what else of it is animated."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from bpy_extras.anim_utils import action_get_channelbag_for_slot

_TRANSFORMS = ("location", "rotation_", "scale", "delta_", "constraints[")


class FrameRange(NamedTuple):
    first: float
    last: float
    is_endless: bool  # It goes on after that, by a driver or by extrapolation.
    keys: frozenset[float] = frozenset()


def frame_range(
    obj: bpy.types.Object, scene: bpy.types.Scene, seen: tuple[bpy.types.Object, ...] = ()
) -> FrameRange | None:
    """Also those of the paths and the objects that its constraints follow."""
    found = list(_ranges(obj, _TRANSFORMS, scene))
    followed = [it for it in obj.constraints if it.enabled and getattr(it, "target", None)]
    paths = [it.target for it in followed if it.type == "FOLLOW_PATH"]
    paths += [obj.parent] if obj.parent and getattr(obj.parent.data, "use_path", False) else []
    found += [it for path in paths for it in _ranges(path.data, ("eval_time",), scene)]
    for target in (it.target for it in followed if it.target not in seen):
        found += filter(None, [frame_range(target, scene, (*seen, obj))])
    if not found:
        return None
    firsts, lasts, endless, keys = zip(*found, strict=True)
    whole = FrameRange(min(firsts), max(lasts), any(endless), frozenset().union(*keys))
    return whole if whole.last > whole.first else None


def has_other_animation(block: Any) -> bool:
    """Whether time changes anything of it but an object's transform, or a path's progress."""
    if not (animation := getattr(block, "animation_data", None)):
        return False
    changing = [it for it, _ in _curves(block) if len({key.co.y for key in it.keyframe_points}) > 1]
    changing += [it for it in animation.drivers if not it.mute and _follows_time(it.driver)]
    return any(not it.data_path.startswith((*_TRANSFORMS, "eval_time", "[")) for it in changing)


def _follows_time(driver: bpy.types.Driver) -> bool:
    paths = [target.data_path for it in driver.variables for target in it.targets]
    return any("frame" in text for text in (driver.expression, *paths))


def _ranges(block: Any, paths: tuple[str, ...], scene: bpy.types.Scene) -> Iterator[FrameRange]:
    if not (animation := getattr(block, "animation_data", None)):
        return
    whole = FrameRange(scene.frame_start, scene.frame_end, is_endless=True)
    if any(it.data_path.startswith(paths) and not it.mute for it in animation.drivers):
        yield whole
    for curve, strip in _curves(block):
        if not curve.data_path.startswith(paths):
            continue
        modifiers = [it for it in curve.modifiers if not it.mute]
        frames = [key.co.x for key in curve.keyframe_points]
        if strip:
            yield FrameRange(strip.frame_start, strip.frame_end, is_endless=False)
        elif len(frames) < 2 and modifiers:
            yield _lap(block, curve, modifiers) or whole
        elif modifiers or len({key.co.y for key in curve.keyframe_points}) > 1:
            yield _keyed_range(curve, frames, modifiers)


def _lap(block: Any, curve: bpy.types.FCurve, modifiers: list[Any]) -> FrameRange | None:
    """Once along a path, as Animate Path sets it up: by a straight line, without keys."""
    is_line = [it.type == "GENERATOR" and it.poly_order == 1 for it in modifiers] == [True]
    start, speed = curve.evaluate(0), curve.evaluate(1) - curve.evaluate(0)
    if not (is_line and speed and curve.data_path == "eval_time"):
        return None
    first, last = sorted(round((end - start) / speed, 2) for end in (0, block.path_duration))
    return FrameRange(first, last, is_endless=False)


def _keyed_range(curve: bpy.types.FCurve, frames: list[float], modifiers: list[Any]) -> FrameRange:
    cycles = [it.mode_after for it in modifiers if it.type == "CYCLES"]
    first, last = min(frames), max(frames)
    last += (last - first) * ("MIRROR" in cycles)
    is_endless = "REPEAT_OFFSET" in cycles or curve.extrapolation == "LINEAR"
    return FrameRange(first, last, is_endless, frozenset(frames))


def _curves(block: Any) -> Iterator[tuple[bpy.types.FCurve, bpy.types.NlaStrip | None]]:
    if not (animation := getattr(block, "animation_data", None)):
        return
    tracks = (it for it in animation.nla_tracks if animation.use_nla and not it.mute)
    strips = [strip for track in tracks for strip in track.strips if not strip.mute]
    for user in (animation, *strips):
        bag = user.action and action_get_channelbag_for_slot(user.action, user.action_slot)
        for curve in (it for it in bag.fcurves if not it.mute) if bag else ():
            yield curve, None if user is animation else user
