# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node3D
## Mixes its children, one for each zone, by where the camera is. An interior takes its share first,
## and lets a muffled part of the rest through. The first zone with a sound plays it for all.

const Zones := preload("zones.gd")
const SMOOTHING_SECONDS := 0.08
const STEP := 0.1
const WALL := 0.3
const OPEN_HZ := 20500.0

@export var muffled_hz := 1200.0

var _heard_at := Vector3.INF
var _beds := {}  # By sound: its "player", and the "level" and the "clear" part that it approaches.
var _interiors := {}  # Those that the listener is in, by id: how far, and what each leaves.


func _ready() -> void:
	for zone: AudioStreamPlayer in get_children():
		zone.volume_linear = 0.0
		_beds.get_or_add(zone.get_meta("sound"), {"player": zone, "level": 0.0, "clear": 0.0})


func _process(delta: float) -> void:
	var camera := get_viewport().get_camera_3d()
	if camera and not _heard_at.distance_to(to_local(camera.global_position)) < STEP:
		_listen(to_local(camera.global_position))
	var approach := 1.0 - exp(-delta / SMOOTHING_SECONDS)
	for bed: Dictionary in _beds.values():
		var player: AudioStreamPlayer = bed.player
		player.volume_linear = lerpf(player.volume_linear, bed.level, approach)
		if bed.level > 0.0 and player.stream:
			_muffle(player, 1.0 - bed.clear / bed.level, approach)
			if not player.playing:
				player.play()


## Each zone's share of the mix at a point, in the order of the children.
func weights(point: Vector3) -> PackedFloat64Array:
	return PackedFloat64Array(_shares(point).map(func(share: Vector3) -> float: return share.x))


## What the listener's interiors leave of a sound at a point of the world.
func left_of(source: Vector3) -> float:
	var left := _interiors.duplicate()
	for zone in get_children():
		if left.has(zone.get_meta("zone")) and Zones.depth(zone, to_local(source)) > -WALL:
			left.erase(zone.get_meta("zone"))
	return left.values().reduce(func(gain: float, it: Vector2) -> float: return gain * lerpf(1.0, it.y, it.x), 1.0)


func _listen(point: Vector3) -> void:
	_heard_at = point
	_interiors.clear()
	for bed: Dictionary in _beds.values():
		bed.merge({"level": 0.0, "clear": 0.0}, true)
	var shares := _shares(point)
	for zone in get_children():
		var share: Vector3 = shares[zone.get_index()]
		var bed: Dictionary = _beds[zone.get_meta("sound")]
		bed.level += share.x * zone.get_meta("gain")
		bed.clear += share.y * zone.get_meta("gain")
		if zone.has_meta("outside") and share.z > 0.0:
			var known: Vector2 = _interiors.get(zone.get_meta("zone"), Vector2.ZERO)
			_interiors[zone.get_meta("zone")] = Vector2(known.x + share.z, zone.get_meta("outside"))


## For each zone: its weight, the part of that which is clear, and its weight among its equals.
func _shares(point: Vector3) -> Array:
	var shares := []
	var ranks := {}
	for zone in get_children():
		var inside := Zones.depth(zone, point)
		var fade: float = zone.get_meta("crossfade")
		var raw := clampf(0.5 + inside / (2.0 * fade), 0.0, 1.0) if fade > 0.0 else float(inside >= 0.0)
		shares.append(Vector3.ONE * raw)
		ranks.get_or_add(-zone.get_meta("priority"), []).append(zone.get_index())
	ranks.sort()
	var left := Vector3.ONE
	for equals: Array in ranks.values():
		var total: float = equals.reduce(func(sum: float, it: int) -> float: return sum + shares[it].z, 0.0)
		var through := 0.0
		for index: int in equals:
			shares[index] *= left / maxf(total, 1.0)
			through += shares[index].z * get_child(index).get_meta("outside", 0.0)
		left *= Vector3(maxf(1.0 - total, 0.0) + through, maxf(1.0 - total, 0.0), 1.0)
	return shares


func _muffle(player: AudioStreamPlayer, share: float, approach: float) -> void:
	var bus := AudioServer.get_bus_index(player.bus)
	if not (player.bus.begins_with("Bed ") and AudioServer.get_bus_effect_count(bus)):
		return
	var filter := AudioServer.get_bus_effect(bus, 0) as AudioEffectLowPassFilter
	if filter:
		filter.cutoff_hz *= pow(OPEN_HZ * pow(muffled_hz / OPEN_HZ, share) / filter.cutoff_hz, approach)
