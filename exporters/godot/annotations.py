"""Markers, volumes and routes, as nodes with metadata for a game's own scripts."""

import numpy as np

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level import Level
from engine_runtime.level.document import Marker, Volume

from .text_scene import Literal, Properties, TextScene, metadata, numbers, transform


def add_markers(scene: TextScene, level: Level) -> None:
    for marker in level.document.markers:
        place = transform(marker.position.point, upright_bases(marker.rotation_y or 0))
        properties = {"transform": place, **_described(marker)}
        scene.add(scene.group("Markers"), level.name_of(marker.id), "Marker3D", properties)


def add_volumes(scene: TextScene, level: Level) -> None:
    for volume in level.document.volumes:
        properties = {"transform": transform(volume.center.point), **_described(volume)}
        area = scene.add(scene.group("Volumes"), level.name_of(volume.id), "Area3D", properties)
        scene.add(area, "Shape", "CollisionShape3D", {"shape": _shape(scene, volume)})


def add_routes(scene: TextScene, level: Level) -> None:
    for route in level.routes:
        handles_and_points = np.pad(route.points, ((0, 0), (6, 0)))
        data = {
            "points": numbers("PackedVector3Array", handles_and_points),
            "tilts": numbers("PackedFloat32Array", np.zeros(len(route.points))),
        }
        curve = scene.resource("Curve3D", closed=route.closed, _data=data)
        properties = {"curve": curve, **metadata(id=route.id, width=route.width)}
        scene.add(scene.group("Routes"), level.name_of(route.id), "Path3D", properties)


def _described(item: Marker | Volume) -> Properties:
    """Custom properties go in one dictionary, since Godot limits the names of metadata."""
    return metadata(id=item.id, kind=item.kind, label=item.label, properties=item.meta)


def _shape(scene: TextScene, volume: Volume) -> Literal:
    radius = 5.0 if volume.radius is None else abs(volume.radius)
    if volume.shape == "sphere":
        return scene.resource("SphereShape3D", radius=radius)
    if volume.shape == "cylinder":
        height = 2 * radius if volume.height is None else abs(volume.height)
        return scene.resource("CylinderShape3D", radius=radius, height=height)
    half = volume.half_extents.point if volume.half_extents else (5, 5, 5)
    return scene.resource("BoxShape3D", size=numbers("Vector3", 2 * np.abs(half)))
