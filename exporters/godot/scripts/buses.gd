# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
extends Node
## Adds the level's audio buses, and puts its sounds on them. One that the game has is left as it is.

## Each has a "name", and may have "gain", "muted", "send" and "effect".
@export var buses: Array = []

static var _added := {}


func _enter_tree() -> void:
	for bus: Dictionary in buses:
		if AudioServer.get_bus_index(bus.name) < 0:
			AudioServer.add_bus()
			AudioServer.set_bus_name(AudioServer.bus_count - 1, bus.name)
			_added[bus.name] = true
		if _added.has(bus.name):
			_set_up(AudioServer.get_bus_index(bus.name), bus)
	# The editor does not know these buses, and so forgets their names when it saves the scene.
	for node in get_parent().find_children("*"):
		if node.has_meta("bus"):
			node.set("reverb_bus_name" if node is Area3D else "bus", node.get_meta("bus"))


func _set_up(index: int, bus: Dictionary) -> void:
	AudioServer.set_bus_volume_linear(index, bus.get("gain", 1.0))
	AudioServer.set_bus_mute(index, bus.get("muted", false))
	AudioServer.set_bus_send(index, bus.get("send", "Master"))
	if bus.has("effect") and not AudioServer.get_bus_effect_count(index):
		AudioServer.add_bus_effect(index, bus.effect.duplicate())
