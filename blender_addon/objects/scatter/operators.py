"""Adding scatter and its species."""

import math
from dataclasses import replace

import bpy
from bpy.props import EnumProperty, FloatProperty, StringProperty

from blender_addon.core.curves import curve_from_splines, smooth_spline
from blender_addon.core.scene import is_version_1, new_object, role_of, select_only
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.current import current_ground
from blender_addon.ground.placing import CurveArguments, given
from blender_addon.ground.properties.layers import active_layer
from blender_addon.models.choice import selected_models, source_named
from blender_addon.models.properties import GEOMETRY_TYPES
from engine_runtime.errors import InputError
from engine_runtime.geometry.splines import Spline
from engine_runtime.instances.scatter import ScatterSettings

from .conversion import COLLECTION, write_plain_settings
from .properties import AREAS, ROLE, RULES, ScatterProperties
from .ready.mixes import MIXES, ready_species

_RADIUS = 20.0
_DENSEST = 8.0
_STEEPEST_FACE = math.radians(60)


class FIELDWALK_OT_add_scatter(CurveArguments, LevelOperator):
    """Fill a curve, the terrain, a layer or the active mesh with the selected meshes"""

    bl_idname = "fieldwalk.add_scatter"
    bl_label = "Add Scatter"

    name: StringProperty(name="Name", default="Scatter", options={"HIDDEN", "SKIP_SAVE"})
    model: StringProperty(description="Its first species", options={"HIDDEN", "SKIP_SAVE"})
    mix: EnumProperty(
        name="Ready Plants",
        description="Species that come with Fieldwalk, in place of the selected meshes",
        items=[("NONE", "None", ""), *((key, it.name, "") for key, it in MIXES.items())],
        options={"HIDDEN", "SKIP_SAVE"},
    )
    density: FloatProperty(
        name="Density",
        description="For each square metre",
        min=0,
        precision=3,
        options={"SKIP_SAVE"},
    )
    min_spacing: FloatProperty(name="Spacing", min=0, subtype="DISTANCE", options={"SKIP_SAVE"})
    seed: StringProperty(name="Seed", options={"SKIP_SAVE"})
    rule: EnumProperty(name="Rule", items=RULES, options={"HIDDEN", "SKIP_SAVE"})
    area: EnumProperty(name="Area", items=AREAS, options={"HIDDEN", "SKIP_SAVE"})
    surface: StringProperty(description="A mesh object to cover", options={"HIDDEN", "SKIP_SAVE"})
    layer: StringProperty(description="A ground layer to grow on", options={"HIDDEN", "SKIP_SAVE"})

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        for name in ("density", "min_spacing", "seed"):
            self.layout.prop(self, name)

    def run(self, context: bpy.types.Context) -> None:
        scene, space = context.scene, Space.of(context.scene)
        if 0 < len(self.points) < 3:
            raise InputError(self.name, "A scatter area needs at least three points", "Give more")
        area = given(
            self,
            "area",
            "MESH" if self.surface else "LAYER" if self.layer and not self.points else "CURVE",
        )
        rule = given(self, "rule", "ENGINE" if is_version_1(scene) and area == "CURVE" else "OWN")
        if rule == "ENGINE" and area != "CURVE":
            raise InputError(self.name, "jgengine's rule fills only a curve", "Leave the rule out")
        surface = self._surface(context) if area == "MESH" else None
        # A script that gives the outline gives the species too, whatever happens to be selected.
        selected = [] if self.points else list(context.view_layer.objects.selected)
        sources = (
            [source_named(self.model)] if self.model else selected and selected_models(context)
        )
        sources = [it for it in sources if it != surface]
        if mix := MIXES.get(self.mix):
            sources = [ready_species(scene, name) for name in mix.weights]
            given(self, "name", mix.name)
            given(self, "density", mix.density)
            given(self, "min_spacing", space.units(mix.spacing))
        obj = self._curve(scene, selected) if area == "CURVE" else self._empty(scene)

        settings = obj.fieldwalk_scatter
        write_plain_settings(settings, ScatterSettings(seed=self.seed), space)
        settings.rule, settings.area, settings.surface = rule, area, surface
        settings.margin, settings.layer = space.units(1), self.layer
        if area == "LAYER" and not self.layer and (layer := active_layer(scene)):
            settings.layer = layer.name
        if surface:
            settings.max_slope, settings.avoid_roads = _STEEPEST_FACE, False
        self._space_out(settings, sources, space)
        for source in sources:
            settings.species.add().model.choose(source)
        if mix:
            settings.min_scale, settings.max_scale = mix.scales
            for species, weight in zip(settings.species, mix.weights.values(), strict=True):
                species.weight = weight
        select_only(context, obj)

    def _space_out(
        self, settings: ScatterProperties, sources: list[bpy.types.ID], space: Space
    ) -> None:
        """Wide models, such as trees, would grow through each other at the engine's default."""
        width = max((max(getattr(it, "dimensions", (0, 0))[:2]) for it in sources), default=0)
        spacing, densest = max(0.8 * width, settings.min_spacing), settings.density
        if settings.rule == "OWN":
            if width:
                spacing, densest = 0.8 * width, _DENSEST
            if self.properties.is_property_set("density") and self.density:
                spacing = min(spacing, space.units(0.5 / math.sqrt(self.density)))
        settings.min_spacing = given(self, "min_spacing", spacing)
        roomy = 0.35 / max(space.metres(settings.min_spacing), 0.1) ** 2
        settings.density = given(self, "density", min(densest, round(roomy, 4)))

    def _surface(self, context: bpy.types.Context) -> bpy.types.Object:
        obj = context.scene.objects.get(self.surface) if self.surface else context.object
        if not obj or role_of(obj) or obj.type not in GEOMETRY_TYPES:
            cure = "Select the meshes to scatter, then the one to cover"
            raise InputError(self.surface or self.name, "There is no mesh to cover", cure)
        return obj

    def _empty(self, scene: bpy.types.Scene) -> bpy.types.Object:
        location = scene.cursor.location.copy()
        obj = new_object(scene, self.name, ROLE, collection=COLLECTION, location=location)
        obj.empty_display_type, obj.show_in_front, obj.show_name = "SPHERE", True, True
        return obj

    def _curve(self, scene: bpy.types.Scene, selected: list[bpy.types.Object]) -> bpy.types.Object:
        curves = (
            it for it in selected if it.type == "CURVE" and it.is_editable and not role_of(it)
        )
        obj = next(curves, None) or self._new_curve(scene, Space.of(scene))
        obj.fieldwalk.role = ROLE
        for spline in obj.data.splines:
            spline.use_cyclic_u = True
        return obj

    def _new_curve(self, scene: bpy.types.Scene, space: Space) -> bpy.types.Object:
        origin = (0, 0, 0) if self.points else scene.cursor.location.copy()
        spline = replace(self.spline(scene), cyclic=True) if self.points else _ring(scene, space)
        curve = curve_from_splines(self.name, [spline], space)
        return new_object(
            scene, self.name, ROLE, collection=COLLECTION, data=curve, location=origin
        )


