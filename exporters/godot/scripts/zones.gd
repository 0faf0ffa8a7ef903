# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends RefCounted
## The shape of an ambience zone, which its node holds as metadata.


## How far inside the zone the point is. Negative outside.
static func depth(zone: Node, point: Vector3) -> float:
	if zone.has_meta("radius"):
		var radius: float = zone.get_meta("radius")
		return radius - point.distance_to(zone.get_meta("center")) if radius > 0.0 else -INF
	var below: Vector3 = zone.get_meta("min") - point
	var beyond := below.max(point - zone.get_meta("max"))
	var in_box := -beyond.max(Vector3.ZERO).length() - minf(beyond[beyond.max_axis_index()], 0.0)
	if zone.has_meta("corners") and in_box > -absf(zone.get_meta("crossfade")) - 1.0:
		return _in_mesh(zone.get_meta("corners"), point)
	return in_box


## From inside, the faces fill the whole sphere of directions.
static func _in_mesh(corners: PackedVector3Array, point: Vector3) -> float:
	var nearest := INF
	var filled := 0.0
	for at in range(0, corners.size(), 3):
		var a := corners[at] - point
		var b := corners[at + 1] - point
		var c := corners[at + 2] - point
		nearest = minf(nearest, _to_triangle(a, b, c))
		a = a.normalized()
		b = b.normalized()
		c = c.normalized()
		filled += atan2(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
	return nearest if absf(filled) > PI else -nearest


## From the origin.
static func _to_triangle(a: Vector3, b: Vector3, c: Vector3) -> float:
	var normal := (b - a).cross(c - a).normalized()
	if minf(minf(a.cross(b).dot(normal), b.cross(c).dot(normal)), c.cross(a).dot(normal)) > 0.0:
		return absf(a.dot(normal))
	return minf(minf(_to_edge(a, b), _to_edge(b, c)), _to_edge(c, a))


static func _to_edge(a: Vector3, b: Vector3) -> float:
	return Geometry3D.get_closest_point_to_segment(Vector3.ZERO, a, b).length()
