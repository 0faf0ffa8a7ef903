# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node3D
## Tells where the water's surface is.

const GROUND_LAYER := 1 << 31

@export var sea_level := -INF
## Pairs of points and widths.
@export var rivers: Array = []
## Pairs of an outline and a height.
@export var lakes: Array = []

var _boxes: Array[Rect2] = []


func _ready() -> void:
	for river: Array in rivers:
		var box := Rect2(_flat(river[0][0]), Vector2.ZERO)
		for point: Vector3 in river[0]:
			box = box.expand(_flat(point))
		_boxes.append(box.grow(Array(river[1]).max() / 2))


## The height of the highest surface at a point of the world, or -INF.
func height_at(point: Vector3) -> float:
	var flat := _flat(to_local(point))
	var highest := sea_level if sea_level > -INF and _has_ground_below(point) else -INF
	for number in rivers.size():
		if _boxes[number].has_point(flat):
			highest = maxf(highest, _river_height(rivers[number][0], rivers[number][1], flat))
	for lake: Array in lakes:
		if Geometry2D.is_point_in_polygon(flat, lake[0]):
			highest = maxf(highest, lake[1])
	return highest + global_position.y


func _river_height(points: PackedVector3Array, widths: PackedFloat32Array, flat: Vector2) -> float:
	var nearest := INF
	var height := -INF
	for at in points.size() - 1:
		var way := _flat(points[at + 1] - points[at])
		var share := clampf((flat - _flat(points[at])).dot(way) / maxf(way.length_squared(), 1e-9), 0.0, 1.0)
		var middle := points[at].lerp(points[at + 1], share)
		var distance := flat.distance_to(_flat(middle))
		if distance < nearest:
			nearest = distance
			height = middle.y if 2.0 * distance <= lerpf(widths[at], widths[at + 1], share) else -INF
	return height


## A cellar is dry, however deep it lies.
func _has_ground_below(point: Vector3) -> bool:
	var ray := PhysicsRayQueryParameters3D.create(point + Vector3.UP, point + Vector3.DOWN * 1000.0, GROUND_LAYER)
	return not get_world_3d().direct_space_state.intersect_ray(ray).is_empty()


func _flat(point: Vector3) -> Vector2:
	return Vector2(point.x, point.z)
