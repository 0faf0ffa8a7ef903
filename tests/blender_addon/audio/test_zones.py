import math

import bpy
import numpy as np
import pytest
from mathutils import Vector

from blender_addon.audio.overlay.mix_map import mix_colours
from blender_addon.audio.overlay.outlines import boundary_lines, drawn_zones, fade_lines
from blender_addon.core.conversion import read_scene
from blender_addon.core.curves import new_curve
from blender_addon.core.scene import new_object
from blender_addon.core.space import Space
from blender_addon.core.watching import count_edit
from engine_runtime.audio.ambience import ZoneField
from engine_runtime.ground.ground import Ground
from engine_runtime.level.audio import BoxShape, SphereShape
from tests.support.sound import tone_file

ops = bpy.ops.fieldwalk


@pytest.fixture
def wind(level_scene, tmp_path):
    return tone_file(tmp_path / "Wind.wav", 300)


def zones_of(scene):
    return read_scene(scene).level.audio.zones


def levels(zones, points):
    return ZoneField.of(zones).weights(points) @ [zone.gain for zone in zones]


def drawn(scene):
    bpy.context.view_layer.update()
    count_edit()
    return list(drawn_zones(scene).values())


def test_a_sphere_and_a_box_come_out_in_the_engines_axes(level_scene, wind):
    ops.add_zone(name="Ball", shape="SPHERE", sound=wind, location=(1, 2, 3), radius=5, fade=2)
    ops.add_zone(
        name="Room", shape="BOX", sound="Wind", location=(1, 2, 3), size=(4, 6, 8), gain=0.3
    )
    bpy.context.object.scale.x *= -2
    audio = read_scene(level_scene).level.audio
    ball, room = audio.zones
    assert (ball.id, ball.shape, ball.crossfade) == (
        "ball",
        SphereShape(center=(1, 3, -2), radius=5),
        2,
    )
    assert (room.shape, room.gain) == (BoxShape(min=(-3, -1, -5), max=(5, 7, 1)), 0.3)
    assert (room.sound, list(audio.sounds), audio.sounds["wind"].bus) == (
        "wind",
        ["wind"],
        "ambience",
    )


def test_zones_and_ranges_come_out_in_metres(empty_scene, tmp_path):
    empty_scene.unit_settings.scale_length = 0.01
    ops.new_level()
    ops.add_zone(name="A", shape="SPHERE", sound=tone_file(tmp_path / "a.wav", 300))
    ops.add_zone(name="B", shape="BOX", location=(1000, 0, 0), size=(200, 400, 600), fade=50)
    ops.add_zone(name="C", shape="CURVE")
    ops.add_speaker(sound="a", location=(0, 0, 300))
    audio = read_scene(empty_scene).level.audio
    a, b, c = audio.zones[:3]
    assert (a.shape.radius, a.crossfade) == (12, 4)
    assert (b.shape, b.crossfade) == (BoxShape(min=(9, -3, -2), max=(11, 3, 2)), 0.5)
    assert c.shape.radius == pytest.approx(6, rel=0.11)
    assert (audio.speakers[0].position, audio.sounds["a"].falloff.max_distance) == ((0, 3, 0), 24)
    assert audio.occlusion.max_distance == 60


def test_a_turned_box_is_heard_where_it_is_drawn(level_scene, wind):
    ops.add_zone(shape="BOX", sound=wind, size=(20, 2, 6), rotation=(0, 0, math.radians(45)))
    zones = zones_of(level_scene)
    assert 1 < len(zones) <= 8
    along = Space().points(np.outer(np.linspace(-7, 7, 100), (0.5**0.5, 0.5**0.5, 0)))
    assert levels(zones, along) == pytest.approx(0.625, abs=0.03)
    assert not levels(zones, Space().points([(7.7, -7.7, 0), (-7.7, 7.7, 0)])).any()

    (shown,) = drawn(level_scene)
    assert [zone.shape for zone in shown.zones] == [zone.shape for zone in zones]
    ends = np.concatenate(boundary_lines(shown.field, upright_too=True))
    assert np.abs(ZoneField.of(zones).distances(ends)).min(axis=1).max() < 1e-9


@pytest.mark.parametrize("shape", ["SPHERE", "BOX"])
def test_the_fades_edges_are_drawn_at_silence_and_at_full_level(level_scene, wind, shape):
    ops.add_zone(shape=shape, sound=wind, location=(3, 4, 5), fade=3)
    (shown,) = drawn(level_scene)
    outer, inner = map(shown.field.distances, fade_lines(shown.field, upright_too=True))
    assert len(outer) == len(inner) > 0
    assert (outer, inner) == (pytest.approx(-3), pytest.approx(3))


