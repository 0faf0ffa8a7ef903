"""Which models an operator acts on."""

import bpy

from blender_addon.core.reading import Reading
from engine_runtime.errors import InputError

from .choice import source_named
from .conversion.reading import catalog_of
from .properties import whole_collection_of
from .scene.shapes import Shape


def chosen_models(
    context: bpy.types.Context, reading: Reading, name: str = ""
) -> dict[str, list[Shape]]:
    """Those that the named object or collection draws or, without a name, the selection does.

    With the whole scene in `reading`, each comes with all its equal copies.
    """
    sources = [source_named(name)] if name else list(context.view_layer.objects.selected)
    groups = [it for it in sources if it.id_type == "OBJECT" and it.type == "EMPTY"]
    sources += [child for group in groups for child in group.children_recursive]
    models = [model for source in sources for model in _models_of(reading, source)]
    if not models:
        raise InputError(name, "There is no mesh to work on", "Select objects that have faces")
    return {model: catalog_of(reading).shapes[model] for model in models}


def _models_of(reading: Reading, source: bpy.types.ID) -> list[str]:
    catalog = catalog_of(reading)
    if isinstance(source, bpy.types.Object):
        source = whole_collection_of(reading.scene, source) or source
    used_whole = [
        model
        for model, shapes in catalog.shapes.items()
        if any(shape.source.pose and shape.named_by == source for shape in shapes)
    ]
    if isinstance(source, bpy.types.Collection):
        return used_whole or list(filter(None, [catalog_of(reading).model_of(source)]))
    drawn = catalog.traversal.drawn(source).shapes if catalog.traversal.is_scenery(source) else ()
    return used_whole + catalog.used_by.get(source, []) + [catalog.add(shape) for shape in drawn]
