"""Operators that add characters and places."""

import re
from typing import Any

import bpy
from bpy.props import (
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from mathutils import Matrix, Vector

from blender_addon.core.properties.mirror import scale_defaults
from blender_addon.core.scene import new_object, select_only, world_matrix
from blender_addon.core.space import Space, yaw
from blender_addon.core.ui.base import LevelOperator
from blender_addon.gameplay.characters.actions import clip_name, fits, own_actions
from blender_addon.gameplay.characters.figure import add_figure
from blender_addon.gameplay.characters.properties.characters import BEHAVIOURS, GAITS
from blender_addon.gameplay.characters.rigs import model_points
from blender_addon.gameplay.characters.roles import (
    CHARACTER,
    COLLECTION,
    PLACE,
    character_named,
    character_of,
    model_objects,
    model_owner,
    show_as_character,
    show_as_place,
)
from blender_addon.gameplay.routes.following import route_named
from blender_addon.ground.placing import above_ground
from engine_runtime.colour import hex_to_linear
from engine_runtime.errors import InputError
from engine_runtime.level.gameplay.characters import MAX_CHARACTERS
from engine_runtime.level.gameplay.needs import WANDER

_GAIT_WORDS = {"idle": "idle|stand|survey|breath", "walk": "walk", "run": "run|jog|sprint|gallop"}
_ONE_SHOT_WORDS = {"wave": "wave|greet|hello", "cheer": "cheer|victory", "death": "death|dying|die"}
_STROLLING_SCORE = 0.3
_PLACE_RADIUS = 2.0


def _colour(name: str, default: str) -> Any:
    options = {"subtype": "COLOR", "min": 0, "max": 1, "default": hex_to_linear(default)}
    return FloatVectorProperty(name=name, **options)


def _location() -> Any:
    return FloatVectorProperty(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE"})


def _where(operator: Any, scene: bpy.types.Scene) -> Vector:
    """At the 3D cursor unless told otherwise, and never under the ground."""
    if not operator.properties.is_property_set("location"):
        operator.location = scene.cursor.location
    space, location = Space.of(scene), operator.location.copy()
    location.z = max(location.z, space.location(above_ground(scene, space.point(location)))[2])
    return location


class _Casting:
    """What a script may say of a new character. Whatever it leaves out keeps its default."""

    name: StringProperty(name="Name", options={"SKIP_SAVE"})
    behaviour: EnumProperty(
        name="Behaviour", items=BEHAVIOURS, default="WANDER", options={"SKIP_SAVE"}
    )
    count: IntProperty(name="Count", default=1, min=1, soft_max=200, max=MAX_CHARACTERS)
    spread: FloatProperty(name="Spread", default=6, min=0, unit="LENGTH", options={"SKIP_SAVE"})
    speed: FloatProperty(name="Speed", default=1.3, min=0, unit="VELOCITY", options={"SKIP_SAVE"})
    route: StringProperty(
        name="Route", description="A route or a road to walk", options={"SKIP_SAVE", "HIDDEN"}
    )

    def cast(self: Any, scene: bpy.types.Scene, name: str, location: Any) -> bpy.types.Object:
        route = route_named(self.route) if self.route else None
        root = new_object(
            scene, self.name or name, CHARACTER, collection=COLLECTION, location=location
        )
        form, space = root.fieldwalk_character, Space.of(scene)
        show_as_character(root, space)
        for group in (form, root.fieldwalk_rig):
            scale_defaults(group, space)
        form.route, form.count = route, self.count
        form.behaviour = "ROUTE" if route else self.behaviour
        for key in ("spread", "speed"):
            if self.properties.is_property_set(key):
                setattr(form, key, getattr(self, key))
        return root


class _Placing(_Casting):
    location: _location()
    rotation: FloatProperty(name="Rotation Z", subtype="ANGLE", options={"SKIP_SAVE"})

    def place(self: Any, scene: bpy.types.Scene, name: str) -> bpy.types.Object:
        root = self.cast(scene, name, _where(self, scene))
        root.rotation_euler.z = self.rotation
        return root


class FIELDWALK_OT_add_figure(_Placing, LevelOperator):
    """Add a character with a simple rigged figure that idles, walks, runs, waves and cheers"""

    bl_idname = "fieldwalk.add_figure"
    bl_label = "Add Figure"

    color: _colour("Clothes", "#b5482f")
    skin: _colour("Skin", "#d9a57e")
    hair: _colour("Hair", "#4a3020")

    def run(self, context: bpy.types.Context) -> None:
        root = self.place(context.scene, "Figure")
        select_only(context, root)
        add_figure(context.scene, root, self.color, self.skin, self.hair)
        select_only(context, root)


class FIELDWALK_OT_add_character(_Placing, LevelOperator):
    """Add a character that uses the active character's model and animation"""

    bl_idname = "fieldwalk.add_character"
    bl_label = "Add Character Like This"

    like: StringProperty(
        name="Model Of",
        description="A character's name. If blank, the active one",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def run(self, context: bpy.types.Context) -> None:
        other = character_named(context, self.like)
        root = self.place(context.scene, other.name)
        form, ways = root.fieldwalk_character, other.fieldwalk_character
        form.same_model_as, root.scale = model_owner(other), other.scale
        form.gesture, form.greeting = ways.gesture, ways.greeting
        select_only(context, root)


class FIELDWALK_OT_make_character(_Casting, LevelOperator):
    """Make the selected armature or objects a character, and choose its clips by their names"""

    bl_idname = "fieldwalk.make_character"
    bl_label = "Make Character"

    height: FloatProperty(
        name="Height",
        description="Scale the model to be this tall. Zero leaves its size",
        min=0,
        unit="LENGTH",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        reason = "" if _loose_selection(context) else "Select an armature or a mesh with no role"
        return super().unavailable(context) or reason

    def run(self, context: bpy.types.Context) -> None:
        tops = _tops(context)
        points = model_points([obj for top in tops for obj in (top, *model_objects(top))])
        if not len(points):
            raise InputError(tops[0].name, "It has no mesh to draw", "Select the mesh with it")
        matrix = world_matrix(tops[0]).copy()
        foot = matrix.translation.copy()
        foot.z = min(foot.z, points[:, 2].min()) if tops[0].type != "ARMATURE" else foot.z
        root = self.cast(context.scene, f"{tops[0].name} Character", foot)
        root.rotation_euler.z = yaw(matrix) if tops[0].type == "ARMATURE" else 0.0
        tall = points[:, 2].max() - foot.z
        into_root = Matrix.Scale(self.height / tall if self.height and tall > 0 else 1, 4)
        into_root @= root.matrix_basis.inverted()
        for top in tops:
            above = world_matrix(top) @ top.matrix_basis.inverted_safe()
            top.parent, top.parent_type = root, "OBJECT"
            top.matrix_parent_inverse = into_root @ above
        _guess_clips(root)
        select_only(context, root)


def _loose_selection(context: bpy.types.Context) -> list[bpy.types.Object]:
    return [
        obj
        for obj in context.view_layer.objects.selected
        if obj.is_editable and not (obj.fieldwalk.role or character_of(obj))
    ]


def _tops(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The selection with its armatures and their meshes, less what hangs under another of them."""
    chosen = set(_loose_selection(context))
    chosen |= {
        item for obj in chosen for item in (obj.find_armature(), *_above(obj)) if _is_rig(item)
    }
    chosen |= {
        obj for obj in context.scene.objects if obj.type == "MESH" and obj.find_armature() in chosen
    }
    tops = [obj for obj in chosen if chosen.isdisjoint(_above(obj))]
    return sorted(tops, key=lambda obj: (obj.type != "ARMATURE", obj.name))


def _is_rig(obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj.type == "ARMATURE"


def _above(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj.parent, *_above(obj.parent)] if obj.parent else []


def _guess_clips(root: bpy.types.Object) -> None:
    actions = own_actions(root) or [action for action in bpy.data.actions if fits(action, root)]
    actions.sort(key=lambda action: len(clip_name(action)))
    form = root.fieldwalk_rig

    def matching(words: str) -> list[bpy.types.Action]:
        return [it for it in actions if re.search(f"(?<![a-z])({words})", it.name, re.IGNORECASE)]

    for key in GAITS:
        setattr(form.gaits, key, next(iter(matching(_GAIT_WORDS[key])), None))
    if actions and not any(getattr(form.gaits, key) for key in GAITS):
        form.gaits.idle = form.gaits.walk = actions[0]
    for name, words in _ONE_SHOT_WORDS.items():
        for action in matching(words)[:1]:
            row = form.one_shots.add()
            row.name, row.action = name, action
    root.fieldwalk_character.greeting = "wave" if "wave" in form.one_shots else ""


class FIELDWALK_OT_add_place(LevelOperator):
    """Add a place that characters go to. A need or an activity that is new is added with it"""

    bl_idname = "fieldwalk.add_place"
    bl_label = "Add Place"

    name: StringProperty(name="Name", default="Place")
    location: _location()
    radius: FloatProperty(name="Radius", default=_PLACE_RADIUS, min=0, unit="LENGTH")
    activity: StringProperty(
        name="Activity", description="If blank, only schedules lead here", default="rest"
    )
    need: StringProperty(name="Need", description="The need that it refills", default="energy")
    refill: FloatProperty(name="Refill", description="Of 100, in each second", default=6)
    capacity: IntProperty(name="Capacity", description="Zero is no limit", min=0)
    one_shot: StringProperty(name="One-Shot", description="What visitors do here, now and then")

    def run(self, context: bpy.types.Context) -> None:
        scene = context.scene
        obj = new_object(
            scene, self.name, PLACE, collection=COLLECTION, location=_where(self, scene)
        )
        is_given = self.properties.is_property_set("radius")
        show_as_place(obj, self.radius if is_given else Space.of(scene).units(_PLACE_RADIUS))
        form = obj.fieldwalk_place
        form.option, form.capacity, form.trigger = self.activity, self.capacity, self.one_shot
        if self.activity:
            self._declare(scene.fieldwalk_characters.mind)
            if self.need:
                row = form.refills.add()
                row.name, row.value = self.need, self.refill
        select_only(context, obj)

    def _declare(self, mind: Any) -> None:
        if not mind.options:
            strolling = mind.options.add()
            strolling.name, strolling.base = WANDER, _STROLLING_SCORE
        if self.need and self.need not in mind.needs:
            need = mind.needs.add()
            need.name, need.start = self.need, 70
        if self.activity not in mind.options:
            option = mind.options.add()
            option.name = self.activity
            if self.need:
                option.terms.add().need = self.need
            else:
                option.base = _STROLLING_SCORE + 0.1
