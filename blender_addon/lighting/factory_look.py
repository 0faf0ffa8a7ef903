"""Whether a scene's World, colour management and engine are still as Blender starts them."""

from typing import Any

import bpy

from blender_addon.core.space import tidy

_FACTORY_VIEW = {
    "view_transform": "AgX",
    "look": "None",
    "exposure": 0,
    "gamma": 1,
    "use_curve_mapping": False,
    "use_white_balance": False,
}
_FACTORY_GREY = (0.050876, 0.050876, 0.050876)
# Blender's bookkeeping, and how the nodes are laid out.
_IGNORED = {
    *("rna_type", "name", "original", "preview", "tag", "is_runtime_data", "use_fake_user"),
    *("use_nodes", "use_extra_user", "location", "location_absolute", "width", "height", "select"),
}


def has_factory_look(scene: bpy.types.Scene) -> bool:
    view = {name: getattr(scene.view_settings, name) for name in _FACTORY_VIEW}
    if view != _FACTORY_VIEW or scene.display_settings.display_device != "sRGB":
        return False
    return scene.render.engine == "BLENDER_EEVEE" and _is_factory_world(scene.world)


def _is_factory_world(world: bpy.types.World | None) -> bool:
    if world is None:
        return True
    if world.name != "World":
        return False
    factory = bpy.data.worlds.new("Factory")
    try:
        # The start-up file's World is older than today's defaults.
        factory.color, factory.sun_shadow_jitter_overblur = _FACTORY_GREY, 0
        background = next(node for node in factory.node_tree.nodes if node.type == "BACKGROUND")
        background.inputs["Color"].default_value = (*_FACTORY_GREY, 1)
        return _is_alike(world, factory, set())
    finally:
        bpy.data.worlds.remove(factory)


def _is_alike(own: Any, factory: Any, seen: set[Any]) -> bool:
    """In every setting, those of add-ons and custom properties too."""
    if own is None or factory is None or own.bl_rna != factory.bl_rna:
        return own is factory
    if own in seen:
        return True
    seen.add(own)
    if isinstance(own, bpy.types.ID | bpy.types.Node) and own.keys():
        return False
    for setting in own.bl_rna.properties:
        if (name := setting.identifier) in _IGNORED or name.startswith("bl_"):
            continue
        ours, theirs = getattr(own, name), getattr(factory, name)
        if setting.type == "POINTER":
            is_same = _is_alike(ours, theirs, seen)
        elif setting.type == "COLLECTION":
            rows = [sorted(it, key=lambda row: row.bl_rna.identifier) for it in (ours, theirs)]
            pairs = zip(*rows, strict=True)
            is_same = len(ours) == len(theirs) and all(_is_alike(a, b, seen) for a, b in pairs)
        else:
            is_same = setting.is_readonly or _plain(setting, ours) == _plain(setting, theirs)
        if not is_same:
            return False
    return True


def _plain(setting: bpy.types.Property, value: Any) -> Any:
    values = tuple(value) if getattr(setting, "is_array", False) else (value,)
    return [tidy(it) if isinstance(it, float) else it for it in values]
