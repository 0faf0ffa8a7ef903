"""What a model stores: its levels of detail and its collision.

They live on the mesh or the collection, so every placement shares them and a kit brings its own.
A linked data-block cannot be changed, so the scene holds settings that stand in for its own.
"""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .tagging import reporting_changes

GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
OWNERS = ("Mesh", "Curve", "MetaBall", "Collection", "Object")
COLLISION_MODES = (
    ("NONE", "None", "The player walks through it"),
    ("BOUNDS", "Its Box", "Collide with the box around the whole model"),
    ("BOXES", "Boxes", "Collide with boxes of your own, such as a trunk or door posts"),
    ("AUTO", "Automatic", "Its surfaces are solid, but not leaves, nor scattered grass or pebbles"),
    ("MESH", "Mesh", "Collide with every triangle"),
    ("CONVEX", "Convex", "Collide with the tightest shape around it that has no dents"),
)
MESH_MODES = ("AUTO", "MESH", "CONVEX")  # In a level that collides by boxes, each is Its Box.
QUALITIES = (
    ("AUTO", "Automatic", "Best for small models, and fast for large ones"),
    ("FAST", "Fast", "One pass of the simplifier"),
    ("BEST", "Best", "Try several recipes and keep the one that measures best"),
)

# The role of an object that is exported as a model without being placed.
MODEL = "model"


@reporting_changes
class LodProperties(bpy.types.PropertyGroup):
    kind: EnumProperty(
        name="Made By",
        items=(
            ("SIMPLIFIED", "Generated", "Simplify or rebuild the full model", "MOD_DECIM", 0),
            ("OBJECT", "Hand-Made", "Use another object's mesh", "OBJECT_DATA", 1),
            ("BILLBOARD", "Billboard", "Bake a few textured planes. Last level only", "IMAGE", 2),
        ),
    )
    ratio: FloatProperty(
        name="Ratio",
        description="Share of the full model's triangles to keep",
        default=0.5,
        min=1e-5,
        soft_min=0.001,
        max=1,
        precision=3,
        subtype="FACTOR",
    )
    object: PointerProperty(
        name="Object",
        description="The hand-made level. Its origin is put on the model's",
        type=bpy.types.Object,
        poll=lambda _self, obj: obj.type in GEOMETRY_TYPES,
    )
    distance: FloatProperty(
        name="From",
        description="Draw this level from this distance outward",
        default=30,
        min=0,
        precision=3,
        subtype="DISTANCE",
    )


@reporting_changes
class CollisionBoxProperties(bpy.types.PropertyGroup):
    center: FloatVectorProperty(name="Center", subtype="TRANSLATION")
    size: FloatVectorProperty(name="Size", default=(1, 1, 1), min=0, subtype="XYZ_LENGTH")
    rotation: FloatProperty(
        name="Rotation",
        description="Turn about Z. A level that collides by boxes uses the upright bound",
        subtype="ANGLE",
    )


class ImportedFileProperties(bpy.types.PropertyGroup):
    text: PointerProperty(type=bpy.types.Text)


