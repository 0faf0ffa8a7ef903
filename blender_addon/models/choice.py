"""A setting that names a model: an object, a collection, or an id that the game supplies."""

import bpy
from bpy.props import EnumProperty, PointerProperty, StringProperty

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from engine_runtime.errors import InputError
from engine_runtime.records import Floats

from .conversion.reading import catalog_of
from .conversion.restoring import restored_models
from .properties import GEOMETRY_TYPES, MODEL
from .scene.poses import pose_of
from .scene.shapes import IDENTITY
from .tagging import reporting_changes


def can_be_model(obj: bpy.types.Object) -> bool:
    return obj.type in (*GEOMETRY_TYPES, "EMPTY") and obj.fieldwalk.role in ("", MODEL)


@reporting_changes
class ModelChoiceProperties(bpy.types.PropertyGroup):
    kind: EnumProperty(
        name="Model From",
        items=(
            ("OBJECT", "Object", "An object and its children", "OBJECT_DATA", 0),
            ("COLLECTION", "Collection", "A whole collection", "OUTLINER_COLLECTION", 1),
            ("ID", "Game's Own", "A model that the game supplies, by its id", "SYNTAX_OFF", 2),
        ),
    )
    object: PointerProperty(
        name="Object", type=bpy.types.Object, poll=lambda _self, obj: can_be_model(obj)
    )
    collection: PointerProperty(name="Collection", type=bpy.types.Collection)
    id: StringProperty(name="Id")

    @property
    def source(self) -> bpy.types.ID | None:
        return {"OBJECT": self.object, "COLLECTION": self.collection}.get(self.kind)

    def choose(self, source: bpy.types.ID) -> None:
        self.kind = source.id_type
        setattr(self, self.kind.lower(), source)

    def read(self, reading: Reading) -> str | None:
        """The model's id, or None if nothing is chosen."""
        if not (source := self.source):
            return self.id or None if self.kind == "ID" else None
        model = catalog_of(reading).model_of(source, posed=True)
        if model is None:
            reading.error(self.id_data, f'Its model "{source.name}" has no faces', "Choose another")
        else:
            catalog_of(reading).used_by.setdefault(self.id_data, []).append(model)
        return model

    def restore(self, restoring: Restoring, model: str) -> None:
        if obj := restored_models(restoring).object(model):
            self.choose(obj)
        else:
            self.kind, self.id = "ID", model

    def draw(self, layout: bpy.types.UILayout, text: str = "") -> None:
        row = layout.row(align=True)
        row.prop(self, self.kind.lower(), text=text)
        row.prop(self, "kind", text="", icon_only=True)


def family_of(reading: Reading, source: bpy.types.ID) -> list[tuple[bpy.types.ID, Floats]]:
    """What to instance for a model, each with its matrix in the model's space."""
    if source.id_type == "COLLECTION":
        return [(source, IDENTITY)]
    return [(obj, pose_of(source) @ at) for obj, at in catalog_of(reading).traversal.family(source)]


def selected_models(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The selected objects that can be a model, without those that are another's children."""
    found = [
        obj
        for obj in context.view_layer.objects.selected
        if can_be_model(obj) and (obj.type == "MESH" or obj.instance_collection or obj.children)
    ]
    return sorted((obj for obj in found if obj.parent not in found), key=lambda obj: obj.name)


def source_named(name: str) -> bpy.types.ID:
    """For operators that a script gives a model's name."""
    obj = bpy.data.objects.get(name)
    if source := obj if obj and can_be_model(obj) else bpy.data.collections.get(name):
        return source
    raise InputError(name, "No mesh object or collection has this name", "Check the spelling")
