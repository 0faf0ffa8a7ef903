# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node3D
## Crossfades its children, one bed for each zone, by where the camera is.

const SMOOTHING_SECONDS := 0.08


func _ready() -> void:
	for bed: AudioStreamPlayer in get_children():
		bed.volume_linear = 0.0


func _process(delta: float) -> void:
	var camera := get_viewport().get_camera_3d()
	if camera == null:
		return
	var shares := weights(to_local(camera.global_position))
	var approach := 1.0 - exp(-delta / SMOOTHING_SECONDS)
	for index in shares.size():
		var bed: AudioStreamPlayer = get_child(index)
		var target: float = shares[index] * bed.get_meta("gain")
		bed.volume_linear = lerpf(bed.volume_linear, target, approach)
		if shares[index] > 0.0 and bed.stream and not bed.playing:
			bed.play()


## Each zone's share of the mix at a point, in the order of the children.
func weights(point: Vector3) -> PackedFloat64Array:
	var shares := PackedFloat64Array()
	var total := 0.0
	for bed in get_children():
		var inside := _depth(bed, point)
		var fade: float = bed.get_meta("crossfade")
		shares.append(clampf(0.5 + inside / (2.0 * fade), 0.0, 1.0) if fade > 0.0 else float(inside >= 0.0))
		total += shares[-1]
	for index in shares.size():
		shares[index] /= maxf(total, 1.0)
	return shares


## How far inside the zone the point is. Negative outside.
func _depth(bed: Node, point: Vector3) -> float:
	if bed.has_meta("radius"):
		var radius: float = bed.get_meta("radius")
		return radius - point.distance_to(bed.get_meta("center")) if radius > 0.0 else -INF
	var below: Vector3 = bed.get_meta("min") - point
	var beyond := below.max(point - bed.get_meta("max"))
	return -beyond.max(Vector3.ZERO).length() - minf(beyond[beyond.max_axis_index()], 0.0)
