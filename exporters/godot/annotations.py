"""Markers, volumes, routes and paths, as nodes with metadata for a game's own scripts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level import Level
from engine_runtime.level.document import DocumentPath, Item, Marker, Volume
from engine_runtime.records import Point3, encode

from .text_scene import Literal, TextScene, metadata, numbers, transform


def add_markers(scene: TextScene, level: Level) -> None:
    for marker in level.document.markers:
        place = transform(marker.position.point, upright_bases(marker.rotation_y or 0))
        properties, name = {"transform": place, **_described(marker)}, level.name_of(marker.id)
        scene.add(scene.group("Markers"), name, "Marker3D", properties, ["markers", marker.kind])
    for note in level.document.annotations:
        properties = {"transform": transform(note.position.point)}
        properties |= _of_item(note) | metadata(text=note.text)
        scene.add(scene.group("Notes"), level.name_of(note.id), "Marker3D", properties, ["notes"])


def add_volumes(scene: TextScene, level: Level) -> dict[str, str]:
    """Gives their nodes by id."""
    loop, nodes = level.game_loop, {}
    banks = {it.volume: encode(it) for it in loop.banks} if loop else {}
    hazards = {it.volume: encode(it) for it in loop.hazards} if loop else {}
    for volume in level.document.volumes:
        properties = {"transform": transform(volume.center.point), **_described(volume)}
        properties |= metadata(bank=banks.get(volume.id), hazard=hazards.get(volume.id))
        groups = [
            "volumes",
            volume.kind,
            "banks" * (volume.id in banks),
            "hazards" * (volume.id in hazards),
        ]
        area = scene.add(
            scene.group("Volumes"), level.name_of(volume.id), "Area3D", properties, groups
        )
        scene.add(area, "Shape", "CollisionShape3D", {"shape": _shape(scene, volume)})
        nodes[volume.id] = area
    return nodes


def add_routes(scene: TextScene, level: Level) -> None:
    for route in level.routes:
        properties = {"curve": _curve(scene, route.points, closed=route.closed)}
        properties |= metadata(id=route.id, width=route.width)
        scene.add(scene.group("Routes"), level.name_of(route.id), "Path3D", properties, ["routes"])
    for path in (it for it in level.document.paths if it.points):
        curve = _curve(scene, [it.point for it in path.points], closed=False)
        own = {"curve": curve, **_described(path), **metadata(width=path.width)}
        scene.add(scene.group("Paths"), level.name_of(path.id), "Path3D", own, ["paths", path.kind])


def _curve(scene: TextScene, points: Sequence[Point3], *, closed: bool) -> Literal:
    handles_and_points = np.pad(points, ((0, 0), (6, 0)))
    data = {
        "points": numbers("PackedVector3Array", handles_and_points),
        "tilts": numbers("PackedFloat32Array", np.zeros(len(points))),
    }
    return scene.resource("Curve3D", closed=closed, _data=data)


def _described(item: Marker | Volume | DocumentPath) -> dict[str, Any]:
    return _of_item(item) | metadata(kind=item.kind, label=item.label)


def _of_item(item: Item) -> dict[str, Any]:
    """Custom properties go in one dictionary, since Godot limits the names of metadata."""
    own = metadata(id=item.id, properties=item.meta, color=item.color, parent_id=item.parent_id)
    return own | metadata(hidden=item.hidden, locked=item.locked)


def _shape(scene: TextScene, volume: Volume) -> Literal:
    radius = 5.0 if volume.radius is None else abs(volume.radius)
    if volume.shape == "sphere":
        return scene.resource("SphereShape3D", radius=radius)
    if volume.shape == "cylinder":
        height = 2 * radius if volume.height is None else abs(volume.height)
        return scene.resource("CylinderShape3D", radius=radius, height=height)
    half = volume.half_extents.point if volume.half_extents else (5, 5, 5)
    return scene.resource("BoxShape3D", size=numbers("Vector3", 2 * np.abs(half)))
