"""All that play must leave as it was. It also runs inside a real Blender, so it needs only bpy."""

import bpy


def settings_of(owner):
    """Every plain property that can be written."""
    plain = {"BOOLEAN", "INT", "FLOAT", "STRING", "ENUM"}
    names = [
        item.identifier
        for item in owner.bl_rna.properties
        if item.type in plain and not item.is_readonly
    ]
    return {name: repr(_whole(getattr(owner, name))) for name in names}


def _whole(value):
    return value if isinstance(value, str | set) or not hasattr(value, "__len__") else value[:]


def file_state():
    kinds = [item.identifier for item in bpy.data.bl_rna.properties if item.type == "COLLECTION"]
    context, handlers = bpy.context, bpy.app.handlers
    window = context.window_manager.windows[0]
    state = {
        "blocks": {
            kind: sorted((b.name, b.users) for b in getattr(bpy.data, kind)) for kind in kinds
        },
        "handlers": {
            name: len(getattr(handlers, name))
            for name in dir(handlers)
            if isinstance(getattr(handlers, name), list)
        },
        "scene": (window.scene.name, window.view_layer.name, context.mode),
        "active": repr(window.view_layer.objects.active),
        "render": settings_of(window.scene.render) | settings_of(window.scene.eevee),
    }
    for obj in window.scene.objects:
        materials = [repr(slot.material) for slot in obj.material_slots]
        shown = obj.select_get(), obj.visible_get()
        state[obj.name] = repr(obj.data), repr(obj.matrix_world), materials, shown
    for material in bpy.data.materials:
        state[repr(material)] = len(material.node_tree.nodes)
    for index, area in enumerate(window.screen.areas):
        space = area.spaces.active
        state[f"{index} tabs"] = [region.active_panel_category for region in area.regions]
        if area.type == "PROPERTIES":
            state[f"{index} context"] = space.context
        if area.type == "VIEW_3D":
            for part in space, space.shading, space.overlay, space.region_3d:
                state[f"{index} {part.bl_rna.identifier}"] = settings_of(part)
            state[f"{index} camera"] = repr(space.camera)
    return state


def changes(before, after):
    """Nothing, when the two are equal."""
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return {} if before == after else {"was": before, "is": after}
    found = {key: changes(before.get(key), after.get(key)) for key in before | after}
    return {key: change for key, change in found.items() if change}
