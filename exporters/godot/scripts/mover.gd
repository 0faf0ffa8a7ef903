# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node3D
## Plays the animation "move": always, when a player uses it, or while one is in a volume.

signal opened
signal closed

const MOVE := &"move"

@export_enum("loop", "interact", "volume") var start := "loop"
@export var player: NodePath
## A loop goes there and back.
@export var bounce := false
## It never goes back.
@export var once := false
## Seconds at the end, after which it goes on or back by itself. Negative for no such time.
@export var wait := -1.0
@export var label := ""
## The areas from which it can be used, and those that open it.
@export var reaches: Array = []
@export var volumes: Array = []
## Pairs of a sound, and the node that it plays from.
@export var sounds: Array = []

## Whether it is at its last key, or on its way there.
var is_open := false

var _rested := 0.0

@onready var _player: AnimationPlayer = get_node(player)


func _ready() -> void:
	if reaches:
		add_to_group("usable")
	_player.animation_finished.connect(_arrive)


func _physics_process(delta: float) -> void:
	var is_held := volumes.any(_holds_a_character)
	if is_held:
		open()
	_rested = 0.0 if is_held or _player.is_playing() else _rested + delta
	if _rested <= maxf(wait, 0.0):
		return
	if start == "loop":
		_set_off(not (bounce and is_open))
	elif start == "volume" or wait >= 0.0:
		close()


func open() -> void:
	if not is_open:
		_set_off(true)


func close() -> void:
	if is_open and not once:
		_set_off(false)


func toggle() -> void:
	(close if is_open else open).call()


## How far it is from a body that can use it. Infinite for one that cannot.
func distance_from(body: Node3D) -> float:
	var nearest := INF
	for path: NodePath in [] if once and is_open else reaches:
		var area: Area3D = get_node(path)
		if area.overlaps_body(body):
			nearest = minf(nearest, area.global_position.distance_to(body.global_position))
	return nearest


func prompt() -> String:
	return label if label else "%s %s" % ["Close" if is_open else "Open", name]


func _set_off(there: bool) -> void:
	is_open = there
	_player.play(MOVE, -1, 1.0 if there else -1.0, not there)
	for pair: Array in sounds:
		get_node(pair[0]).play_at(get_node(pair[1]).global_position)


func _arrive(_name: StringName) -> void:
	(opened if is_open else closed).emit()


func _holds_a_character(path: NodePath) -> bool:
	return get_node(path).get_overlapping_bodies().any(func(it: Node) -> bool: return it is CharacterBody3D)
