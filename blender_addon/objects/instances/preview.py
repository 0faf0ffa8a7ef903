"""Draws what exists only as a rule: scatter, repeats, and the models of markers.

It reads those few objects with the same code as play and export do, and writes one instancing
object for each, only when that one's instances have changed.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from blender_addon.core.display.instancer import remove_instancer, write_instances
from blender_addon.core.display.ownership import hand_over, remove_unused
from blender_addon.core.display.undoing import add_member
from blender_addon.core.reading import Reading
from blender_addon.core.scene import GENERATED, is_readable_level, new_object, objects_with_role
from blender_addon.core.ui.base import redraw_viewports
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.core.watching import Edit, PerScene, Timer, shown_levels
from blender_addon.ground.current import current_ground
from blender_addon.ground.objects import ROAD
from blender_addon.models.conversion.reading import Catalog, catalog_of
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.poses import pose_of
from blender_addon.models.scene.shapes import IDENTITY
from blender_addon.objects.markers.conversion import reading as markers
from blender_addon.objects.markers.properties import MARKER, PATH, VOLUME
from blender_addon.objects.props.conversion import bridges, repeats
from blender_addon.objects.props.properties import REPEAT, repeat_of
from blender_addon.objects.scatter import conversion as scatter
from blender_addon.objects.scatter.counts import ScatterCounts, scatter_counts
from blender_addon.objects.scatter.properties import ROLE
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats
from engine_runtime.world import World

_COLLECTION = "Instance Previews"
_OWNER, _DIGEST = "fieldwalk_preview_of", "fieldwalk_preview_digest"
_WATCHED_ROLES = (ROLE, REPEAT, MARKER, VOLUME, PATH)
_UNREAD = Model(url="unread.glb")


@dataclass
class _Shown:
    watched: set[int] = field(default_factory=set)  # The session_uid of objects that it used.
    roster: tuple[Any, ...] = ()
    # Undo may bring back an object's digest without its mesh, or the other way round.
    trusts_digests: bool = True


_shown = PerScene(_Shown)


class _UnreadCatalog(Catalog):
    """Names each model by its place in `sources`, without looking at its meshes."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self.sources: dict[str, bpy.types.ID] = {}

    def model_of(self, source: bpy.types.ID, *, posed: bool = False) -> str:
        self.sources[key := f"\0{source.session_uid}"] = source
        return key


def refresh(scene: bpy.types.Scene) -> None:
    """A timer calls this after an edit. A script without a window may."""
    ground, reading = current_ground(scene), Reading(scene)
    catalog = _UnreadCatalog(reading)
    reading.share(Catalog, catalog)
    reading.update(environment=ground.environment, rivers=ground.rivers)
    with reading.cleanup:
        for read in (repeats.read, bridges.read, markers.read, scatter.read):
            read(reading)
        reading.update(models=dict.fromkeys(catalog.sources, _UNREAD))
        world = World(reading.level, reading.assets, ground)
        owners = {
            reading.id_of(obj): obj for obj in objects_with_role(scene, ROLE, REPEAT, MARKER, ROAD)
        }
        families = {key: _family(reading, source) for key, source in catalog.sources.items()}
        _draw(reading, world.instances, owners, catalog.sources, families)
    used = [member for family in families.values() for member, _ in family]
    used += bridges.with_own_bridges(reading.objects(ROAD))
    used += filter(None, (repeat_of(obj).along for obj in reading.objects(REPEAT)))
    _shown[scene.session_uid] = _Shown({block.session_uid for block in used}, _roster(scene))
    scatter_counts[scene.session_uid] = ScatterCounts(
        Counter(map(source_id, world.scattered.ids)),
        Counter(map(source_id, world.scattered.drawn().ids)),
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
    if not _shown.of(scene).trusts_digests:
        remove_unused(obj for obj in bpy.data.objects if _OWNER in obj)
        for preview in previews.values():
            preview.pop(_DIGEST, None)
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
    add_member(collection := obj.users_collection[0], obj)
    if len(collection.objects) == 1:  # It may be new too.
        add_member(scene.collection, collection)
    return obj


def _write(preview: bpy.types.Object, members: _Family) -> None:
    sources = [member for member, _ in members]
    picks = np.repeat(np.arange(len(members)), [len(at) for _, at in members])
    matrices = np.concatenate([at for _, at in members])
    content = digest([source.name_full for source in sources], picks, matrices)
    if preview.get(_DIGEST) != content:
        write_instances(preview, sources, picks, matrices)
        preview[_DIGEST] = content


def note_edits(scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    if not is_readable_level(scene) or bpy.app.background:
        return
    shown = _shown.of(scene)
    for block, kind, *_ in edits:
        if kind == "OBJECT":
            is_news = block.fieldwalk.role in _WATCHED_ROLES or block.session_uid in shown.watched
        else:
            is_news = kind in ("SCENE", "COLLECTION") and _roster(scene) != shown.roster
        if is_news:
            timer.start()
            break


def after_reloading() -> None:
    for shown in _shown.values():
        shown.trusts_digests = False
    timer.start()


def refresh_all(*_: Any) -> None:
    """So that a file saved by a script opens, and renders, with its previews."""
    for scene in filter(is_readable_level, bpy.data.scenes):
        refresh(scene)


def before_rendering(scene: bpy.types.Scene, *_: Any) -> None:
    if bpy.app.background and is_readable_level(scene):
        refresh(scene)


def _refresh_shown() -> float | None:
    if bpy.app.is_job_running("RENDER"):
        return 0.5
    for scene in shown_levels():
        refresh(scene)
        evaluated_depsgraph(scene)  # Its own changes are reported while the timer still runs.
    redraw_viewports()
    return None


timer = Timer(_refresh_shown)


def _roster(scene: bpy.types.Scene) -> tuple[Any, ...]:
    """Changes when an object that matters is deleted or hidden, which Blender does not name."""
    objects = objects_with_role(scene, *_WATCHED_ROLES)
    states = ((obj.session_uid, obj.visible_get(), obj.hide_render) for obj in objects)
    return scene.unit_settings.scale_length, *states
