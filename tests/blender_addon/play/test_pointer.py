from blender_addon.play.pointer import Pointer


def test_a_warp_is_no_motion_also_when_older_events_arrive_after_it():
    warps = []
    pointer = Pointer((300, 200), 100, lambda *place: warps.append(place))
    places = [(300, 200), (390, 200), (410, 200), (425, 203), (302, 200), (320, 200)]
    moves = [pointer.moved_to(*place) for place in places]
    assert moves == [(0, 0), (90, 0), (20, 0), (15, 3), (2, 0), (18, 0)]
    assert warps == [(300, 200)]
