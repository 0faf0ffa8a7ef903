"""The whole level, and what comes with it from a file or a scene."""

from dataclasses import dataclass, field

from engine_runtime.errors import InputError, Problem
from engine_runtime.records import Json, Record

from .assets import Assets
from .audio import Audio
from .budgets import Budgets
from .collision import MeshCollision, Viewpoint
from .document import Marker, SceneDocument
from .environment import Environment, River, Sculpt
from .gameplay.characters import Characters
from .gameplay.game_loop import GameLoop
from .gameplay.movers import Mover
from .gameplay.routes import Route
from .gameplay.traffic import Traffic
from .instance_sets import InstanceSet
from .layers import GroundLayers, Look
from .lighting import Lighting
from .models import Box, Model
from .placements import Placements
from .player import Player

SPAWN_KINDS = ("player_spawn", "spawn")


class Level(Record):
    """A Fieldwalk level."""

    name: str = "Level"
    environment: Environment = Environment()
    rivers: tuple[River, ...] = ()
    ground_layers: GroundLayers | None = None
    road_looks: dict[str, Look] | None = None
    lighting: Lighting = Lighting()

    models: dict[str, Model] = field(default_factory=dict)
    scaled_distances: bool | None = None  # Variants' distances grow with an instance's scale.
    collision: dict[str, tuple[Box, ...]] = field(default_factory=dict)  # By model.
    mesh_collision: MeshCollision | None = None  # Without it, play follows the engine's own rules.
    placements: Placements = field(default_factory=Placements.empty)
    instance_sets: tuple[InstanceSet, ...] = ()
    document: SceneDocument = SceneDocument()

    audio: Audio = Audio()

    player: Player = Player()
    camera: Viewpoint | None = None

    movers: tuple[Mover, ...] = ()
    routes: tuple[Route, ...] = ()
    traffic: Traffic | None = None
    characters: Characters | None = None
    game_loop: GameLoop | None = None

    relief: Sculpt | None = None  # For import: the designer's own ground, where that is large.
    budgets: Budgets | None = None
    names: dict[str, str] = field(default_factory=dict)  # What the designer calls each id.
    authoring: dict[str, Json] = field(default_factory=dict)  # By feature; for import.

    @property
    def spawn(self) -> Marker | None:
        return next((item for item in self.document.markers if item.kind in SPAWN_KINDS), None)

    def name_of(self, identifier: str) -> str:
        """The authored object's name, also for one of its instances (`<id>/<n>`)."""
        return self.names.get(identifier) or self.names.get(source_id(identifier), identifier)


def source_id(identifier: str) -> str:
    """The id of the authored object that an instance came from."""
    return identifier.partition("/")[0]


@dataclass(frozen=True)
class LoadedLevel:
    """A level, the files that its urls name, and what was wrong while reading it."""

    level: Level
    assets: Assets
    problems: tuple[Problem, ...] = ()

    def raise_errors(self) -> None:
        """Refuse to go on if any problem is an error."""
        errors = [problem for problem in self.problems if problem.severity == "error"]
        if errors:
            first, others = errors[0], "".join(f"\n{problem}" for problem in errors[1:])
            raise InputError(first.place, first.cause, f"{first.cure.rstrip('.')}.{others}")