def _ring(scene: bpy.types.Scene, space: Space) -> Spline:
    """On the ground round the 3D cursor, and measured from it."""
    (x, y, z), ground = space.point(scene.cursor.location), current_ground(scene)
    turns = [math.tau * step / 6 for step in range(6)]
    spokes = [(_RADIUS * math.cos(turn), _RADIUS * math.sin(turn)) for turn in turns]
    points = [(dx, ground.height(x + dx, z + dz) - y, dz) for dx, dz in spokes]
    return smooth_spline(points, cyclic=True)


class _SpeciesOperator(LevelOperator):
    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if role_of(context.object) == ROLE else "Make a scatter the active object"


class FIELDWALK_OT_add_species(_SpeciesOperator):
    """Add the selected meshes as species, or an empty row if none is selected"""

    bl_idname = "fieldwalk.add_species"
    bl_label = "Add Species"

    model: StringProperty(description="An object or a collection", options={"HIDDEN", "SKIP_SAVE"})
    weight: FloatProperty(name="Weight", default=1, min=0, options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        settings = context.object.fieldwalk_scatter
        for source in (
            [source_named(self.model)] if self.model else selected_models(context) or [None]
        ):
            species = settings.species.add()
            species.weight = self.weight
            if source:
                species.model.choose(source)
        settings.active_species = len(settings.species) - 1


class FIELDWALK_OT_remove_species(_SpeciesOperator):
    """Remove the active species"""

    bl_idname = "fieldwalk.remove_species"
    bl_label = "Remove Species"

    def run(self, context: bpy.types.Context) -> None:
        settings = context.object.fieldwalk_scatter
        settings.species.remove(settings.active_species)
        settings.active_species = max(0, min(settings.active_species, len(settings.species) - 1))
        context.object.update_tag()
