# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends CharacterBody3D
## Moves a capsule over slopes and up stairs, and lets moving floors carry it.

const GROUND_LAYER := 1 << 31
const MARGIN := 0.001
const GAP := 0.003  # Above the floor. Any nearer, Godot would push the body down each slope.
const LIFTS: Array[float] = [0.1, 0.25, INF]  # The least that will do, for the sake of low ceilings.
const TREAD_DEPTHS: Array[float] = [0.02, 0.1, 0.2]

@export var step_height := 0.4
## As `floor_max_angle`, for the terrain.
@export_range(0, 90, 0.1, "radians_as_degrees") var steepest_ground := PI / 4

## Use this in place of `is_on_floor`, which does not know stairs.
var is_grounded := false
var is_on_terrain := false

var _support := 0.0  # The height of what carries it. On an edge, the feet hang below that.
var _floor: PhysicsBody3D
var _floor_was: Transform3D


class Stance:
	var feet: Vector3
	var support := NAN
	var body: Object


func _init() -> void:
	platform_floor_layers = 0
	safe_margin = MARGIN


## One tick at `velocity`, which it lowers only where a floor or a ceiling stops it.
func walk(delta: float) -> void:
	_ride()
	var step := Vector3(velocity.x, 0.0, velocity.z) * delta
	if is_grounded:
		_stand(_best_stance(step))
		return
	var from := global_position
	var wanted := velocity
	move_and_slide()
	var is_stopped := get_slide_collision_count() > 0
	velocity = Vector3(wanted.x, minf(velocity.y, maxf(wanted.y, 0.0)), wanted.z)
	if is_stopped and wanted.y <= 0.0:
		var stance := _lowered(global_position + Vector3.UP * GAP, 0.05, from.y + 0.05)
		if is_nan(stance.support) and from.y - global_position.y < 0.0001 and wanted.y < -1.0:
			stance.support = from.y  # What cannot slip any further is wedged, and stands.
		if not is_nan(stance.support):
			_stand(stance)


## Puts the feet at a height where something other than a body carries them, such as water.
func float_at(height: float) -> void:
	var stance := Stance.new()
	stance.feet = Vector3(global_position.x, height, global_position.z)
	stance.support = height
	_stand(stance)


func _best_stance(step: Vector3) -> Stance:
	var from := global_position
	var reach := _support + step_height + GAP
	var drop := maxf(from.y - _support + step_height, step.length() * 3.0) + 2.0 * GAP
	var moved := _slid(from, step)
	var best := _lowered(moved, moved.y - from.y + drop, maxf(reach, moved.y + 0.1))
	for lift in LIFTS:
		if (best.feet - from).dot(step) >= 0.98 * step.length_squared():
			break
		var hit := KinematicCollision3D.new()
		test_move(_at(from), Vector3.UP * minf(lift, reach - from.y), hit, MARGIN)
		moved = _slid(from + hit.get_travel(), step)
		var stance := _lowered(moved, moved.y - from.y + drop, reach)
		if not is_nan(stance.support) and (stance.feet - best.feet).dot(step) > 0.02 * step.length_squared():
			best = stance
	return best


## Along walls and up slopes, with no loss of speed over the ground.
func _slid(from: Vector3, step: Vector3) -> Vector3:
	var left := step
	for _turn in 4:
		var hit := KinematicCollision3D.new()
		var is_hit := test_move(_at(from), left, hit, MARGIN)
		from += hit.get_travel()
		if not is_hit:
			break
		var normal := hit.get_normal()
		left = hit.get_remainder() * Vector3(1, 0, 1)
		if _is_gentle(normal, hit.get_collider()):
			left.y = -left.dot(normal) / normal.y + MARGIN
		elif Vector2(normal.x, normal.z).length() > 0.01:
			left = left.slide((normal * Vector3(1, 0, 1)).normalized())
		if left.dot(step) <= 0.0:
			break
	return from


## On what lies up to `depth` below, if that is firm and no higher than `reach`.
func _lowered(from: Vector3, depth: float, reach: float) -> Stance:
	var stance := Stance.new()
	stance.feet = from
	var hit := KinematicCollision3D.new()
	if not test_move(_at(from), Vector3.DOWN * depth, hit, MARGIN, false, 6):
		return stance
	for contact in hit.get_collision_count():
		var point := hit.get_position(contact)
		var normal := hit.get_normal(contact)
		if point.y <= reach and (_is_gentle(normal, hit.get_collider(contact)) or _is_ledge(point, normal, reach)):
			stance.feet.y += hit.get_travel().y + GAP
			stance.support = point.y
			stance.body = hit.get_collider(contact)
			break
	return stance


## Whether a steep contact is the lip of something to stand on, as a stair's nosing is.
func _is_ledge(point: Vector3, normal: Vector3, reach: float) -> bool:
	var inwards := -(normal * Vector3(1, 0, 1)).normalized()
	for depth in TREAD_DEPTHS if normal.y > 0.02 else []:
		var over: Vector3 = point + inwards * depth
		var top := Vector3(over.x, minf(reach, point.y + step_height) + GAP, over.z)
		var ray := PhysicsRayQueryParameters3D.create(top, over + Vector3.DOWN * 0.05, collision_mask, [get_rid()])
		var tread := get_world_3d().direct_space_state.intersect_ray(ray)
		if tread and _is_gentle(tread.normal, tread.collider):
			return true
	return false


func _is_gentle(normal: Vector3, body: Object) -> bool:
	return normal.y >= cos(steepest_ground if _is_terrain(body) else floor_max_angle) - 0.002


func _is_terrain(body: Object) -> bool:
	return body is CollisionObject3D and body.collision_layer & GROUND_LAYER != 0


func _stand(stance: Stance) -> void:
	global_position = stance.feet
	is_grounded = not is_nan(stance.support)
	is_on_terrain = _is_terrain(stance.body)
	velocity.y = 0.0
	_support = stance.support
	_floor = stance.body as PhysicsBody3D
	if _floor:
		_floor_was = _place_of(_floor)


func _ride() -> void:
	if is_grounded and is_instance_valid(_floor) and _place_of(_floor) != _floor_was:
		var carried := _place_of(_floor) * _floor_was.affine_inverse() * global_position
		if carried.distance_to(global_position) < 1.0:  # A loop that jumps back leaves it behind.
			_support += carried.y - global_position.y
			global_position = carried


## The node is a tick ahead of where the physics has it.
func _place_of(body: PhysicsBody3D) -> Transform3D:
	return PhysicsServer3D.body_get_state(body.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM)


func _at(feet: Vector3) -> Transform3D:
	return Transform3D(global_basis, feet)
