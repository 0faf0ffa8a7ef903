# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node
## Plays a sound when a character's body enters or leaves the volume that is its parent.

@export var sound: NodePath
@export_enum("enter", "leave") var on := "enter"
@export_enum("listener", "volume") var at := "listener"
@export var once := false

var _is_spent := false


func _ready() -> void:
	get_parent().connect("body_entered" if on == "enter" else "body_exited", _sound)


func _sound(body: Node3D) -> void:
	if body is CharacterBody3D and not _is_spent and has_node(sound) and get_node(sound).is_inside_tree():
		_is_spent = once
		var place: Node3D = get_parent() if at == "volume" else get_viewport().get_camera_3d()
		if place:
			get_node(sound).play_at(place.global_position)
