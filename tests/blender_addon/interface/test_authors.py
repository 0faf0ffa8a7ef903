import bpy
import pytest
from mathutils import Vector

from blender_addon.ground import current as ground
from blender_addon.interface.authors import author_along
from blender_addon.objects.instances import preview as instances
from blender_addon.objects.scatter import preview as scatter
from tests.support.scenes.props import add

ops = bpy.ops.fieldwalk


def points(*places):
    return [{"name": "", "co": (*place, 0)} for place in places]


def under(scene, x, y):
    unit = 1 / scene.unit_settings.scale_length
    author = author_along(scene, Vector((x, y, 90)) * unit, Vector((0, 0, -1)))
    return author and author.name


@pytest.mark.parametrize("unit", [1, 100])
def test_the_ground_names_what_made_it(empty_scene, unit):
    def line(*places):
        return points(*((x * unit, y * unit) for x, y in places))

    empty_scene.unit_settings.scale_length = 1 / unit
    ops.new_level()
    terrain = empty_scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.height = 96 * unit, 96 * unit, unit
    ops.add_region(name="Below", location=(30 * unit, 30 * unit, 0), radius=12 * unit)
    ops.add_region(
        name="Above", shape="RECT", location=(36 * unit, 30 * unit, 0), size=(6 * unit,) * 2
    )
    ops.add_road(
        name="Pond", preset="LAKE", points=line((15, -20), (40, -20), (40, -40), (15, -40))
    )
    ops.add_road(name="River", preset="RIVER", points=line((-20, 45), (-20, -45)))
    ops.add_road(name="Street", points=line((-45, 0), (45, 0)))
    ops.add_road(name="Lane", points=line((22, 0), (22, 45)))
    ops.add_road(name="Path", preset="TRAIL", points=line((0, 10), (0, 45)))
    ground.refresh(empty_scene)
    wanted = {
        (28, 30): "Below",
        (36, 30): "Above",
        (23, 30): "Lane",
        (10, 2): "Street",
        (-20, 1): "Street",
        (-20, 20): "River",
        (28, -30): "Pond",
        (1, 30): "Path",
        (-40, 30): None,
        (500, 0): None,
    }
    assert {place: under(empty_scene, *place) for place in wanted} == wanted


@pytest.mark.parametrize("rule", ["OWN", "ENGINE"])
def test_an_instance_names_its_own_scatter_or_repeat(level_scene, rule):
    add("cube", "Crate", (0, 90, 20))
    for name, x in (("West", -40), ("East", 10)):
        square = points((x, 0), (x + 30, 0), (x + 30, 30), (x, 30))
        ops.add_scatter(name=name, model="Crate", points=square, density=0.03, rule=rule)
    ops.add_repeat(name="Row", model="Crate", points=points((-20, -30), (20, -30)))
    for part in (ground, instances, scatter):
        part.refresh(level_scene)
    for name in ("West", "East", "Row"):
        x, y, _ = bpy.data.objects[f"{name.lower()} instances"].data.vertices[-1].co
        assert under(level_scene, x, y) == name
    assert under(level_scene, 0, 90) is None
