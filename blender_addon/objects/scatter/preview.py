"""Draws what exists only as a rule: scatter, repeats, and the models of markers.

It reads those few objects with the same code as play and export do, and writes one instancing
object for each, only when that one's instances have changed.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from blender_addon.core.display.instancer import remove_instancer, write_instances
from blender_addon.core.display.ownership import hand_over
from blender_addon.core.reading import Reading
from blender_addon.core.scene import GENERATED, is_readable_level, new_object, objects_with_role
from blender_addon.core.ui.base import redraw_viewports
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.ground.current import current_ground
from blender_addon.models.conversion.reading import Catalog, catalog_of
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.poses import pose_of
from blender_addon.models.scene.shapes import IDENTITY
from blender_addon.objects.markers.conversion import reading as markers
from blender_addon.objects.markers.properties import MARKER, PATH, VOLUME
from blender_addon.objects.props.conversion import repeats
from blender_addon.objects.props.properties import REPEAT, repeat_of
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats
from engine_runtime.world import World

from . import conversion
from .properties import ROLE

_COLLECTION = "Instance Previews"
_OWNER, _DIGEST = "fieldwalk_preview_of", "fieldwalk_preview_digest"
_WATCHED_ROLES = (ROLE, REPEAT, MARKER, VOLUME, PATH)
_UNREAD = Model(url="unread.glb")


@dataclass
class Shown:
    placed: Counter[str] = field(default_factory=Counter)  # By scatter id, as is `drawn`.
    drawn: Counter[str] = field(default_factory=Counter)
    watched: set[int] = field(default_factory=set)  # The session_uid of objects that it used.
    roster: tuple[Any, ...] = ()


_shown: dict[int, Shown] = {}


class _UnreadCatalog(Catalog):
    """Names each model by its place in `sources`, without looking at its meshes."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.sources: dict[str, bpy.types.ID] = {}

    def model_of(self, source: bpy.types.ID, *, posed: bool = False) -> str:
        self.sources[key := f"\0{source.session_uid}"] = source
        return key


def shown_in(scene: bpy.types.Scene) -> Shown:
    return _shown.get(scene.session_uid) or Shown()


def refresh(scene: bpy.types.Scene) -> None:
    """A timer calls this after an edit. A script without a window may."""
    ground, reading = current_ground(scene), Reading(scene)
    catalog = _UnreadCatalog(reading)
    reading.share(Catalog, catalog)
    reading.update(environment=ground.environment, rivers=ground.rivers)
    with reading.cleanup:
        for read in (repeats.read, markers.read, conversion.read):
            read(reading)
        reading.update(models=dict.fromkeys(catalog.sources, _UNREAD))
        world = World(reading.level, reading.assets, ground)
        owners = {reading.id_of(obj): obj for obj in objects_with_role(scene, ROLE, REPEAT, MARKER)}
        families = {key: _family(reading, source) for key, source in catalog.sources.items()}
        _draw(reading, world.instances, owners, catalog.sources, families)
    used = [member for family in families.values() for member, _ in family]
    used += filter(None, (repeat_of(obj).along for obj in reading.objects(REPEAT)))
    _shown[scene.session_uid] = Shown(
        Counter(map(source_id, world.scattered.ids)),
        Counter(map(source_id, world.scattered.drawn().ids)),
        {block.session_uid for block in used},
        _roster(scene),
    )


type _Family = list[tuple[bpy.types.ID, Floats]]


def _family(reading: Reading, source: bpy.types.ID) -> _Family:
    """What to instance for a model, each with its matrix in the model's space."""
    if source.id_type == "COLLECTION":
        return [(source, IDENTITY)]
    return [(obj, pose_of(source) @ at) for obj, at in catalog_of(reading).traversal.family(source)]