def test_a_duplicate_gets_its_own_id(level_scene, wind):
    ops.add_zone(name="Zoo", shape="SPHERE", sound=wind)
    bpy.ops.object.duplicate()
    bpy.context.object.name, bpy.context.object.location.x = "Alpha", 50
    places = {zone.id: zone.shape.center[0] for zone in zones_of(level_scene)}
    assert places.pop("zoo") == 0
    assert list(places.values()) == [50]


def test_a_zone_follows_a_curve_at_ear_height_as_the_curve_is_moved(level_scene, wind):
    data = new_curve("Path", [[(-40, 30, 0), (0, 30, 0), (30, 30, 30)]], Space())
    path = new_object(level_scene, "Path", "", collection="Things", data=data)
    ops.add_zone(name="Stream", shape="CURVE", sound=wind, curve="Path", width=10)
    path.location.y = -20
    level = read_scene(level_scene).level
    ground, zones = Ground.of(level), level.audio.zones
    assert [zone.id for zone in zones] == [f"stream/{n}" for n in range(len(zones))]
    assert len(zones) <= 10
    ears = [(x, ground.height(x, 20) + 1.7, 20) for x in range(-35, 0)]
    assert levels(zones, ears).min() > 0.95
    assert not levels(zones, [(-20, ground.height(-20, 0) + 1.7, 0)]).any()

    level_scene.collection.children["Things"].objects.unlink(path)
    loaded = read_scene(level_scene)
    assert not loaded.level.audio.zones
    assert "Stream: The zone has no curve" in "".join(map(str, loaded.problems))


def test_bad_zones_are_named_and_the_rest_is_read(level_scene, wind):
    ops.add_zone(name="Flat", shape="BOX", sound=wind)
    bpy.context.object.scale.z = 0
    ops.add_zone(name="Egg", shape="SPHERE", sound=wind)
    bpy.context.object.scale.z *= 2
    ops.add_zone(name="Mute", shape="SPHERE")
    loaded = read_scene(level_scene)
    assert [zone.id for zone in loaded.level.audio.zones] == ["egg", "mute"]
    found = {problem.place: problem.severity for problem in loaded.problems}
    assert found == {"Flat": "error", "Egg": "warning", "Mute": "error"}


def test_fitting_turns_a_new_box_and_then_refits_it_as_a_sphere(level_scene):
    bpy.ops.mesh.primitive_cube_add(location=(5, 6, 7), rotation=(0, 0, 0.5))
    hall = bpy.context.object
    hall.scale = (10, 2, 3)
    ops.fit_zone(margin=1)
    zone = bpy.context.object
    assert sorted(zone.fieldwalk_zone.size) == pytest.approx([6, 8, 22], abs=1e-3)
    assert (zone.location - Vector((5, 6, 7))).length < 1e-3
    assert zone.rotation_euler.z == pytest.approx(0.5, abs=1e-4)

    hall.select_set(True)
    ops.fit_zone(shape="SPHERE", margin=0)
    (fitted,) = zones_of(level_scene)
    assert fitted.shape.radius == pytest.approx(math.hypot(10, 2, 3), abs=1e-3)


def test_the_map_shows_overlaps_as_blends_and_gaps_as_clear(level_scene, wind, tmp_path):
    ops.add_zone(name="A", shape="SPHERE", sound=wind, location=(-10, 0, 0), radius=15)
    ops.add_zone(
        name="B",
        shape="SPHERE",
        sound=tone_file(tmp_path / "b.wav", 500),
        location=(10, 0, 0),
        radius=15,
    )
    a, b = drawn(level_scene)
    ears = np.array([[(x, 0, 0) for x in (-40, -25, -15, 0, 15)]], dtype=float)
    gap, edge, only_a, both, only_b = mix_colours([a, b], ears)[0]
    assert (gap[3], edge[3]) == pytest.approx((0, only_a[3] / 2))
    assert a.colour != b.colour
    assert (only_a[:3], only_b[:3]) == (
        pytest.approx(a.colour, abs=1e-5),
        pytest.approx(b.colour, abs=1e-5),
    )
    assert both == pytest.approx((only_a + only_b) / 2, abs=1e-5)
