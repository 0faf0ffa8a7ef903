"""Objects as Blender evaluates them, with what only lightens the viewport undone.

Blender evaluates for viewports alone. Where that falls short of a render, a copy of the object is
evaluated in a scratch scene, so that the object itself is never changed.
"""

from collections.abc import Container, Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

import bpy
import bmesh
from bpy_extras.anim_utils import animdata_get_channelbag_for_assigned_slot

from blender_addon.core.display.scratch import ScratchScene
from blender_addon.core.scene import is_version_1, world_matrix
from blender_addon.core.visibility import Visibility, members

from .motions import Motions, Stage
from .resolutions import Resolutions, render_resolutions


def is_bare(obj: bpy.types.Object) -> bool:
    """Whether it draws its mesh as that is stored, and nothing else."""
    if obj.type != "MESH" or obj.modifiers or obj.instance_type != "NONE":
        return False
    return not (data := obj.data).shape_keys and not data.is_editmode


def has_instancing_modifier(obj: bpy.types.Object) -> bool:
    return any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers)


class Evaluation(ExitStack):
    """What it gives lasts until it is closed."""

    def __init__(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        super().__init__()
        self.scene, self.depsgraph = scene, depsgraph
        self.visibility = Visibility(scene, depsgraph.view_layer)
        self.resolutions = Resolutions(scene, self.visibility)
        self.depsgraphs: list[bpy.types.Depsgraph] = []  # Of the scratch scenes.
        self.copies: dict[bpy.types.Object, bpy.types.Object] = {}  # Evaluated copies.
        self._originals: dict[bpy.types.Object, bpy.types.Object] = {}
        self._geometries: dict[bpy.types.Object, bpy.types.GeometrySet] = {}
        self.callback(self._geometries.clear)
        self._made: list[bpy.types.ID] = []
        self.callback(lambda: self._made and bpy.data.batch_remove(self._made))

    def geometry(self, obj: bpy.types.Object) -> tuple[bpy.types.Object, bpy.types.GeometrySet]:
        """The evaluated object, and its geometry."""
        if not self.needs_copy(obj):
            with suppress(TypeError, ValueError, RuntimeError):
                evaluated = obj.evaluated_get(self.depsgraph)
                if obj not in self._geometries:  # Millions of instances take a second.
                    self._geometries[obj] = evaluated.evaluated_geometry()
                return evaluated, self._geometries[obj]
        evaluated = self._evaluated_copy(obj)
        return evaluated, evaluated.evaluated_geometry()

    def viewport_geometry(self, obj: bpy.types.Object) -> bpy.types.GeometrySet:
        """With as few particles as a viewport would show."""
        if self._is_current(obj):
            return obj.evaluated_get(self.depsgraph).evaluated_geometry()
        scene = self._new_scene()
        copy = self._copy(obj, scene.collection)
        return copy.evaluated_get(self._evaluated(scene)).evaluated_geometry()

    def without_modifiers(self, obj: bpy.types.Object, kinds: Container[str]) -> bpy.types.Object:
        """An evaluated copy, which is also without its shape keys."""
        scene = self._new_scene()
        copy = self._as_rendered(obj, scene.collection)
        copy.active_shape_key_index, copy.show_only_shape_key = 0, True
        for modifier in [it for it in copy.modifiers if it.type in kinds]:
            copy.modifiers.remove(modifier)
        return copy.evaluated_get(self._evaluated(scene))

    def caught_up(self, obj: bpy.types.Object) -> bpy.types.Object | None:
        """An evaluated copy, if Blender does not keep the object itself up to date."""
        return None if self._is_current(obj) else self._evaluated_copy(obj)

    def matrix(self, obj: bpy.types.Object) -> Any:
        return world_matrix(obj, self)

    def at_rest(self, obj: bpy.types.Object) -> Any:
        motions, parent = self.motions, obj.parent
        if obj in motions.frames:
            local = motions.firsts[obj]
        elif parent and motions.carrier_of(parent):
            now, above = ((self.caught_up(it) or it).matrix_world for it in (obj, parent))
            local = above.inverted_safe() @ now
        else:
            return None
        return self.matrix(parent) @ local if parent else local

    @cached_property
    def motions(self) -> Motions:
        return Motions(self.scene, self._stage)

    def _stage(self, objects: Iterable[bpy.types.Object]) -> Stage:
        scene = self._new_scene()
        copies = {obj: self._copy(obj, scene.collection) for obj in objects}
        for copy in copies.values():  # Only where they stand is wanted.
            copy.modifiers.clear()
            copy.instance_type = "NONE"
        return scene, copies

    def original(self, obj: bpy.types.Object) -> bpy.types.Object:
        return self._originals.get(obj.original, obj.original)

    def needs_copy(self, obj: bpy.types.Object) -> bool:
        if not self._is_current(obj) or self.has_fewer_particles(obj) or _is_cut_by_edit_mode(obj):
            return True
        if self.takes_render_resolution(obj):
            return True
        if obj.instance_type in ("VERTS", "FACES"):
            shown = self.visibility.in_viewports & self.visibility.rendered
            return not shown.issuperset(obj.children_recursive)
        return False

    def takes_render_resolution(self, obj: bpy.types.Object) -> bool:
        return bool(self.resolutions.difference(obj)) and self.resolutions.can_follow_render(obj)

    def has_fewer_particles(self, obj: bpy.types.Object) -> bool:
        return any(self._is_lightened(system.settings) for system in obj.particle_systems)

    def add_copies(self, objects: Iterable[bpy.types.Object]) -> None:
        """Many at once cost far less than one at a time."""
        if wanted := [obj for obj in dict.fromkeys(objects) if obj not in self.copies]:
            scene = self._new_scene()
            copies = {obj: self._as_rendered(obj, scene.collection) for obj in wanted}
            self._simulate(scene, copies.values())
            self.depsgraphs.append(depsgraph := self._evaluated(scene))
            self.copies |= {obj: copy.evaluated_get(depsgraph) for obj, copy in copies.items()}

    def _evaluated_copy(self, obj: bpy.types.Object) -> bpy.types.Object:
        if obj not in self.copies:
            disabled = () if self.copies else self._likely_to_need_copies()
            self.add_copies([obj, *disabled])
        return self.copies[obj]

    def _likely_to_need_copies(self) -> list[bpy.types.Object]:
        rendered = self.visibility.rendered
        disabled = rendered - self.visibility.in_viewports
        return [
            *(obj for obj in disabled if obj.constraints or obj.animation_data or not is_bare(obj)),
            *filter(self.takes_render_resolution, rendered),
        ]

    def _is_current(self, obj: bpy.types.Object) -> bool:
        if obj in self.visibility.in_viewports:
            return True
        is_disabled = obj.hide_viewport or obj in self._in_disabled_collections
        return not is_disabled and obj.evaluated_get(self.depsgraph).is_evaluated

    @cached_property
    def _in_disabled_collections(self) -> set[bpy.types.Object]:
        return {obj for it in bpy.data.collections if it.hide_viewport for obj in it.all_objects}

    def _is_lightened(self, particles: bpy.types.ParticleSettings) -> bool:
        if particles.render_type not in ("OBJECT", "COLLECTION"):
            return False
        if particles.display_percentage < 100 or particles.display_method != "RENDER":
            return True
        render = self.scene.render
        return self._picks_from_others(particles) or (
            particles.child_type != "NONE"
            and (particles.child_percent != particles.rendered_child_count or render.use_simplify)
        )

    def _picks_from_others(self, particles: bpy.types.ParticleSettings) -> bool:
        """Whether a render finds other objects in its collection than a viewport does."""
        choices = particles.instance_collection
        if particles.render_type != "COLLECTION" or not choices or is_version_1(self.scene):
            return False
        return members(choices, "hide_render") != members(choices, "hide_viewport")

    def _new_scene(self) -> bpy.types.Scene:
        scene, own = self.enter_context(ScratchScene()), self.scene
        scene.render.fps, scene.render.fps_base = own.render.fps, own.render.fps_base
        scene.render.use_simplify = own.render.use_simplify
        limits = own.render.simplify_subdivision_render, own.render.simplify_subdivision
        scene.render.simplify_subdivision = limits[is_version_1(own)]
        scene.render.simplify_child_particles = own.render.simplify_child_particles_render
        return scene

    def _simulate(self, scene: bpy.types.Scene, copies: Iterable[bpy.types.Object]) -> None:
        """Run moving particles up to the current frame, since a copy has no cache of them."""
        systems = (it for obj in copies for it in obj.particle_systems)
        starts = [it.settings.frame_start for it in systems if _is_simulated(it)]
        if not starts or min(starts) >= (frame := self.scene.frame_current):
            return
        scene.gravity, scene.use_gravity = self.scene.gravity, self.scene.use_gravity
        for obj in self.visibility.rendered:
            is_field = obj.field and obj.field.type != "NONE"
            if is_field or any(it.type == "COLLISION" for it in obj.modifiers):
                self._copy(obj, scene.collection)
        for step in range(int(min(starts)), frame):
            scene.frame_set(step)

    def _evaluated(self, scene: bpy.types.Scene) -> bpy.types.Depsgraph:
        # This makes a depsgraph which, unlike the context's, writes nothing back to the originals.
        scene.frame_set(self.scene.frame_current, subframe=self.scene.frame_subframe)
        return scene.view_layers[0].depsgraph

    def _as_rendered(self, obj: bpy.types.Object, home: bpy.types.Collection) -> bpy.types.Object:
        copy = self._copy(obj, home)
        if obj.type == "MESH" and obj.data.is_editmode:
            copy.data = self._own(obj.data.copy())
            edited = bmesh.from_edit_mesh(obj.data).copy()
            edited.to_mesh(copy.data)
            edited.free()
        if obj.type == "META" and self.takes_render_resolution(obj):
            self._merge_family(obj, copy, home)
        elif isinstance(obj.data, bpy.types.Curve) and self.takes_render_resolution(obj):
            copy.data = self._own(obj.data.copy())
            for name, value in render_resolutions(obj.data).items():
                setattr(copy.data, name, value)
        for system in copy.particle_systems:
            if self._is_lightened(system.settings):
                system.settings = self._full_particles(system.settings)
        if obj.instance_type in ("VERTS", "FACES"):
            self._copy_children(obj, copy, home, obj in self.visibility.rendered)
        return copy

    def _merge_family(
        self, ball: bpy.types.Object, copy: bpy.types.Object, home: bpy.types.Collection
    ) -> None:
        first, *others = self.resolutions.family(ball)
        # While no object has it, or Blender would pass these settings on to the designer's family.
        data = self._own(ball.data.copy())
        data.resolution, data.update_method = data.render_resolution, "UPDATE_ALWAYS"
        if ball != first:
            data.elements.clear()
            others = []
        copy.data = data
        for member in (copy, *(self._copy(other, home) for other in others)):
            member.name = f".Fieldwalk Metaball {ball.session_uid}"  # Blender numbers them.

    def _copy_children(
        self,
        obj: bpy.types.Object,
        copy: bpy.types.Object,
        home: bpy.types.Collection,
        is_placed: bool,
    ) -> None:
        for child in obj.children:
            twin = self._copy(child, home)
            twin.parent = copy  # This resets the next two.
            twin.parent_type = child.parent_type
            twin.matrix_parent_inverse = child.matrix_parent_inverse
            is_rendered = child in self.visibility.rendered if is_placed else not child.hide_render
            twin.hide_viewport = not is_rendered
            self._copy_children(child, twin, home, is_placed)

    def _full_particles(self, particles: bpy.types.ParticleSettings) -> bpy.types.ParticleSettings:
        full = self._own(particles.copy())
        full.display_percentage, full.display_method = 100, "RENDER"
        full.child_percent = particles.rendered_child_count
        if self._picks_from_others(particles):
            choices = self._own(bpy.data.collections.new(".Fieldwalk Particles"))
            choices.instance_offset = particles.instance_collection.instance_offset
            rendered = members(particles.instance_collection, "hide_render")
            for member in rendered:
                self._copy(member, choices)
            full.instance_collection = choices
            # Blender names each count "Object: 3".
            counts = {it.name.rpartition(":")[0]: it.count for it in particles.instance_weights}
            for weight, member in zip(full.instance_weights, rendered, strict=False):
                weight.count = counts.get(member.name, 1)
        return full

    def _copy(self, obj: bpy.types.Object, home: bpy.types.Collection) -> bpy.types.Object:
        copy = self._own(obj.copy())
        self._originals[copy] = obj
        copy.hide_viewport = False
        if animation := copy.animation_data:
            copy.driver_remove("hide_viewport")
            curves = animdata_get_channelbag_for_assigned_slot(animation)
            if curves and curves.fcurves.find("hide_viewport"):
                animation.action = self._own(animation.action.copy())
                if curves := animdata_get_channelbag_for_assigned_slot(animation):
                    curves.fcurves.remove(curves.fcurves.find("hide_viewport"))
        home.objects.link(copy)
        return copy

    def _own[T](self, block: T) -> T:
        self._made.append(block)
        return block


def _is_simulated(system: bpy.types.ParticleSystem) -> bool:
    particles = system.settings
    is_moving = particles.type == "EMITTER" and particles.physics_type != "NO"
    is_drawn = particles.render_type in ("OBJECT", "COLLECTION")
    return is_moving and is_drawn and not system.point_cache.is_baked


def _is_cut_by_edit_mode(obj: bpy.types.Object) -> bool:
    """Edit Mode turns particles off, and modifiers such as Armature."""
    if obj.type != "MESH" or not obj.data.is_editmode:
        return False
    is_off = (it.type == "PARTICLE_SYSTEM" or not it.show_in_editmode for it in obj.modifiers)
    return obj.instance_type != "NONE" or bool(obj.data.shape_keys) or any(is_off)