@reporting_changes
class ModelProperties(bpy.types.PropertyGroup):
    id: StringProperty(
        name="Id", description="What exports call this model. Leave empty to follow its name"
    )
    is_whole: BoolProperty(
        name="One Model",
        description="Make the whole collection one model, in place of one for each mesh in it",
    )

    levels: CollectionProperty(name="Levels", type=LodProperties)
    active_level: IntProperty(name="Active Level", min=0)
    hysteresis: FloatProperty(
        name="Hysteresis",
        description="How far past a distance the camera must go before the level switches",
        default=6,
        min=0,
        precision=1,
        subtype="DISTANCE",
    )
    quality: EnumProperty(
        name="Quality",
        items=QUALITIES,
    )
    protect: StringProperty(
        name="Protect", description="A vertex group. Vertices weighing over 0.5 in it are kept"
    )
    lock_borders: BoolProperty(
        name="Lock Borders", description="Keep open edges in place, so that kit pieces still meet"
    )
    foliage: BoolProperty(
        name="Thin Foliage",
        description="Remove leaf cards and grow the rest, so that a crown keeps its coverage",
        default=True,
    )
    atlas: BoolProperty(
        name="Bake Atlases",
        description="Rebuild far levels as one draw with baked textures, where that looks better",
    )
    pixel_error: FloatProperty(
        name="Pixel Error",
        description="How wrong a level may look where it takes over, in a 1080p picture. "
        "Generate Levels and Fit Distances go by it",
        default=4,
        min=0.25,
        max=64,
        precision=1,
        subtype="PIXEL",
    )

    density: FloatProperty(
        name="Pixels per Metre",
        description="How fine its baked textures are. Zero follows the level",
        min=0,
        max=8192,
        precision=0,
    )
    collision: EnumProperty(
        name="Collision",
        items=COLLISION_MODES,
        default="AUTO",
    )
    boxes: CollectionProperty(name="Boxes", type=CollisionBoxProperties)
    active_box: IntProperty(name="Active Box", min=0)

    # What an import brought. See files/imported_files.py.
    kept: StringProperty(options={"HIDDEN"})
    kept_collision: StringProperty(options={"HIDDEN"})
    kept_files: CollectionProperty(type=ImportedFileProperties, options={"HIDDEN"})


def model_settings_of(block: bpy.types.ID) -> ModelProperties:
    """The block's own. `settings_of` also finds what a scene sets for a linked one."""
    return block.fieldwalk_model


class LinkedModelProperties(bpy.types.PropertyGroup):
    block: PointerProperty(type=bpy.types.ID)
    settings: PointerProperty(type=ModelProperties)


def model_block(source: bpy.types.ID) -> bpy.types.ID:
    """Where the settings live when an object or a collection is used as one model."""
    if not isinstance(source, bpy.types.Object):
        return source
    if source.type in GEOMETRY_TYPES:
        return source.data
    return instanced_collection(source) or source


def active_block(context: bpy.types.Context) -> bpy.types.ID | None:
    """Where the settings of the active object's model live. None if it is no model."""
    obj = context.view_layer.objects.active
    if obj is None or obj.fieldwalk.role not in ("", MODEL):
        return None
    if obj.type not in GEOMETRY_TYPES:
        is_group = obj.type == "EMPTY" and not obj.fieldwalk.role and obj.children
        return instanced_collection(obj) or (obj if is_group else None)
    return whole_collection_of(context.scene, obj) or obj.data


def whole_collection_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> bpy.types.ID | None:
    """The outermost collection of the scene that makes the object a part of one model."""
    for collection in scene.collection.children_recursive:
        if settings_of(scene, collection).is_whole and obj.name in collection.all_objects:
            return collection
    return None


def instanced_collection(obj: bpy.types.Object) -> bpy.types.Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def is_locked(block: bpy.types.ID) -> bool:
    return block.library is not None or block.override_library is not None


def settings_of(scene: bpy.types.Scene, block: bpy.types.ID) -> ModelProperties:
    if is_locked(block):
        for entry in scene.fieldwalk_linked_models:
            if entry.block == block:
                return entry.settings
    return block.fieldwalk_model


def editable_settings(scene: bpy.types.Scene, block: bpy.types.ID) -> ModelProperties:
    """As `settings_of`, but a linked data-block is first given a stand-in."""
    settings = settings_of(scene, block)
    if is_locked(settings.id_data):
        entry = scene.fieldwalk_linked_models.add()
        entry.block = block
        copy_settings(settings, entry.settings)
        return entry.settings
    return settings


def copy_settings(source: bpy.types.PropertyGroup, target: bpy.types.PropertyGroup) -> None:
    for name in type(source).__annotations__:
        if source.bl_rna.properties[name].type == "COLLECTION":
            getattr(target, name).clear()
            for item in getattr(source, name):
                copy_settings(item, getattr(target, name).add())
        elif source.is_property_set(name):
            setattr(target, name, getattr(source, name))
