"""Finds what objects and collections draw, through modifiers and every kind of instancing."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.finite import check_group
from blender_addon.core.scene import (
    CHARACTER,
    GENERATED,
    by_session_uid,
    holder_of,
    is_version_1,
    role_of,
)
from blender_addon.core.visibility import is_only_instanced, is_unseen
from blender_addon.models.properties import (
    GEOMETRY_TYPES,
    MODEL,
    instanced_collection,
    model_block,
    settings_of,
)
from engine_runtime.errors import InputError
from engine_runtime.records import Floats

from .collision_names import is_collision_only
from .evaluation import Evaluation, has_instancing_modifier, is_bare
from .handmade import HandMade
from .mesh_reader import MeshReader
from .object_kinds import is_only_volume, is_particle, rigs_of, shows_itself, was_left_out
from .poses import offset_of
from .shapes import IDENTITY, Drawn, PlacedPiece, Shape, ShapeSource

MAX_INSTANCES = 5_000_000  # Of one object.
FURTHEST = 1e7  # In units. Beyond it, 32-bit floats cannot tell one from the next.
MAX_PARTS = 10_000  # Of one model.
_MAY_HAVE_NODES = (*GEOMETRY_TYPES, "POINTCLOUD", "CURVES", "VOLUME", "GREASEPENCIL", "EMPTY")
_NOTHING = Drawn()


class Traversal(ExitStack):
    """Remembers all that it finds, so use it for one pass over a scene, and then close it."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        depsgraph: bpy.types.Depsgraph,
        separates_collision: bool = False,
    ) -> None:
        """Traversals that are to find each other's shapes must agree on `separates_collision`."""
        super().__init__()
        self.separates_collision = separates_collision
        self.scene, self.depsgraph = scene, depsgraph
        self.meshes = MeshReader(scene)
        self.passed_over: dict[bpy.types.Object, bpy.types.Collection] = {}  # They have a role.
        self.modified: set[bpy.types.Object] = set()  # Those whose modifiers were read.
        self.unseen: set[bpy.types.Object] = set()  # Left out, since no camera sees them.
        self.has_trimmed_a_model = False  # Of what release 1 left out of it.
        # Of each instanced collection: the members that it was joined from, and their rows.
        self.contents: dict[bpy.types.Collection, list[tuple[bpy.types.ID, int]]] = {}
        self._is_version_1 = is_version_1(scene)
        self._drawn: dict[Any, Drawn] = {}
        self._alive: list[Any] = []  # A geometry set frees its meshes when it goes.

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.enter_context(Evaluation(self.scene, self.depsgraph))

    @cached_property
    def handmade(self) -> HandMade:
        return HandMade(self.scene)

    def is_scenery(self, obj: bpy.types.Object) -> bool:
        """Whether an object is a prop wherever it is rendered."""
        if obj.type not in _MAY_HAVE_NODES or obj.fieldwalk.role:
            return False
        if obj in self.handmade.objects or is_only_instanced(obj):
            return False
        if not (obj.parent or obj.modifiers):  # As most are.
            return True
        return all(role_of(holder_of(it)) != CHARACTER for it in (obj.parent, *rigs_of(obj)))

    def is_fog(self, obj: bpy.types.Object) -> bool:
        """Whether it only bounds a volume, and so is neither a prop nor solid."""
        if not self._fogs or obj.type != "MESH" or obj.fieldwalk.role:
            return False
        materials = {slot.material for slot in obj.material_slots}
        return bool(materials) and materials <= self._fogs

    @cached_property
    def _fogs(self) -> set[bpy.types.Material]:
        return set() if self._is_version_1 else set(filter(is_only_volume, bpy.data.materials))

    def placed(self, obj: bpy.types.Object) -> Drawn:
        """As `drawn`, for scenery."""
        drawn = self.drawn(obj)
        return drawn.marked(is_recovered=True) if was_left_out(obj) else drawn

    def emitted(self, obj: bpy.types.Object) -> Drawn:
        """Only its instances, for a mesh that is itself a part of the ground."""
        if obj.instance_type == "NONE" and not has_instancing_modifier(obj):
            return Drawn()
        return self._evaluated(obj, with_own=False).marked(is_recovered=True)

    def is_collider(self, member: bpy.types.ID) -> bool:
        """Such a mesh counts even where it is disabled in renders."""
        is_object = self.separates_collision and isinstance(member, bpy.types.Object)
        return is_object and is_collision_only(member)

    def skips(self, member: bpy.types.ID, *, is_placed: bool = False) -> bool:
        """Whether it is left out as unseen. `is_placed` is for an object of the view layer."""
        if self._is_version_1 or not isinstance(member, bpy.types.Object):
            return False
        is_masked = is_placed and member in self.evaluation.visibility.in_unseen_collections
        if (
            not (is_masked or is_unseen(member))
            or member.fieldwalk.role
            or self.is_collider(member)
        ):
            return False
        self.unseen.add(member)
        return True

    def drawn(self, obj: bpy.types.Object) -> Drawn:
        """Without its children."""
        if self.is_fog(obj):
            return _NOTHING
        if (found := self._drawn.get(obj)) is None:
            self._drawn[obj] = _NOTHING  # So that something which instances itself ends.
            try:
                found = self._bare(obj) if is_bare(obj) else self._evaluated(obj)
            except InputError:
                del self._drawn[obj]
                raise
            if self.is_collider(obj):
                found = found.marked(is_collision_only=True)
            self._drawn[obj] = found
        return found

    def instanced(self, collection: bpy.types.Collection) -> Drawn:
        """What an instance of the collection draws."""
        if collection not in self._drawn:
            self._drawn[collection] = Drawn()
            is_whole = settings_of(self.scene, collection).is_whole
            if is_whole and (shape := self.whole(collection)):
                self._drawn[collection] = Drawn.own(shape)
            else:
                self._drawn[collection] = self._members(collection, is_source=False)
        return self._drawn[collection]

    def whole(self, source: bpy.types.ID, *, pose: Floats = IDENTITY) -> Shape | None:
        """A collection, or an object and its children, as one shape. None if it has no faces."""
        drawn = self.parts_of(source)
        if sum(len(drawn.shapes[pick].parts) for pick in drawn.picks) > MAX_PARTS:
            cause = f"One model cannot hold over {MAX_PARTS:,} meshes"
            raise InputError(source.name, cause, "Realize its instances, or split it")
        if not (np.abs(drawn.matrices) < FURTHEST).all() or not np.isfinite(pose).all():
            cause = "The transform of one of its parts is not finite, or is too large"
            raise InputError(source.name, cause, "Clear that transform, and place the part again")
        check_group(settings_of(self.scene, block := model_block(source)), source.name)
        is_recovered = all(shape.is_recovered for shape in drawn.shapes)
        parts: list[PlacedPiece] = []
        colliders: list[PlacedPiece] = []
        for pick, matrix in zip(drawn.picks, pose @ drawn.matrices, strict=True):
            shape = drawn.shapes[pick]
            if self._is_version_1 and shape.is_recovered and not is_recovered:
                self.has_trimmed_a_model = True  # Its box would grow.
                continue
            own = colliders if shape.is_collision_only else parts
            own += [PlacedPiece(piece, matrix @ inner) for piece, inner in shape.parts]
            colliders += [
                PlacedPiece(piece, matrix @ inner) for piece, inner in shape.collision_parts
            ]
        if not parts:
            return None
        found = ShapeSource(source.session_uid, tuple(pose.ravel().tolist()))
        whole = Shape(tuple(parts), block, source, found, pose)
        return whole.but(collision_parts=tuple(colliders), is_recovered=is_recovered)

    def parts_of(self, source: bpy.types.ID) -> Drawn:
        """What a collection, or an object with its children, draws as the source of a model."""
        if isinstance(source, bpy.types.Collection):
            return self._members(source, is_source=True)
        return Drawn.joined([self.drawn(obj).at(at[None]) for obj, at in self.family(source)])

    def family(self, root: bpy.types.Object) -> list[tuple[bpy.types.Object, Floats]]:
        """The object and those of its descendants that are drawn, each in the root's space."""
        children = [
            child
            for child in sorted(root.children_recursive, key=lambda child: child.name_full)
            if not child.fieldwalk.role
            and (root.hide_render or not child.hide_render or self.is_collider(child))
            and child not in self.handmade.objects
            and (is_unseen(root) or not self.skips(child))
        ]
        inverse = self.evaluation.matrix(root).inverted_safe()
        return [
            (root, IDENTITY),
            *((obj, np.array(inverse @ self.evaluation.matrix(obj))) for obj in children),
        ]

    def find(self, source: ShapeSource, wanted: str) -> Shape | None:
        """The shape again, if it still has that digest."""
        block = by_session_uid(source.session_uid, bpy.data.collections, bpy.data.objects)
        if block is None:
            return None
        if source.pose is None:
            shapes: tuple[Shape | None, ...] = self.drawn(block).shapes
        else:
            shapes = (self.whole(block, pose=np.reshape(source.pose, (4, 4))),)
        return next((shape for shape in shapes if shape and shape.digest == wanted), None)

    def _bare(self, obj: bpy.types.Object) -> Drawn:
        """Linked duplicates share one reading of their mesh."""
        key = obj.data, tuple(slot.material for slot in obj.material_slots)
        if (first := self._drawn.get(key)) is None:
            first = self._drawn[key] = self.meshes.drawn(*key, obj)
        return Drawn.own(first.shapes[0].of_duplicate(obj)) if first.shapes else first

    def _evaluated(self, obj: bpy.types.Object, *, with_own: bool = True) -> Drawn:
        found = []
        if obj.type in GEOMETRY_TYPES or (obj.type in _MAY_HAVE_NODES and obj.modifiers):
            evaluated, geometry = self.evaluation.geometry(obj)
            self._alive.append(geometry)
            self.modified.add(obj)
            if with_own and (mesh := geometry.mesh) and shows_itself(obj, geometry):
                if obj.type == "MESH" and evaluated.original.data.is_editmode:
                    mesh = evaluated.to_mesh()
                slots = tuple(slot.material for slot in evaluated.material_slots)
                found.append(self.meshes.drawn(mesh, slots or tuple(mesh.materials), obj))
            found.append(self._as_in_release_1(self._instances(geometry, obj), obj))
        elif collection := instanced_collection(obj):
            inside = self._rendered(collection)
            found.append(inside if inside.starts_with_own else inside.at(IDENTITY[None]))
        return Drawn.joined(found)

    def _as_in_release_1(self, instances: Drawn, obj: bpy.types.Object) -> Drawn:
        """Marks the particles that a version-1 level lacked, since its viewport did."""
        if not (self._is_version_1 and self.evaluation.has_fewer_particles(obj)):
            return instances
        shown = self._instances(self.evaluation.viewport_geometry(obj), obj)
        places = {tuple(place) for place in shown.matrices[:, :3, 3].round(3).tolist()}
        is_new = [tuple(at) not in places for at in instances.matrices[:, :3, 3].round(3).tolist()]
        added = instances.rows(np.flatnonzero(is_new)).marked(is_recovered=True)
        return Drawn.joined([shown, added])

    def _rendered(self, collection: bpy.types.Collection) -> Drawn:
        """A render draws no instance of a disabled collection, though release 1 placed it."""
        if collection.hide_render and not self._is_version_1:
            return Drawn()
        return self.instanced(collection)

    def _instances(self, geometry: bpy.types.GeometrySet, obj: bpy.types.Object) -> Drawn:
        """In the order of the instances, however many references they pick from."""
        if not (cloud := geometry.instances_pointcloud()) or not cloud.points:
            return Drawn()
        picks = column(cloud.attributes[".reference_index"].data, "value").ravel()
        references = geometry.instance_references()
        self._alive.append(references)
        used = np.flatnonzero(counts := np.bincount(picks))
        insides = [self._referenced(references[pick], obj) for pick in used]
        if not any(map(len, insides)):
            return Drawn.joined(insides)
        stored = column(cloud.attributes["instance_transform"].data, "value", 16)
        matrices = stored.reshape(-1, 4, 4).transpose(0, 2, 1).astype(np.float64)
        if len(insides) == 1:
            return self._copies(insides[0], matrices, obj)
        chosen = np.split(np.argsort(picks, kind="stable"), counts[used].cumsum()[:-1])
        pairs = list(zip(insides, chosen, strict=True))
        found = Drawn.joined([self._copies(inside, matrices[own], obj) for inside, own in pairs])
        rows = np.concatenate([np.repeat(own, len(inside)) for inside, own in pairs])
        return found.rows(np.argsort(rows, kind="stable"))

    def _referenced(self, reference: Any, obj: bpy.types.Object) -> Drawn:
        if isinstance(reference, bpy.types.Object):
            other = self.evaluation.original(reference)
            drawn = (
                Drawn()
                if other in self.handmade.objects or self.skips(other)
                else self.drawn(other)
            )
            # A render draws no instances of these, but only their own meshes.
            if (other.hide_render or is_particle(other, obj)) and not self._is_version_1:
                return drawn.rows(np.arange(int(drawn.starts_with_own and other.type != "EMPTY")))
            return drawn
        if isinstance(reference, bpy.types.Collection):
            return self._rendered(reference.original)
        if reference is None:
            return Drawn()
        own = Drawn()
        if mesh := reference.mesh:
            named = bpy.data.objects.get(reference.name)
            like = named if named and named.data and named.data.name == mesh.name else None
            own = self.meshes.drawn(mesh, tuple(mesh.materials), obj, like)
        return Drawn.joined([own, self._instances(reference, obj)])

    def _members(self, collection: bpy.types.Collection, *, is_source: bool) -> Drawn:
        members = dict.fromkeys(self._contents(collection, is_source))
        # A source may be hidden as a whole, to keep it from being placed.
        takes_all = is_source and all(it.hide_render or self.is_collider(it) for it in members)
        layers = self.evaluation.visibility.layers if is_source else ()
        is_in_view = any(it.collection == collection and not it.is_unseen for it in layers)
        found: dict[bpy.types.ID, Drawn] = {}
        for member in members:
            if member.hide_render and not takes_all and not self.is_collider(member):
                continue
            if self.skips(member, is_placed=is_in_view):
                continue
            if isinstance(member, bpy.types.Collection):
                found[member] = self.instanced(member).at(offset_of(member)[None])
            elif self.is_scenery(member) or member.fieldwalk.role == MODEL:
                found[member] = self.placed(member).at(
                    np.array(self.evaluation.matrix(member))[None]
                )
            elif member.fieldwalk.role not in ("", GENERATED):
                self.passed_over[member] = collection
        if not is_source:
            self.contents[collection] = [(member, len(drawn)) for member, drawn in found.items()]
        return Drawn.joined(list(found.values())).at(np.linalg.inv(offset_of(collection))[None])

    def _contents(self, collection: bpy.types.Collection, is_source: bool) -> Iterator[Any]:
        """Its objects at any depth, and as themselves the collections that are one model."""
        yield from collection.objects
        layers = self.evaluation.visibility.collections
        for child in collection.children:
            if (
                is_source
                and collection in layers
                and child not in layers
                and not self._is_version_1
            ):
                continue  # It is excluded.
            if child.hide_render:
                yield from filter(self.is_collider, child.all_objects)
            elif settings_of(self.scene, child).is_whole and not is_source:
                yield child
            else:
                yield from self._contents(child, is_source)

    def _copies(self, inside: Drawn, matrices: Floats, obj: bpy.types.Object) -> Drawn:
        if len(inside) * len(matrices) > MAX_INSTANCES:
            cause = f"It makes over {MAX_INSTANCES:,} instances"
            raise InputError(obj.name, cause, "Make fewer, or split it into several objects")
        return inside.at(matrices)
