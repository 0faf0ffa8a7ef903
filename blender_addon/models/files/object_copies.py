"""An object's descendants as a GLB that keeps their names, parents, skins and shape keys."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial

import bpy
from mathutils import Matrix

from bake.gltf import Document, read_bytes, to_glb
from blender_addon.core.space import Space
from blender_addon.models.materials.wardrobe import Wardrobe
from blender_addon.models.properties import settings_of
from blender_addon.models.scene.mesh_reader import MeshReader
from blender_addon.models.scene.object_facts import animated_blocks

from .glb import borrowed_mesh, objects_glb
from .texture_plan import texture_bake, uses_in
from .textures import MeshSource, TextureBake, baked_now


class ObjectCopies(ExitStack):
    """Blender's exporter works on copies, which have no actions. Closing removes them."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        super().__init__()
        self.of: dict[bpy.types.Object, bpy.types.Object] = {}  # By original, the root first.
        self._scene = scene
        self._made: list[bpy.types.ID] = []
        self.callback(bpy.data.batch_remove, self._made)

    def add(self, root: bpy.types.Object, objects: Iterable[bpy.types.Object]) -> None:
        """Parents first. The root becomes an empty at the origin, which scales them to metres."""
        top = self.of[root] = bpy.data.objects.new(".fieldwalk-top", None)
        self._made.append(top)
        top.matrix_basis = Matrix.Scale(Space.of(self._scene).metres_per_unit, 4)
        for number, obj in enumerate(objects):
            if not obj.hide_render or obj.children:
                self._copy(obj, f".fieldwalk-{number:05}")
        for copy in self.of.values():
            self._point_at_copies(copy)
        for block in animated_blocks(self.of.values()):
            if data := block.animation_data:
                data.use_tweak_mode, data.action, data.use_nla = False, None, False

    def exported(self, *, in_rest_pose: bool, bakes: bool) -> Document:
        """Its nodes have the copies' names, so that clips can be added before `finished`."""
        wardrobe = self.enter_context(Wardrobe(self._scene.frame_current))
        drawn = {obj: copy for obj, copy in self.of.items() if copy.type == "MESH"}
        for obj, copy in drawn.items():
            slots = [slot.material for slot in copy.material_slots]
            baked = baked_now(mesh_sources(self._scene, obj)).get(0, {}) if bakes else {}
            for number, material in enumerate(wardrobe.dressed(copy.data, slots, baked)):
                copy.material_slots[number].material = material
        content = objects_glb(
            self.of.values(),
            wardrobe,
            export_apply=True,
            export_animations=False,
            export_current_frame=True,
            export_rest_position_armature=in_rest_pose,
            export_all_vertex_colors=False,
        )
        return read_bytes(content)

    def finished(self, document: Document) -> bytes:
        """With the originals' names, and without the root unless it holds the Unit Scale."""
        names = {copy.name: original.name for original, copy in self.of.items()}
        for kind in ("nodes", "meshes", "skins"):
            for item in document.items(kind):
                item["name"] = names.get(item.get("name"), item.get("name", ""))
        nodes, scene = document.items("nodes"), document.json["scenes"][0]
        scene["name"] = next(iter(self.of)).name
        if scene.get("nodes") == [len(nodes) - 1] and nodes[-1].keys() == {"name", "children"}:
            scene["nodes"] = nodes.pop()["children"]
        return to_glb(document)

    def _copy(self, obj: bpy.types.Object, name: str) -> None:
        copy = self.of[obj] = obj.copy()
        self._made.append(copy)
        copy.name, copy.hide_viewport = name, False
        if obj.data:
            copy.data = obj.data.copy()
            self._made.append(copy.data)
            copy.data.name = copy.name
        copy.parent = self.of[obj.parent]
        copy.parent_type, copy.parent_bone = obj.parent_type, obj.parent_bone
        copy.matrix_parent_inverse = obj.matrix_parent_inverse

    def _point_at_copies(self, copy: bpy.types.Object) -> None:
        bones = copy.pose.bones if copy.pose else ()
        holders = [*copy.modifiers, *copy.constraints]
        holders += [constraint for bone in bones for constraint in bone.constraints]
        holders += [target for holder in holders for target in getattr(holder, "targets", ())]
        for block in animated_blocks([copy]):
            for curve in block.animation_data.drivers if block.animation_data else ():
                holders += [target for item in curve.driver.variables for target in item.targets]
        for holder in holders:
            for name in ("object", "target", "pole_target", "mirror_object", "id"):
                old = getattr(holder, name, None)
                if isinstance(old, bpy.types.Object) and old in self.of:
                    setattr(holder, name, self.of[old])


def mesh_sources(scene: bpy.types.Scene, obj: bpy.types.Object) -> dict[TextureBake, MeshSource]:
    """The bakes of a mesh object as it is before its modifiers, which carry the UVs along."""
    reader, slots = MeshReader(scene), tuple(slot.material for slot in obj.material_slots)
    density = settings_of(scene, obj.data).density
    return {
        bake: partial(borrowed_mesh, use.piece)
        for shape in reader.drawn(obj.data, slots, obj).shapes
        for use in uses_in(shape, reader.material)
        if (bake := texture_bake(scene, shape, use, density))
    }
