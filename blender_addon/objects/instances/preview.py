"""Draws what exists only as a rule: the engine's scatter, repeats, and the models of markers.

It reads those few objects with the same code as play and export do, and writes one instancing
object for each, only when that one's instances have changed.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy

from blender_addon.core.display.previews import Members, distrust_previews, show_instances
from blender_addon.core.reading import Reading
from blender_addon.core.scene import is_readable_level, objects_with_role
from blender_addon.core.ui.base import redraw_viewports
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.core.watching import Edit, PerScene, Timer, shown_levels
from blender_addon.ground.current import current_ground
from blender_addon.ground.objects import ROAD
from blender_addon.models.choice import family_of
from blender_addon.models.conversion.reading import Catalog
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
from engine_runtime.world import World

_WATCHED_ROLES = (ROLE, REPEAT, MARKER, VOLUME, PATH)
_UNREAD = Model(url="unread.glb")


@dataclass
class _Shown:
    watched: set[int] = field(default_factory=set)  # The session_uid of objects that it used.
    roster: tuple[Any, ...] = ()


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
        families = {key: family_of(reading, source) for key, source in catalog.sources.items()}
        members = _members(reading, world.instances, catalog.sources, families)
        show_instances(
            scene, {key: (owners[key], it) for key, it in members.items() if key in owners}
        )
    used = [member for family in families.values() for member, _ in family]
    used += bridges.with_own_bridges(reading.objects(ROAD))
    used += filter(None, (repeat_of(obj).along for obj in reading.objects(REPEAT)))
    _shown[scene.session_uid] = _Shown({block.session_uid for block in used}, _roster(scene))
    scatter_counts[scene.session_uid] = ScatterCounts(
        Counter(map(source_id, world.scattered.ids)),
        Counter(map(source_id, world.scattered.drawn().ids)),
    )


def _members(
    reading: Reading,
    instances: Placements,
    sources: dict[str, bpy.types.ID],
    families: dict[str, Members],
) -> dict[str, Members]:
    """By the id of what places them."""
    rows: dict[str, dict[str, list[int]]] = {}
    for row, (identifier, model) in enumerate(zip(instances.ids, instances.models, strict=True)):
        if model in families:
            rows.setdefault(source_id(identifier), {}).setdefault(model, []).append(row)
    placed = reading.space.matrices(instances.positions, instances.bases)
    return {
        owner: [
            (member, placed[chosen] @ at)
            for model, chosen in sorted(own.items(), key=lambda item: sources[item[0]].name_full)
            for member, at in families[model]
        ]
        for owner, own in rows.items()
    }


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
    distrust_previews()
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