def _draw(
    reading: Reading,
    instances: Placements,
    owners: dict[str, bpy.types.Object],
    sources: dict[str, bpy.types.ID],
    families: dict[str, _Family],
) -> None:
    scene = reading.scene
    rows: dict[str, dict[str, list[int]]] = {}
    for row, (identifier, model) in enumerate(zip(instances.ids, instances.models, strict=True)):
        if model in families:
            rows.setdefault(source_id(identifier), {}).setdefault(model, []).append(row)
    previews: dict[str, bpy.types.Object] = {}
    for obj in sorted(objects_with_role(scene, GENERATED), key=lambda obj: obj.session_uid):
        if (owner := obj.get(_OWNER)) is not None and previews.setdefault(owner, obj) != obj:
            hand_over(obj, _OWNER, _DIGEST)  # A duplicate is younger than its original.
    for owner in previews.keys() - rows.keys():
        remove_instancer(previews[owner])

    placed = reading.space.matrices(instances.positions, instances.bases)
    for owner in rows.keys() & owners.keys():
        members = [
            (member, placed[chosen] @ at)
            for model, chosen in sorted(
                rows[owner].items(), key=lambda item: sources[item[0]].name_full
            )
            for member, at in families[model]
        ]
        preview = previews.get(owner) or _new_preview(scene, owner)
        _write(preview, members)
        is_hidden = not owners[owner].visible_get()
        if preview.hide_viewport != is_hidden:
            preview.hide_viewport = is_hidden


def _new_preview(scene: bpy.types.Scene, owner: str) -> bpy.types.Object:
    name = f"{owner} instances"
    obj = new_object(scene, name, GENERATED, collection=_COLLECTION, data=bpy.data.meshes.new(name))
    obj[_OWNER], obj.hide_select = owner, True
    return obj


def _write(preview: bpy.types.Object, members: _Family) -> None:
    sources = [member for member, _ in members]
    picks = np.repeat(np.arange(len(members)), [len(at) for _, at in members])
    matrices = np.concatenate([at for _, at in members])
    content = digest([source.name_full for source in sources], picks, matrices)
    if preview.get(_DIGEST) != content:
        write_instances(preview, sources, picks, matrices)
        preview[_DIGEST] = content


def on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if not is_readable_level(scene) or bpy.app.background:
        return
    shown = shown_in(scene)
    for update in depsgraph.updates:
        block = update.id.original
        if block.id_type == "OBJECT":
            is_news = block.fieldwalk.role in _WATCHED_ROLES or block.session_uid in shown.watched
        else:
            is_news = block.id_type in ("SCENE", "COLLECTION") and _roster(scene) != shown.roster
        if is_news:
            schedule()
            break


def schedule(*_: Any) -> None:
    if not bpy.app.background and not bpy.app.timers.is_registered(_refresh_windows):
        bpy.app.timers.register(_refresh_windows)


def refresh_all(*_: Any) -> None:
    """So that a file saved by a script opens, and renders, with its previews."""
    for scene in filter(is_readable_level, bpy.data.scenes):
        refresh(scene)


def before_rendering(scene: bpy.types.Scene, *_: Any) -> None:
    if bpy.app.background and is_readable_level(scene):
        refresh(scene)


def stop() -> None:
    _shown.clear()
    if bpy.app.timers.is_registered(_refresh_windows):
        bpy.app.timers.unregister(_refresh_windows)


def _refresh_windows() -> float | None:
    if bpy.app.is_job_running("RENDER"):
        return 0.5
    for scene in {window.scene for window in bpy.context.window_manager.windows}:
        if is_readable_level(scene):
            refresh(scene)
            evaluated_depsgraph(scene)  # Its own changes are reported while the timer still runs.
    redraw_viewports()
    return None


def _roster(scene: bpy.types.Scene) -> tuple[Any, ...]:
    """Changes when an object that matters is deleted or hidden, which Blender does not name."""
    objects = objects_with_role(scene, *_WATCHED_ROLES)
    states = ((obj.session_uid, obj.visible_get(), obj.hide_render) for obj in objects)
    return scene.unit_settings.scale_length, *states
