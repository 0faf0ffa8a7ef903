"""The material of water that flows and fades at its shore."""

import bpy

from engine_runtime.geometry.surface import Surface

from .graphs import Graph, Wire

NAME = ".Fieldwalk Water"
FLOW, OPACITY = "flow", "opacity"  # Attributes of its meshes.
_PERIOD = 3.0  # Ripples drift for so many seconds, and then fade into a second set.
_FOAM = (0.36, 0.46, 0.48)


def set_water_time(obj: bpy.types.Object, seconds: float) -> None:
    """For play. While editing, the scene's frame moves it."""
    obj.color[0] = seconds % _PERIOD


def water_material(surface: Surface) -> bpy.types.Material:
    if found := next((it for it in bpy.data.materials if it.name.startswith(NAME)), None):
        return found
    graph = Graph()
    flow = graph.vector("Attribute", out="Vector", attribute_name=FLOW)
    opacity = graph.add("Attribute", attribute_name=OPACITY)["Fac"]
    ripples = _ripples(graph, flow)
    tilt = (ripples - (0.5, 0.5, 0.5)) * (0.3, 0.3, 0)
    speed = graph.math("LENGTH", flow)["Value"]
    foam = graph.math("MULTIPLY_ADD", speed, 0.06, ripples.parts()[2]).ramp(0.8, 2.2) * speed.ramp(
        0.3, 2
    )
    shader = {
        "Base Color": graph.mix(foam, surface.base_color[:3], _FOAM),
        "Roughness": surface.roughness,
        "Alpha": opacity * surface.base_color[3],
        "Normal": graph.math("NORMALIZE", graph.math("ADD", tilt, (0, 0, 1))),
    }
    graph.add("OutputMaterial", graph.add("BsdfPrincipled", named=shader))
    material = graph.material(NAME)
    material.diffuse_color, material.surface_render_method = surface.base_color, "BLENDED"
    return material


def _ripples(graph: Graph, flow: Wire) -> Wire:
    frame = graph.add("Attribute", attribute_type="VIEW_LAYER", attribute_name="frame_current")
    seconds = graph.vector("ObjectInfo", out="Color").parts()[0] + frame["Fac"] / 24
    place = graph.vector("NewGeometry", out="Position")
    phases = [graph.math("FRACT", seconds / _PERIOD + it) for it in (0, 0.5)]
    first, second = (
        graph.vector(
            "TexNoise",
            place - flow * ((it - 0.5) * _PERIOD),
            out="Color",
            named={"Scale": 1.3, "Detail": 2.5},
        )
        for it in phases
    )
    return graph.mix(graph.math("ABSOLUTE", phases[0] * 2 - 1), first, second)
