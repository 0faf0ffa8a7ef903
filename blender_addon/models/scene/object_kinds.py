"""What an object's own settings say about whether it is drawn."""

import bpy


def rigs_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [item.object for item in obj.modifiers if item.type == "ARMATURE" and item.object]


def was_left_out(obj: bpy.types.Object) -> bool:
    """By release 1."""
    parent, is_unread = obj.parent, obj.type in ("VOLUME", "GREASEPENCIL")
    if not (parent or is_unread or obj.modifiers) or obj.fieldwalk.role:
        return False
    while parent and not parent.fieldwalk.role and parent.type != "ARMATURE":
        parent = parent.parent
    return bool(parent or rigs_of(obj)) or is_unread


def is_particle(source: bpy.types.Object, emitter: bpy.types.Object) -> bool:
    for particles in (system.settings for system in emitter.particle_systems):
        choices = particles.render_type == "COLLECTION" and particles.instance_collection
        if source in (list(choices.all_objects) if choices else [particles.instance_object]):
            return True
    return False


def shows_itself(obj: bpy.types.Object, geometry: bpy.types.GeometrySet) -> bool:
    """Show Instancer stays off when the instances go, and then has no effect."""
    if obj.show_instancer_for_render:
        return True
    return not (
        obj.particle_systems or obj.instance_type != "NONE" or geometry.instances_pointcloud()
    )


def is_only_volume(material: bpy.types.Material) -> bool:
    output = material.node_tree and material.node_tree.get_output_node("EEVEE")
    return bool(output and output.inputs["Volume"].is_linked and not output.inputs[0].is_linked)
