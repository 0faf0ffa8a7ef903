"""The brush, and picking one instance."""

import math
from collections.abc import Sequence

import bpy
import numpy as np
from bpy import props
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector

from blender_addon.core.scene import level_collection
from blender_addon.core.space import Space, directions
from blender_addon.core.ui.base import LevelOperator
from blender_addon.core.ui.overlay_shapes import draw_polylines
from blender_addon.core.ui.pointing import PointerTool
from blender_addon.core.watching import PerFile
from blender_addon.ground.current import current_ground
from blender_addon.ground.placing import ground_under_pointer
from blender_addon.models.scene.poses import pose_of
from blender_addon.objects.props.conversion.restoring import COLLECTION
from blender_addon.objects.props.properties import prop_of
from engine_runtime.authoring.scatter.masks import grown
from engine_runtime.authoring.scatter.overview import Overview
from engine_runtime.authoring.scatter.rule import MAX_DABS
from engine_runtime.errors import InputError
from engine_runtime.instances.tiled import scales_of
from engine_runtime.records import Floats

from .preview import up_to_date
from .properties import has_own_rule, scatter_of

_SPACING = 0.3  # Between the dabs of a stroke, in radii.
_FURTHEST = 5.0  # Metres from a script's location to the instance that it means.

_rings = PerFile[str, Floats]()  # What the tool in use points at.


class _OwnScatterOperator(LevelOperator):
    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        if not has_own_rule(context.object):
            return "Make a scatter with Fieldwalk's rule the active object"
        return super().unavailable(context)


class FIELDWALK_OT_paint_scatter(PointerTool, _OwnScatterOperator):
    """Drag over the ground to paint where the scatter grows, or to erase it"""

    bl_idname = "fieldwalk.paint_scatter"
    bl_label = "Paint Scatter"

    erase: props.BoolProperty(name="Erase", options={"SKIP_SAVE"})
    location: props.FloatVectorProperty(
        name="Location",
        description="Of one dab, for a script",
        subtype="XYZ",
        options={"SKIP_SAVE"},
    )

    @property
    def hint(self) -> str:  # type: ignore[override]
        usual, other = ("erase", "paint") if self.erase else ("paint", "erase")
        return f"Drag: {usual}    Ctrl: {other}    [ and ]: radius    Esc or right click: finish"

    def run(self, context: bpy.types.Context) -> None:
        _dab(context.object, self.location, erase=self.erase)

    def point(
        self,
        context: bpy.types.Context,
        event: bpy.types.Event,
        region: bpy.types.Region,
        pointer: Sequence[float],
    ) -> bool:
        settings = scatter_of(obj := context.object)
        if event.value == "PRESS" and event.type in ("LEFT_BRACKET", "RIGHT_BRACKET"):
            settings.brush_radius *= 0.8 if event.type == "LEFT_BRACKET" else 1.25
        if not (found := _surface_under(context, region, pointer)):
            _rings.clear()
            return False
        _rings["brush"] = _ring(context, *found, settings.brush_radius)
        is_first = event.type == "LEFTMOUSE"
        gap = math.dist(settings.dabs[-1].location, found[0]) if settings.dabs else math.inf
        if not (self.is_held and (is_first or gap > _SPACING * settings.brush_radius)):
            return False
        start = settings.dabs[-1].location.copy() if settings.dabs and not is_first else found[0]
        count = min(
            20, math.ceil((found[0] - start).length / (_SPACING * settings.brush_radius + 1e-9))
        )
        for step in range(count - 1, -1, -1) if count else (0,):
            _dab(obj, found[0].lerp(start, step / max(count, 1)), erase=self.erase != event.ctrl)
        return True

    def leave(self) -> None:
        _rings.clear()


