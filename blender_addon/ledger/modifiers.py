"""Modifiers and resolutions that a render would treat otherwise than the level does."""

from collections import defaultdict
from collections.abc import Iterator

import bpy

from blender_addon.core.reading import Reading
from blender_addon.ground.objects import GROUND
from blender_addon.models.conversion.reading import catalog_of

_SHAPELESS = ("COLLISION",)
_PAIRS = {  # The setting's name, then its property for viewports and for renders.
    "SCREW": ("Steps", "steps", "render_steps"),
    "OCEAN": ("Resolution", "viewport_resolution", "resolution"),
}


def warn_of_render_settings(reading: Reading) -> None:
    by_cause = defaultdict(set)
    for obj in (*catalog_of(reading).traversal.modified, *reading.objects(GROUND)):
        for modifier in obj.modifiers:
            if found := _difference(modifier):
                by_cause[modifier.name, *found].add(obj)
    for (name, difference, cure), affected in sorted(by_cause.items()):
        cause = f'Its modifier "{name}" {difference}, and the level follows the viewport'
        reading.warn_all(affected, cause, cure)


def warn_of_resolutions(reading: Reading) -> None:
    traversal, by_setting = catalog_of(reading).traversal, defaultdict(set)
    resolutions, grounds = traversal.evaluation.resolutions, reading.objects(GROUND)
    for obj in (*traversal.modified, *grounds):
        setting = resolutions.difference(obj)
        if setting and (obj in grounds or not resolutions.can_follow_render(obj)):
            by_setting[setting].add(obj)
    for setting, affected in sorted(by_setting.items()):
        cause = f"Renders differ in {setting}, and the level follows the viewport for it"
        reading.warn_all(affected, cause, "Set the viewport as the render is set")


def _difference(modifier: bpy.types.Modifier) -> tuple[str, str] | None:
    """Only one of kind: more subdivisions in renders are a matter of degree."""
    is_shown, is_rendered = modifier.show_viewport, modifier.show_render
    if modifier.type in ("SUBSURF", "MULTIRES"):
        is_shown &= modifier.levels > 0
        is_rendered &= modifier.render_levels > 0
    if is_shown != is_rendered and modifier.type not in _SHAPELESS:
        where = "the viewport" if is_shown else "renders"
        return f"acts only in {where}", "Turn it on or off for both"
    if is_shown and modifier.type in _PAIRS:
        name, *properties = _PAIRS[modifier.type]
        shown, rendered = (getattr(modifier, it) for it in properties)
        if shown != rendered:
            difference = f"has {name} {shown} in the viewport but {rendered} in renders"
            return difference, "Set the viewport as the render is set"
    if is_shown and modifier.type == "NODES":
        for node in _nodes(modifier.node_group, set()):
            if node.bl_idname == "GeometryNodeIsViewport" and node.outputs[0].is_linked:
                return "has an Is Viewport node", "Make it give the same result for both"
    return None


def _nodes(
    tree: bpy.types.NodeTree | None, seen: set[bpy.types.NodeTree]
) -> Iterator[bpy.types.Node]:
    """Not those of linked groups, such as Blender's own, which the designer cannot change."""
    if tree and tree not in seen and not tree.library:
        seen.add(tree)
        for node in tree.nodes:
            yield node
            if node.type == "GROUP":
                yield from _nodes(node.node_tree, seen)
