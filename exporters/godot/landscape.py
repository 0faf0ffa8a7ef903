"""The sky and sun, and the ground with its collider."""

import math
from dataclasses import replace

from bake.gltf import Document, to_glb
from engine_runtime.level.lighting import Lighting
from engine_runtime.spool import Content
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.gltf.landscape import ROADS, TERRAIN, WATER, landscape_document
from exporters.gltf.lights import light_basis
from exporters.ground_tiles import is_large

from .scripted import ASSET_FOLDER
from .streamed import add_large_terrain
from .text_scene import ROOT, TextScene, colour, transform

_SKY_BACKGROUND, _FULL_DETAIL = 2, 128.0


def add_lighting(scene: TextScene, lighting: Lighting) -> None:
    sky = lighting.sky
    material = scene.resource(
        "ProceduralSkyMaterial",
        sky_top_color=colour(sky.zenith),
        sky_horizon_color=colour(sky.horizon),
        ground_bottom_color=colour(sky.horizon),
        ground_horizon_color=colour(sky.horizon),
        energy_multiplier=sky.strength,
    )
    dome = scene.resource("Sky", sky_material=material)
    world = scene.resource("Environment", background_mode=_SKY_BACKGROUND, sky=dome)
    scene.add(ROOT, "Sky", "WorldEnvironment", {"environment": world})
    if sun := lighting.sun:
        light = {
            "transform": transform((0, 0, 0), light_basis(sun.direction)),
            "light_color": colour(sun.color),
            "light_energy": round(sun.strength / math.pi, 6),  # Godot's 1 is Blender's π.
            "shadow_enabled": sun.shadows,
            "directional_shadow_max_distance": 200.0,
        }
        scene.add(ROOT, "Sun", "DirectionalLight3D", light)


def add_landscape(scene: TextScene, given: ExportInput, bundle: Bundle) -> None:
    def add(name: str, document: Document) -> str:
        cache = given.tools.build_cache

        def pack() -> tuple[Content, Document]:
            return cache.spool.put(to_glb(document)), document

        content = cache.get(("Godot", name), id(document), pack)[0]
        path = bundle.add_asset(ASSET_FOLDER, f"{name}.glb", content)
        return scene.add(ROOT, name, scene.file("PackedScene", path))

    surfaces = given.world.surfaces
    if is_large(given):
        add_large_terrain(scene, given, bundle)
    elif surfaces.of_kind(*TERRAIN):
        # The suffix has Godot's importer make a collider from the very triangles that it draws.
        solid = landscape_document(
            given, TERRAIN, "godot", lambda it: [replace(it, name="Ground-col")], textured=True
        )
        # Godot's own simplified lods would show the ground through the roads.
        scene.change(add("Terrain", solid), "Ground", {"lod_bias": _FULL_DETAIL})
    for name, kinds in (("Roads", ROADS), ("Water", WATER)):
        if surfaces.of_kind(*kinds):
            add(name, landscape_document(given, kinds))
