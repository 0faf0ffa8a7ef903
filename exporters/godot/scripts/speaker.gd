# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends AudioStreamPlayer3D
## A sound that fades with distance, behind walls and outside an interior, as it does in play.

const Loop := preload("loop.gd")
const SMOOTHING_SECONDS := 0.08
const CENTRE_GAIN := 1.414  # Godot gives each ear half the power of a sound that is ahead.

@export var gain := 1.0
@export var loops := false
@export_enum("linear", "inverse", "none") var curve := "linear"
@export var near := 1.0
@export var far := 24.0
## Above this it is always dull, unless it is zero.
@export var lowpass_hz := 0.0
@export var muffled_hz := 1200.0
## What a wall leaves of it, and up to which distance walls are looked for.
@export var blocked_gain := 1.0
@export var blocked_within := 0.0
@export var look_seconds := 0.15
@export var ambience: NodePath

var _since_look := INF
var _wanted := Vector2(1.0, 0.0)  # What walls leave of it, and how far they dull it.
var _heard := _wanted


func _ready() -> void:
	volume_linear = 0.0
	set_physics_process(loops or not owner)
	if loops:
		stream = Loop.looped(stream)
		play()


func _physics_process(delta: float) -> void:
	var camera := get_viewport().get_camera_3d()
	var level := _fading(camera.global_position.distance_to(global_position)) if camera else 0.0
	if level > 0.0 and _since_look >= look_seconds:
		_look_from(camera.global_position)
	_since_look += delta
	_heard = _heard.lerp(_wanted, 1.0 - exp(-delta / SMOOTHING_SECONDS))
	volume_linear = CENTRE_GAIN * gain * level * _heard.x
	attenuation_filter_cutoff_hz = minf(lowpass_hz if lowpass_hz else INF, muffled_hz if _heard.y > 0.01 else 20500.0)
	# Godot scales its filter by how quiet the sound is.
	var dullness := 1.0 if lowpass_hz else _heard.y
	attenuation_filter_db = -24.0 * dullness / maxf(0.3, 1.0 - volume_linear)


## Plays it once, from a point of the world. Several may sound at a time.
func play_at(point: Vector3) -> void:
	var copy: AudioStreamPlayer3D = duplicate()
	get_parent().add_child(copy)
	copy.global_position = point
	copy.finished.connect(copy.queue_free)
	copy.call("_physics_process", 1.0)
	copy.play()


func _fading(distance: float) -> float:
	if curve == "none" or distance <= near:
		return 1.0
	if distance >= far:
		return 0.0
	return inverse_lerp(far, near, distance) if curve == "linear" else (near / distance - near / far) / (1.0 - near / far)


func _look_from(listener: Vector3) -> void:
	_since_look = 0.0
	var left: float = get_node(ambience).left_of(global_position) if ambience else 1.0
	_wanted = Vector2(left, float(left < 0.99))
	var distance := listener.distance_to(global_position)
	if distance < 1.0 or distance > blocked_within:
		return
	var ray := PhysicsRayQueryParameters3D.create(listener, global_position.move_toward(listener, 0.01), 1)
	var hit := get_world_3d().direct_space_state.intersect_ray(ray)
	if hit and not hit.collider is CharacterBody3D:
		_wanted = Vector2(minf(left, blocked_gain), 1.0)
	else:
		_wanted = _wanted.lerp(Vector2(1.0, 0.0), 0.7)  # It comes in through an opening.
