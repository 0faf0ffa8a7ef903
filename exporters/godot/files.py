"""level.tscn, and the project file that lets the folder open by itself."""

from engine_runtime.level import Level
from exporters.bundle import Bundle
from exporters.export_input import ExportInput

from .annotations import add_markers, add_routes, add_volumes
from .instances import add_instances
from .landscape import add_landscape, add_lighting
from .obstacles import add_obstacles
from .scripted import add_ambience, add_player, add_speakers
from .streamed import add_instance_sets
from .text_scene import TextScene, value_text

SCENE_FILE = "level.tscn"


def add_files(given: ExportInput, bundle: Bundle) -> None:
    level = given.level
    scene = TextScene(level.name)
    add_lighting(scene, given.world.lighting)
    add_landscape(scene, given, bundle)
    add_instances(scene, given, bundle)
    add_instance_sets(scene, given, bundle)
    add_obstacles(scene, given.world)
    add_markers(scene, level)
    add_volumes(scene, level)
    add_routes(scene, level)
    add_ambience(scene, level.audio, bundle)
    add_speakers(scene, level, bundle)
    add_player(scene, given, bundle)
    bundle.add_entry(SCENE_FILE, scene.text())
    bundle.add_starter("project.godot", _project(level))
    # The scene does not use these two, and importing them would take most of the time.
    for unused in ("level.glb", "terrain.glb"):
        bundle.add_starter(f"{unused}.import", '[remap]\n\nimporter="skip"\n')


def _project(level: Level) -> str:
    return (
        "config_version=5\n\n[application]\n\n"
        f'config/name={value_text(level.name)}\nrun/main_scene="res://{SCENE_FILE}"\n'
    )
