"""level.tscn, and all that it loads."""

from exporters.bundle import Bundle
from exporters.export_input import ExportInput

from .annotations import add_markers, add_routes, add_volumes
from .gameplay import GameplayNodes
from .instances import add_instances
from .landscape import add_landscape
from .lighting import add_lighting
from .meshes import MeshFiles
from .models import Models
from .movers import MoverNodes
from .player import add_player
from .project import SCENE_FILE, Project
from .sound import SoundNodes
from .streamed import add_instance_sets
from .text_scene import TextScene


def add_files(given: ExportInput, bundle: Bundle) -> None:
    level, project = given.level, Project(given, bundle)
    scene, meshes = TextScene(level.name), MeshFiles(project)
    models, sounds = Models(project, meshes), SoundNodes(scene, project)
    movers = MoverNodes(scene, project)
    add_lighting(scene, project, movers)
    water = add_landscape(scene, project, meshes)
    add_instances(scene, project, models, movers)
    add_instance_sets(scene, project, models)
    add_markers(scene, level)
    volumes = add_volumes(scene, level)
    add_routes(scene, level)
    movers.animate(models, volumes, sounds.one_shots)
    sounds.add_triggers(volumes)
    GameplayNodes(scene, project, models).add()
    add_player(scene, project, water, sounds.one_shots)
    project.add_scene(SCENE_FILE, scene)
    project.add_settings()
