"""Which of a scene's objects are in its view layer, in its renders, and in its viewports."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import bpy

from .scene import is_version_1


class LayerCollection(NamedTuple):
    """A collection of the view layer that is not excluded."""

    path: tuple[bpy.types.Collection, ...]  # From the scene's own collection down to it.
    is_unseen: bool  # Holdout or Indirect Only, which the collections in it do not inherit.

    @property
    def collection(self) -> bpy.types.Collection:
        return self.path[-1]

    @property
    def is_rendered(self) -> bool:
        return not any(collection.hide_render for collection in self.path)


class Visibility:
    """Background scenes count too, as they do in a render."""

    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        tops = [view_layer, *map(_rendered_layer, background_scenes(scene))]
        self.layers = [layer for top in tops for layer in _layers(top.layer_collection)]

    @cached_property
    def collections(self) -> set[bpy.types.Collection]:
        return {layer.collection for layer in self.layers}

    @cached_property
    def included(self) -> set[bpy.types.Object]:
        return self._objects(lambda _: True)

    @cached_property
    def rendered(self) -> set[bpy.types.Object]:
        return {obj for obj in self._objects(lambda it: it.is_rendered) if not obj.hide_render}

    @cached_property
    def in_unseen_collections(self) -> set[bpy.types.Object]:
        return self._objects(lambda layer: layer.is_unseen)

    @cached_property
    def in_viewports(self) -> set[bpy.types.Object]:
        """Blender keeps these evaluated, also while they are hidden with the eye."""
        enabled = self._objects(lambda layer: not any(it.hide_viewport for it in layer.path))
        return {obj for obj in enabled if not obj.hide_viewport}

    def _objects(self, keep: Callable[[LayerCollection], bool]) -> set[bpy.types.Object]:
        return {obj for layer in filter(keep, self.layers) for obj in layer.collection.objects}


def background_scenes(scene: bpy.types.Scene) -> list[bpy.types.Scene]:
    found = [scene]
    while (behind := found[-1].background_set) and behind not in found:
        found.append(behind)
    return found[1:]


def view_layer_of(scene: bpy.types.Scene) -> bpy.types.ViewLayer:
    """The one that a level is read from: the current one, unless only others are rendered."""
    current = bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]
    used = rendered_layers(scene, current)
    return used[0] if used and current not in used and not is_version_1(scene) else current


def rendered_layers(
    scene: bpy.types.Scene, current: bpy.types.ViewLayer
) -> list[bpy.types.ViewLayer]:
    if scene.render.use_single_layer:
        return [current]
    return [layer for layer in scene.view_layers if layer.use]


def is_unseen(obj: bpy.types.Object) -> bool:
    """Whether it takes part in a render without showing there itself."""
    return bool(not obj.visible_camera or obj.is_holdout or obj.is_shadow_catcher)


def members(collection: bpy.types.Collection, switch: str) -> list[bpy.types.Object]:
    """What an instance of it draws. `switch` is "hide_render" or "hide_viewport"."""

    def enabled(inner: bpy.types.Collection) -> Iterator[bpy.types.Object]:
        if not getattr(inner, switch):
            yield from (obj for obj in inner.objects if not getattr(obj, switch))
            for child in inner.children:
                yield from enabled(child)

    return list(filter(set(enabled(collection)).__contains__, collection.all_objects))


def is_only_instanced(obj: bpy.types.Object) -> bool:
    """Whether its parent draws it on vertices or faces, and nothing draws it where it stands."""
    return (parent := obj.parent) is not None and parent.instance_type in ("VERTS", "FACES")


def _rendered_layer(scene: bpy.types.Scene) -> bpy.types.ViewLayer:
    return next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])


def _layers(
    layer: bpy.types.LayerCollection, above: tuple[bpy.types.Collection, ...] = ()
) -> Iterator[LayerCollection]:
    path = (*above, layer.collection)
    if not layer.exclude:
        yield LayerCollection(path, layer.holdout or layer.indirect_only)
    for child in layer.children:
        yield from _layers(child, path)


def evaluated_depsgraph(scene: bpy.types.Scene) -> bpy.types.Depsgraph:
    context, layer = bpy.context, view_layer_of(scene)
    if context.scene == scene and context.view_layer == layer:
        return context.evaluated_depsgraph_get()
    with context.temp_override(scene=scene, view_layer=layer):
        return context.evaluated_depsgraph_get()
