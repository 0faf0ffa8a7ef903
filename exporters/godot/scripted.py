"""The nodes that carry our scripts: ambience, speakers and the player."""

from importlib.resources import files
from pathlib import PurePosixPath

from engine_runtime.audio.engine_zones import fitted_zones
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level import Level
from engine_runtime.level.audio import Audio, BoxShape, Bus, SphereShape
from exporters.bundle import Bundle
from exporters.export_input import ExportInput

from .text_scene import ROOT, Literal, TextScene, metadata, numbers, transform

ASSET_FOLDER = "godot"
PLAYABLE = (".wav", ".ogg", ".mp3")
_NO_ATTENUATION = 3  # Godot then fades linearly to `max_distance`.


def script(scene: TextScene, bundle: Bundle, name: str) -> Literal:
    """Scripts are the same for every level, so no name of a designer's can become code."""
    path = f"{ASSET_FOLDER}/{name}"
    if path not in bundle.entries:
        bundle.add_entry(path, files(__package__).joinpath("scripts", name).read_text("utf-8"))
    return scene.file("Script", path)


def add_ambience(scene: TextScene, audio: Audio, bundle: Bundle) -> None:
    if not audio.zones:
        return
    mixer = scene.add(ROOT, "Ambience", "Node3D", {"script": script(scene, bundle, "ambience.gd")})
    for zone in fitted_zones(audio.zones):
        shape = zone.shape
        if isinstance(shape, SphereShape):
            extent = metadata(center=numbers("Vector3", shape.center), radius=shape.radius)
        elif isinstance(shape, BoxShape):
            extent = metadata(min=numbers("Vector3", shape.min), max=numbers("Vector3", shape.max))
        gain = zone.gain * _gain(audio, zone.sound)
        bed = {"stream": _stream(scene, audio, zone.sound), **extent}
        bed |= metadata(id=zone.id, crossfade=zone.crossfade, gain=gain)
        scene.add(mixer, zone.id, "AudioStreamPlayer", bed | {"script": _looper(scene, bundle)})


def add_speakers(scene: TextScene, level: Level, bundle: Bundle) -> None:
    for speaker in level.audio.speakers:
        if not (stream := _stream(scene, level.audio, speaker.sound)):
            continue
        sound = level.audio.sounds[speaker.sound]
        fades = sound.positional and sound.falloff.curve != "none"
        properties = {
            "transform": transform(speaker.position),
            "stream": stream,
            "attenuation_model": _NO_ATTENUATION,
            "attenuation_filter_db": 0.0,  # Godot would also dull a sound as it fades.
            "volume_linear": speaker.gain * _gain(level.audio, speaker.sound),
            "max_distance": sound.falloff.max_distance if fades else 0.0,
            "autoplay": True,
            "script": _looper(scene, bundle),
            **metadata(id=speaker.id),
        }
        name = level.name_of(speaker.id)
        scene.add(scene.group("Speakers"), name, "AudioStreamPlayer3D", properties)


def add_player(scene: TextScene, given: ExportInput, bundle: Bundle) -> None:
    ((x, y, z), heading), player = given.world.start, given.level.player
    feet = x, y + 0.05, z
    # A heading faces +Z, and Godot's cameras look along -Z.
    turn = upright_bases(heading)[0] * (-1, 1, -1)
    properties = {
        "transform": transform(feet, turn),
        "script": script(scene, bundle, "player.gd"),
        "speed": player.walk_speed * 1.75,
        "sprint": player.movement.feel.run_multiplier,
        "gravity": player.physics.gravity,
        "jump_velocity": player.physics.jump_velocity,
    }
    body = scene.add(ROOT, "Player", "CharacterBody3D", properties)
    # The body starts above the knee and stands on a ray, which is how it steps up.
    step = min(max(player.movement.step_height, 0.05), 1.0)
    trunk = scene.resource("CylinderShape3D", radius=0.3, height=1.8 - step)
    place = transform((0, (1.8 + step) / 2, 0))
    scene.add(body, "Body", "CollisionShape3D", {"transform": place, "shape": trunk})
    legs = scene.resource("SeparationRayShape3D", length=1.0)
    down = transform((0, 1, 0), ((1, 0, 0), (0, 0, -1), (0, 1, 0)))
    scene.add(body, "Legs", "CollisionShape3D", {"transform": down, "shape": legs})
    eye = {"transform": transform((0, 1.7, 0)), "current": True, "fov": 60.0}
    scene.add(body, "Camera", "Camera3D", eye)


def is_playable(url: str) -> bool:
    return PurePosixPath(url).suffix.lower() in PLAYABLE


def _looper(scene: TextScene, bundle: Bundle) -> Literal:
    return script(scene, bundle, "loop.gd")


def _stream(scene: TextScene, audio: Audio, name: str) -> Literal | None:
    url = audio.sounds[name].url if name in audio.sounds else None
    return scene.file("AudioStream", url) if url and is_playable(url) else None


def _gain(audio: Audio, name: str) -> float:
    sound = audio.sounds.get(name)
    if sound is None or sound.bus in audio.muted:
        return 0.0
    return sound.gain * audio.buses.get(sound.bus, Bus(id=sound.bus)).gain
