# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends "walker.gd"
## Walks the level: WASD, Shift, Space, C to crouch and E to use. A click takes the mouse, and Esc
## lets it go. Where the project has an input action named as in KEYS, that replaces the key.

const KEYS := {
	"move_forward": KEY_W, "move_back": KEY_S, "move_left": KEY_A, "move_right": KEY_D,
	"sprint": KEY_SHIFT, "jump": KEY_SPACE, "crouch": KEY_C, "interact": KEY_E,
}
const LOOK_RADIANS_PER_PIXEL := 0.0025
const HEIGHT := 1.8
const CROUCHED_HEIGHT := 1.2
const EYE := 1.7
const CROUCHED_EYE := 1.15

@export var speed := 3.5
## Times the speed, as are the next three.
@export var sprint := 2.25
@export var crouch := 0.45
@export var backwards := 0.65
@export var swim := 0.65
@export var gravity := -24.0
@export var jump_velocity := 7.1
@export var acceleration := 26.0
@export var air_acceleration := 12.0
@export var friction := 18.0
## Under this height it comes back to where it started.
@export var falls_out_below := -500.0
## Without it, the player wades.
@export var water: NodePath
## Lists of sounds, by "water", "ground", "prop" or "*".
@export var footsteps := {}

var is_crouched := false
var is_swimming := false

var _tapped := {}  # Since the last tick. A quick tap is over before the next.
var _walked := 0.0
var _steps := 0
var _has_landed := false
var _prompt := Label.new()

@onready var _start := transform


func _ready() -> void:
	$Body.shape = $Body.shape.duplicate()
	_prompt.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_prompt.anchor_top = 0.7
	_prompt.anchor_right = 1.0
	_prompt.add_theme_constant_override("outline_size", 4)
	add_child(_prompt)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventKey and event.pressed and not event.echo:
		_tapped[event.physical_keycode] = true
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn: Vector2 = event.relative * LOOK_RADIANS_PER_PIXEL
		rotate_y(-turn.x)
		$Camera.rotation.x = clampf($Camera.rotation.x - turn.y, -1.5, 1.5)


func _physics_process(delta: float) -> void:
	var from := global_position
	var was_grounded := is_grounded
	_set_crouched(_is_held("crouch") or (is_crouched and test_move(global_transform, Vector3.UP * (HEIGHT - CROUCHED_HEIGHT))))
	_steer(delta)
	if _is_pressed("jump") and is_grounded and not (is_crouched or is_swimming):
		velocity.y = jump_velocity
		is_grounded = false
	# Half of the tick's gravity before the move and half after it gives an exact arc.
	velocity.y += 0.0 if is_grounded else gravity * delta / 2.0
	var is_carried := is_grounded
	walk(delta)
	velocity.y += 0.0 if is_grounded or is_carried else gravity * delta / 2.0
	_float(is_carried)
	_move_eye(global_position.y - from.y if was_grounded and is_grounded else 0.0, delta)
	_sound_steps(Vector2(global_position.x - from.x, global_position.z - from.z).length(), was_grounded, delta)
	_has_landed = _has_landed or is_grounded
	_use()
	_tapped.clear()
	if position.y < falls_out_below:
		transform = _start
		velocity = Vector3.ZERO


func _steer(delta: float) -> void:
	var wish := Vector3(_axis("move_left", "move_right"), 0.0, _axis("move_forward", "move_back"))
	var pace := crouch if is_crouched else sprint if _is_held("sprint") else backwards if wish.z > 0.0 else 1.0
	var goal := global_basis * wish.normalized() * speed * pace * (swim if is_swimming else 1.0)
	var blend := 1.0 - exp(-(acceleration if is_grounded else air_acceleration) * delta)
	var flat := Vector3(velocity.x, 0.0, velocity.z).lerp(goal, blend)
	if is_grounded and not wish:
		flat *= exp(-friction * delta)
	velocity = Vector3(flat.x, velocity.y, flat.z)


func _set_crouched(crouched: bool) -> void:
	if crouched != is_crouched:
		is_crouched = crouched
		$Body.shape.height = CROUCHED_HEIGHT if crouched else HEIGHT
		$Body.position.y = $Body.shape.height / 2.0


func _float(was_carried: bool) -> void:
	var surface: float = get_node(water).height_at(global_position) if water else -INF
	var reach := step_height if was_carried and not is_grounded else 0.0
	is_swimming = surface >= global_position.y - reach and velocity.y <= 0.0
	if is_swimming:
		float_at(surface)


## It lags behind a step, and so glides up stairs.
func _move_eye(rise: float, delta: float) -> void:
	var height := CROUCHED_EYE if is_crouched else EYE
	var lagging: float = clampf($Camera.position.y - rise, CROUCHED_EYE - step_height, EYE + step_height)
	$Camera.position.y = lerpf(lagging, height, 1.0 - exp(-16.0 * delta))


func _sound_steps(moved: float, was_grounded: bool, delta: float) -> void:
	var pace := Vector2(velocity.x, velocity.z).length()
	_walked += minf(moved, pace * delta) if is_grounded else 0.0
	if not is_grounded or (_walked < 0.9 + 0.22 * pace and (was_grounded or not _has_landed)):
		return
	_walked = 0.0
	var sounds: Array = footsteps.get("water" if is_swimming else "ground" if is_on_terrain else "prop", footsteps.get("*", []))
	if sounds:
		get_node(sounds[_steps % sounds.size()]).play_at(global_position + Vector3.UP * 0.1)
		_steps += 1


func _use() -> void:
	var nearest: Node = null
	var least := INF
	for mover in get_tree().get_nodes_in_group("usable"):
		if mover.distance_from(self) < least:
			nearest = mover
			least = mover.distance_from(self)
	_prompt.text = "E: %s" % nearest.prompt() if nearest else ""
	if _is_pressed("interact") and nearest:
		nearest.toggle()


func _axis(less: String, more: String) -> float:
	return float(_is_held(more)) - float(_is_held(less))


func _is_held(action: String) -> bool:
	return Input.is_action_pressed(action) if InputMap.has_action(action) else Input.is_physical_key_pressed(KEYS[action])


func _is_pressed(action: String) -> bool:
	return Input.is_action_just_pressed(action) if InputMap.has_action(action) else _tapped.has(KEYS[action])
