"""What jgengine cannot represent, and where its own limits bite."""

import math
from collections.abc import Iterator, Sequence

from engine_runtime import cures
from engine_runtime.box_fitting import shared_warning
from engine_runtime.collision.groups import least_solid_scales
from engine_runtime.errors import Problem
from engine_runtime.instances.scatter import ScatterSettings, scatter_paths
from engine_runtime.level import Level
from engine_runtime.level.audio import Audio
from engine_runtime.level.level import source_id
from exporters.export_input import ExportInput
from exporters.game_code import game_code_problems, gameplay_parts
from exporters.light import view_problems
from exporters.zones import zone_problems

from .light import MOST_LAMPS, MOST_WITH_SHADOWS, TONE_MAPS, placed_lamps
from .shapes import MAX_COPIES, MAX_SCALES, SCALE_STEP, fit_placements
from .solids import box_problems

_SHARP_SUN = math.radians(5)


def problems(given: ExportInput) -> Iterator[Problem]:
    level = given.level
    yield from _shapes(level)
    yield from box_problems(given.world) if level.mesh_collision else ()
    yield from _scatter(given)
    yield from _ground(level)
    yield from _light(given)
    cause = "In jgengine it is a still prop: it does not flow, and nobody swims in it"
    yield from shared_warning(
        level, (it.id for it in level.rivers), cause, "Accept that, or keep it shallow"
    )
    yield from zone_problems(level, "jgengine")
    yield from game_code_problems(level, _only_data(level), "jgengine gets this as data alone")


def _only_data(level: Level) -> dict[str, Sequence[str]]:
    audio, plain = level.audio, Audio()
    has_own_mix = audio.muted or (audio.occlusion, audio.voices) != (plain.occlusion, plain.voices)
    return gameplay_parts(level) | {
        "movers": [mover.id for mover in level.movers],
        "routes": [route.id for route in level.routes],
        "audio.speakers": [speaker.id for speaker in audio.speakers],
        "audio.triggers": [trigger.volume for trigger in audio.triggers],
        "audio.footsteps and audio.floors": ["Footsteps"] * bool(audio.footsteps),
        "audio.muted, audio.occlusion and audio.voices": ["Mix"] * bool(has_own_mix),
    }


def _light(given: ExportInput) -> Iterator[Problem]:
    level, lighting = given.level, given.world.lighting
    yield from view_problems(lighting, "jgengine", TONE_MAPS)
    lamps = placed_lamps(lighting, given.world.start.position) if lighting.lamps else []
    casting = [it for it in lamps[:MOST_LAMPS] if it.shadows]
    for lost, cause, cure in (
        (
            lamps[:MOST_LAMPS],
            "jgengine 0.14 draws no lamps but suns, and in later versions they have no radius",
            "Use a later version, and accept its hard shadows",
        ),
        (
            lamps[MOST_LAMPS:],
            f"jgengine gets only the {MOST_LAMPS} lamps that are brightest at the start",
            "Use fewer, or light it in the game from level.json's lighting.lamps",
        ),
        (
            casting[MOST_WITH_SHADOWS:],
            f"In jgengine only {MOST_WITH_SHADOWS} lamps cast shadows, and not this one",
            "Turn its shadow off, to see in Blender what ships",
        ),
    ):
        yield from shared_warning(level, (it.id for it in lost), cause, cure)
    if lighting.sun and (lighting.sun.angle or 0) > _SHARP_SUN:
        cause = "In jgengine the sun has no width, so its shadows are hard"
        yield Problem("warning", "Sun", cause, "Lower its Angle, to see in Blender what ships")
    if lighting.panorama:
        cause = "jgengine draws a sky of two colours in its place. After 0.14 it still gives light"
        yield Problem(
            "warning", "World", cause, "Draw it in the game from level.json's lighting.panorama"
        )


def scatter_items(level: Level) -> list[tuple[str, str]]:
    """Each scattered model, with the id of each scatter that uses it."""
    return [
        (item, path.id)
        for path in scatter_paths(level.document)
        for item, _ in ScatterSettings.from_meta(path.meta).species
    ]


def _warning(level: Level, identifier: str, cause: str, cure: str) -> Problem:
    return Problem("warning", level.name_of(identifier), cause, cure, source_id(identifier))


def _ground(level: Level) -> Iterator[Problem]:
    environment = level.environment
    pavings = [road.paving for road in environment.roads if road.paving]
    lost = {
        "their materials in version 0.14": level.road_looks,
        "smooth changes of width, which it gets in steps": any(it.widths for it in pavings),
        "shaped junctions": any(it.corners for it in pavings),
    }
    if named := [name for name, is_lost in lost.items() if is_lost]:
        cause = f"jgengine draws roads its own way, without {' or '.join(named)}"
        yield Problem("warning", "Roads", cause, "Dress them in the game, or use level.glb's roads")
    decks = {"environment.decks": ["Bridges and tunnels"] * bool(environment.decks)}
    yield from game_code_problems(level, decks, "In jgengine the road on these has no material")
    for place, cuts in (("Holes", environment.holes), ("Tunnels", environment.bores)):
        if cuts:
            cause = "jgengine cannot cut its ground, so in that engine they are closed"
            yield Problem(
                "warning", place, cause, "Use an open cutting, or export to Godot or glTF"
            )


def _shapes(level: Level) -> Iterator[Problem]:
    ids, fit = level.placements.ids, fit_placements(level.placements)
    for source in dict.fromkeys(source_id(ids[row]) for row in fit.straightened):
        cause = f"jgengine draws it upright and evenly scaled: {MAX_COPIES} shapes a model are kept"
        yield _warning(level, source, cause, "Share one tilt between props, or apply the transform")
    for model, row in {level.placements.models[row]: row for row in fit.rounded[::-1]}.items():
        cause = (
            f'The model "{model}" has over {MAX_SCALES} scales, so for jgengine they are rounded '
            f"by up to {(SCALE_STEP - 1) / 2:.0%}"
        )
        yield _warning(level, ids[row], cause, "Use fewer scales, or a Fieldwalk scatter")


def _scatter(given: ExportInput) -> Iterator[Problem]:
    level = given.level
    users = scatter_items(level)
    varied = (user for item, user in users if item in level.models and level.models[item].variants)
    for source in dict.fromkeys(varied):
        cause = "jgengine 0.37.0 appears not to draw scattered models that have levels of detail"
        yield _warning(level, source, cause, "Check it in your game, or remove the levels")
    solid = least_solid_scales(level)
    cause = "jgengine 0.14 lets the player through it. Later versions make each a square post"
    cure = cures.OWN_RULE_TO_COLLIDE
    yield from shared_warning(level, (user for item, user in users if item in solid), cause, cure)