class FIELDWALK_OT_pick_scatter_instance(PointerTool, _OwnScatterOperator):
    """Click instances of the scatter, to remove them or to make them props"""

    bl_idname = "fieldwalk.pick_scatter_instance"
    bl_label = "Pick Instance"
    hint = "Click an instance    Enter, Esc or right click: finish"

    action: props.EnumProperty(
        name="Action",
        items=(
            ("REMOVE", "Remove", "Take it away"),
            ("PROP", "Make Prop", "Put an object of its own in its place"),
        ),
        options={"SKIP_SAVE"},
    )
    location: props.FloatVectorProperty(
        name="Location",
        description="For a script: the nearest is picked",
        subtype="XYZ",
        options={"SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> None:
        grower, point = _overview(context).grower, Space.of(context.scene).point(self.location)
        found = [
            grower.grown(tile).instances
            for tile in grower.tiles_in(grown(point[::2] * 2, _FURTHEST))
        ]
        transforms = np.concatenate([np.empty((0, 3, 4)), *(it.transforms for it in found)])
        axes = slice(None, None, 1 if grower.rule.area == "mesh" else 2)
        gaps = np.linalg.norm((transforms[..., 3] - point)[:, axes], axis=1)
        if not gaps.min(initial=math.inf) <= _FURTHEST:
            cause = f"It has no instance within {_FURTHEST:g} m of there"
            raise InputError(context.object.name, cause, "Give the location of one")
        species = np.concatenate([it.species for it in found])[gaps.argmin()]
        self._take(context, species, transforms[gaps.argmin()])

    def point(
        self,
        context: bpy.types.Context,
        event: bpy.types.Event,
        region: bpy.types.Region,
        pointer: Sequence[float],
    ) -> bool:
        overview, space = _overview(context), Space.of(context.scene)
        seen, (origin, heading) = overview.seen(), _ray(region, pointer)
        scales, gaps = scales_of(seen.transforms[..., :3]), np.full(len(seen.species), np.inf)
        _, crowns, heights = np.array(overview.grower.sizes)[seen.species].T * scales
        stems = seen.transforms[..., 1] * (heights / scales)[:, None]
        for share in np.linspace(0.1, 0.9, 5):
            points = seen.transforms[..., 3] + share * stems
            offsets = points - space.points(origin)
            along = np.inner(offsets, directions(heading))
            aside = np.linalg.norm(offsets - along[:, None] * directions(heading), axis=1)
            is_hit = (along > 0) & (aside < np.maximum(crowns, 0.1 * heights) + 0.003 * along)
            gaps = np.minimum(gaps, np.where(is_hit, along + 3 * aside, np.inf))
        _rings.clear()
        if not np.isfinite(gaps).any():
            return False
        transform, radius = seen.transforms[row := gaps.argmin()], space.units(1.2 * crowns[row])
        if event.type == "LEFTMOUSE" and self.is_held:
            self._take(context, seen.species[row], transform)
            return True
        _rings["pick"] = _ring(
            context, Vector(space.location(transform[:, 3])), Vector((0, 0, 1)), radius
        )
        return False

    def leave(self) -> None:
        _rings.clear()

    def _take(self, context: bpy.types.Context, species: int, transform: Floats) -> None:
        settings, space = scatter_of(context.object), Space.of(context.scene)
        if self.action == "PROP":
            sources = [it.model.source for it in settings.species if it.model.source]
            matrix = space.matrices(transform[:, 3], transform[:, :3])
            _add_prop(context.scene, sources[species], matrix)
        settings.removed.add().location = space.locations(transform[:, 3])
        context.object.update_tag()


class FIELDWALK_OT_reset_scatter(_OwnScatterOperator):
    """Take back what was done to the scatter by hand"""

    bl_idname = "fieldwalk.reset_scatter"
    bl_label = "Reset Scatter"

    what: props.EnumProperty(
        name="What",
        items=(
            ("PAINT", "Clear Paint", "Forget all that was painted and erased"),
            ("REMOVED", "Restore Removed", "Bring back the instances that were picked"),
        ),
    )

    def run(self, context: bpy.types.Context) -> None:
        settings = scatter_of(context.object)
        if self.what == "PAINT":
            settings.dabs.clear()
            settings.painted_only = False
        else:
            settings.removed.clear()
        context.object.update_tag()


def draw_rings(_context: bpy.types.Context) -> None:
    draw_polylines(_rings.values(), (1.0, 0.75, 0.2, 1.0))


def _dab(obj: bpy.types.Object, location: Sequence[float], *, erase: bool) -> None:
    settings = scatter_of(obj)
    if len(settings.dabs) >= MAX_DABS:
        cause = f"It has {MAX_DABS:,} dabs of paint, which is the limit"
        raise InputError(obj.name, cause, "Go on in another scatter, or use Clear Paint")
    if not (erase or settings.dabs) and settings.brush_density == 1:
        settings.painted_only = True  # Or there would be nowhere left to paint it.
    dab = settings.dabs.add()
    dab.location = location
    dab.brush = (
        settings.brush_radius,
        0 if erase else settings.brush_density,
        settings.brush_strength,
    )
    obj.update_tag()


def _overview(context: bpy.types.Context) -> Overview:
    planting, obj = up_to_date(context.scene), context.object
    identifier = next((key for key, uid in planting.owners.items() if uid == obj.session_uid), "")
    if identifier not in planting.overviews:
        cause = planting.faults.get(identifier, "It has no instances")
        raise InputError(obj.name, cause, "See Problems")
    return planting.overviews[identifier]


def _ray(region: bpy.types.Region, pointer: Sequence[float]) -> tuple[Vector, Vector]:
    view = region, region.data, pointer
    origin = view3d_utils.region_2d_to_origin_3d(*view, clamp=5000)
    return origin, view3d_utils.region_2d_to_vector_3d(*view)


def _surface_under(
    context: bpy.types.Context, region: bpy.types.Region, pointer: Sequence[float]
) -> tuple[Vector, Vector] | None:
    """A location and its normal."""
    settings = scatter_of(context.object)
    if settings.area != "MESH":
        point = ground_under_pointer(context.scene, region, pointer)
        return point and (Vector(Space.of(context.scene).location(point)), Vector((0, 0, 1)))
    if not (surface := settings.surface) or surface.type != "MESH" or not surface.visible_get():
        return None
    (origin, heading), inverse = _ray(region, pointer), surface.matrix_world.inverted_safe()
    is_hit, location, normal, _ = surface.ray_cast(inverse @ origin, inverse.to_3x3() @ heading)
    return (surface.matrix_world @ location, normal @ inverse.to_3x3()) if is_hit else None


def _ring(context: bpy.types.Context, middle: Vector, normal: Vector, radius: float) -> Floats:
    turns, axes = np.linspace(0, math.tau, 49), np.array(normal.to_track_quat("Z").to_matrix())
    ring = np.outer(np.cos(turns), axes[:, 0]) + np.outer(np.sin(turns), axes[:, 1])
    ring, space = np.array(middle) + radius * ring, Space.of(context.scene)
    if scatter_of(context.object).area != "MESH":
        x, _, z = space.points(ring).T
        ring[:, 2] = (current_ground(context.scene).heights(x, z) + 0.1) / space.metres_per_unit
    return ring


def _add_prop(scene: bpy.types.Scene, source: bpy.types.ID, matrix: Floats) -> None:
    """A linked duplicate of the source with its children, or an instance of a collection."""
    if isinstance(source, bpy.types.Collection):
        root = bpy.data.objects.new(source.name, None)
        root.instance_type, root.instance_collection, copies = "COLLECTION", source, {source: root}
    else:
        shown = (it for it in source.children_recursive if source.hide_render or not it.hide_render)
        copies, matrix = {it: it.copy() for it in (source, *shown)}, matrix @ pose_of(source)
        for original, copy in copies.items():
            copy.parent = copies.get(original.parent)
            copy.matrix_parent_inverse = original.matrix_parent_inverse
            copy.hide_render = copy.hide_viewport = prop_of(copy).on_ground = False
            copy.fieldwalk.role = copy.fieldwalk.id = ""
    copies[source].matrix_basis = Matrix(matrix.tolist())
    for copy in copies.values():
        level_collection(scene, COLLECTION).objects.link(copy)
        copy.select_set(False)
