"""Names whatever Blender would render and the level lacks.

It counts Blender's own list of instances and knows nothing of how props are found, so it also
catches a way of losing them that nobody has thought of.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

import bpy

from blender_addon.core.reading import Reading
from blender_addon.core.scene import CHARACTER, GENERATED, holder_of, is_version_1, role_of
from blender_addon.core.visibility import is_only_instanced
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.scene.evaluation import Evaluation, has_instancing_modifier, is_bare

type _CauseAndCure = tuple[str, str]  # A cause and a cure.
type _RenderedInstance = tuple[bpy.types.Object, bpy.types.Object, bpy.types.ID | None, int]

_TO_MESH = "Convert it to a mesh, or disable it in renders"
_UNSHIPPED: dict[str, _CauseAndCure] = {
    "VOLUME": ("An export cannot hold volumes, so only Blender shows it", _TO_MESH),
    "CURVES": ("A level cannot hold hair or curves that have no faces", _TO_MESH),
    "POINTCLOUD": ("A level cannot hold point clouds", "Instance a mesh on its points"),
    "GREASEPENCIL": ("A level cannot hold Grease Pencil", _TO_MESH),
}
_FOG = (_UNSHIPPED["VOLUME"][0], "Use the level's haze, or make the fog in the engine")
_STRANDS = ("A level cannot hold particles drawn as strands or halos", "Render them as an object")
_FLUID = ("A level cannot hold smoke or fire", "Disable it in renders")
_BACKGROUND = (
    "Fieldwalk's own objects are not read from a background scene",
    "Link it into the level's scene",
)
_LOOSE_SKIN = ("It follows a character's rig, but is not under it", "Parent it to the rig")
_NO_CHARACTER = (
    "It is under a character that is disabled or excluded",
    "Disable it in renders too, or clear its parent",
)
_OLD_MODEL = (
    "A version-1 level's models leave out meshes that are rigged or under Fieldwalk's objects",
    "Apply its Armature modifier and clear its parent",
)
_UNKNOWN = (
    "Blender renders meshes for it that are not in the level",
    "Use Object > Apply > Visual Geometry to Objects, or Make Instances Real",
)
_MOST_LISTED = 20_000  # Where there may be millions. Objects that this misses are listed apart.
NEVER_DRAWN = ("LIGHT", "LIGHT_PROBE", "CAMERA", "SPEAKER", "ARMATURE", "LATTICE", "EMPTY")


def warn_of_missing(reading: Reading) -> None:
    lost: dict[_CauseAndCure, set[bpy.types.Object]] = defaultdict(set)
    owed: dict[bpy.types.ID, Counter[bpy.types.Object]] = defaultdict(Counter)
    for obj, meshes, reasons in _rendered(reading):
        for reason in reasons:
            lost[reason].add(obj)
        account = reading.parts_of.get(obj, obj)
        if meshes and (account is not obj or meshes > reading.placed_meshes.get(obj, 0)):
            owed[account][obj] = meshes
    refused = {problem.place for problem in reading.problems if problem.severity == "error"}
    for account, counts in owed.items():
        is_short = counts.total() > reading.placed_meshes.get(account, 0)
        if is_short and refused.isdisjoint(obj.name for obj in counts):
            for obj in counts:
                if cause := _why_missing(reading, obj):
                    lost[cause].add(obj)
    for reason, objects in sorted(lost.items()):
        reading.warn_all(objects, *reason)


def warn_of_excluded(reading: Reading) -> None:
    if is_version_1(reading.scene):
        lost = [obj for obj in reading.excluded if obj.fieldwalk.role or obj.type == "SPEAKER"]
        cause = "It is excluded from the view layer, so it is no longer a part of the level"
        reading.warn_all(lost, cause, "Include its collection, or delete it")


def _rendered(reading: Reading) -> Iterator[tuple[bpy.types.Object, int, list[_CauseAndCure]]]:
    """Each object, the least number of meshes that it draws, and what else it draws."""
    traversal = catalog_of(reading).traversal
    lods, others = traversal.handmade.objects, set()
    for obj in reading.visibility.rendered - lods:
        role = obj.fieldwalk.role
        if role == GENERATED or is_only_instanced(obj) or obj in traversal.unseen:
            continue
        if role and not reading.is_in_scene(obj):
            yield obj, 0, [_BACKGROUND]
        elif traversal.is_fog(obj):
            yield obj, 0, [_FOG]
        elif is_bare(obj):
            yield obj, bool(obj.data.polygons) and not role, []
        elif not role and (obj.type not in NEVER_DRAWN or obj.is_instancer or obj.modifiers):
            others.add(obj)
    if not others:
        return
    # In an instanced collection these are not rendered, and the list does not say where it is.
    doubtful = {obj for it in bpy.data.collections if it.hide_render for obj in it.all_objects}
    for owner, rows in _instances(traversal.evaluation, others, reading.tiled).items():
        meshes, reasons, is_countable = 0, list[_CauseAndCure](), True
        for _, source, data, count in rows:
            if source != owner and traversal.skips(source):
                is_countable &= source.instance_type == "NONE" and not has_instancing_modifier(
                    source
                )
                continue
            if source != owner and (source.hide_render or source in doubtful):
                is_countable &= source.instance_type == "NONE"
                is_countable &= not has_instancing_modifier(source)
                if all(it.settings.instance_object != source for it in owner.particle_systems):
                    continue
            reasons += _effects(source)
            if traversal.is_fog(source):
                reasons.append(_FOG)
            elif isinstance(data, bpy.types.Mesh):
                is_drawn = source.show_instancer_for_render and source not in lods
                meshes += count * bool(is_drawn and data.polygons and not source.fieldwalk.role)
            elif data and (reason := _UNSHIPPED.get(data.bl_rna.identifier.upper())):
                reasons.append(reason)
        yield owner, meshes * is_countable, reasons


def _why_missing(reading: Reading, obj: bpy.types.Object) -> _CauseAndCure | None:
    """None for a part of a character, which is in the level as that."""
    if (holder := holder_of(obj)) and holder.fieldwalk.role == CHARACTER:
        return None if reading.holds(holder) and not holder.hide_render else _NO_CHARACTER
    if role_of(holder_of(obj.find_armature())) == CHARACTER:
        return _LOOSE_SKIN
    is_old = is_version_1(reading.scene) and catalog_of(reading).traversal.has_trimmed_a_model
    return _OLD_MODEL if is_old else _UNKNOWN


def _instances(
    evaluation: Evaluation, owners: set[bpy.types.Object], tiled: set[bpy.types.Object]
) -> dict[bpy.types.Object, list[_RenderedInstance]]:
    """By the object that draws them: whose they are, their data, and how many."""
    found: dict[bpy.types.Object, list[_RenderedInstance]] = defaultdict(list)
    shown = {obj for obj in owners if not evaluation.needs_copy(obj)}
    for row in _listed(evaluation.depsgraph, _MOST_LISTED if tiled else None) if shown else ():
        if row[0] in shown:
            found[row[0]].append(row)
    # Blender also lists nothing of what is hidden with the eye.
    hidden = owners - found.keys() - tiled
    evaluation.add_copies(hidden)
    copies = {evaluation.copies[obj].original: obj for obj in hidden}
    for depsgraph in evaluation.depsgraphs if hidden else ():
        for copy, source, data, count in _listed(depsgraph):
            if copy in copies:
                found[copies[copy]].append((copy, evaluation.original(source), data, count))
    return found


def _listed(depsgraph: bpy.types.Depsgraph, most: int | None = None) -> Iterator[_RenderedInstance]:
    keys = map(attrgetter("parent", "object.original", "object.data"), depsgraph.object_instances)
    for (parent, source, data), count in Counter(islice(keys, most)).items():
        yield parent.original if parent else source, source, data, count


def _effects(obj: bpy.types.Object) -> Iterator[_CauseAndCure]:
    """What Blender renders for an object without listing it."""
    for modifier in (it for it in obj.modifiers if it.show_render):
        if modifier.type == "PARTICLE_SYSTEM":
            particles = modifier.particle_system.settings
            if particles.count and particles.render_type in ("PATH", "HALO", "LINE"):
                yield _STRANDS
        elif (domain := getattr(modifier, "domain_settings", None)) and domain.domain_type == "GAS":
            yield _FLUID
