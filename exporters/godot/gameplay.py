"""Pickups, targets, cars and characters: nodes in groups, with their data, for a game's scripts."""

from dataclasses import replace

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level.gameplay.characters import Character, Characters
from engine_runtime.level.gameplay.game_loop import GameLoop, Placed
from engine_runtime.level.gameplay.traffic import Car
from engine_runtime.play.game_loop.arena import STAND_IN_SIZE as TARGET_SIZE
from engine_runtime.play.traffic.body import STAND_IN_SIZE as CAR_SIZE
from engine_runtime.records import Point3, Record, encode

from .models import Models
from .project import Project
from .text_scene import TextScene, colour, metadata, numbers, transform

_PICKUP_SIZE = (0.4, 0.4, 0.4)


class GameplayNodes:
    def __init__(self, scene: TextScene, project: Project, models: Models) -> None:
        self._scene, self._project, self._models = scene, project, models
        self._level = project.given.level

    def add(self) -> None:
        level = self._level
        if loop := level.game_loop:
            self._add_game_loop(loop)
        if traffic := level.traffic:
            self._add_rules("Cars", replace(traffic, cars=()))
            for car in traffic.cars:
                self._add_model(self._add_thing("Cars", car), car, CAR_SIZE, car.color)
        if characters := level.characters:
            self._add_characters(characters)

    def _add_game_loop(self, loop: GameLoop) -> None:
        scene = self._scene
        self._add_rules("GameLoop", replace(loop, pickups=(), targets=(), banks=(), hazards=()))
        for pickup in loop.pickups:
            node = self._add_thing("Pickups", pickup, "Area3D")
            reach = scene.resource("SphereShape3D", radius=max(pickup.radius, 0.01))
            scene.add(node, "Shape", "CollisionShape3D", {"shape": reach})
            self._add_model(node, pickup, _PICKUP_SIZE, "#ffd95a")
        for target in loop.targets:
            self._add_model(self._add_thing("Targets", target), target, TARGET_SIZE, "#cdb07a")

    def _add_characters(self, characters: Characters) -> None:
        scene = self._scene
        self._add_rules("Characters", replace(characters, cast=(), places=()))
        for one in characters.cast:
            node, rig = self._add_thing("Characters", one), characters.rigs.get(one.model)
            self._add_model(node, one, TARGET_SIZE, "#808080")
            if rig and rig.animation.states and (idle := rig.animation.states.idle):
                scene.set(node, {"script": self._project.script(scene, "idle.gd"), "clip": idle})
        for place in characters.places:
            own = {
                "transform": transform(place.position),
                **metadata(id=place.id, data=encode(place)),
            }
            scene.add(
                scene.group("Places"), self._level.name_of(place.id), "Marker3D", own, ["places"]
            )

    def _add_rules(self, group: str, rules: Record) -> None:
        self._scene.set(self._scene.group(group), metadata(data=encode(rules)))

    def _add_thing(self, group: str, thing: Placed | Car | Character, kind: str = "Node3D") -> str:
        scene, name = self._scene, self._level.name_of(thing.id)
        own = {"transform": transform(thing.position, upright_bases(thing.rotation_y))}
        own |= metadata(id=thing.id, data=encode(thing))
        return scene.add(scene.group(group), name, kind, own, [group.lower()])

    def _add_model(
        self, node: str, thing: Placed | Car | Character, size: Point3, paint: str
    ) -> None:
        """One that has none gets a box of that size and colour."""
        scene, models, even = self._scene, self._models, upright_bases(0, thing.scale)
        if thing.model and thing.model in models.meshes:
            path = models.rigged.get(thing.model) or models.scene(thing.model, is_solid=False)
            scene.add(
                node,
                "Model",
                scene.file("PackedScene", path),
                {"transform": transform((0, 0, 0), even)},
            )
            return
        material = scene.resource("StandardMaterial3D", albedo_color=colour(paint))
        box = scene.resource("BoxMesh", size=numbers("Vector3", size), material=material)
        place = transform((0, size[1] * thing.scale / 2, 0), even)
        scene.add(node, "Model", "MeshInstance3D", {"transform": place, "mesh": box})
