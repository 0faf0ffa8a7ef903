# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends CharacterBody3D
## Walks the level: WASD, Shift and Space. A click takes the mouse, and Esc lets it go.

const LOOK_RADIANS_PER_PIXEL := 0.0025

@export var speed := 3.5
@export var sprint := 2.25
@export var gravity := -24.0
@export var jump_velocity := 7.1


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn: Vector2 = event.relative * LOOK_RADIANS_PER_PIXEL
		rotate_y(-turn.x)
		$Camera.rotation.x = clampf($Camera.rotation.x - turn.y, -1.5, 1.5)


func _physics_process(delta: float) -> void:
	var wish := Vector3(_held(KEY_D) - _held(KEY_A), 0.0, _held(KEY_S) - _held(KEY_W))
	var motion := global_basis * wish.normalized() * speed * lerpf(1.0, sprint, _held(KEY_SHIFT))
	var rise := jump_velocity * _held(KEY_SPACE) if is_on_floor() else velocity.y + gravity * delta
	velocity = Vector3(motion.x, rise, motion.z)
	move_and_slide()


func _held(key: Key) -> float:
	return float(Input.is_physical_key_pressed(key))
