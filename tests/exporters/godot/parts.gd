extends "answering.gd"
## Describes every node and bus of level.tscn, listens to its sounds, and sets its movers off.


func _initialize() -> void:
	var level: Node3D = load("res://level.tscn").instantiate()
	root.add_child(level)
	var player: Node3D = level.get_node("Player")
	await _ticks(2)
	var answer := {"nodes": {}, "buses": {}, "sounds": {}, "textures": {}, "moves": {}, "cued": []}
	for node in level.find_children("*", "", true, false):
		answer.nodes[level.get_path_to(node)] = _node(node)
	for bus in AudioServer.bus_count:
		var effects := range(AudioServer.get_bus_effect_count(bus)).map(func(it): return AudioServer.get_bus_effect(bus, it).get_class())
		answer.buses[AudioServer.get_bus_name(bus)] = [AudioServer.get_bus_volume_linear(bus), AudioServer.is_bus_mute(bus), effects]
	for sound in level.get_node("Sounds").get_children():
		var playback: AudioStreamPlayback = sound.stream.instantiate_playback()
		playback.start()
		answer.sounds[sound.name] = Array(playback.mix_audio(1.0, 8820)).map(func(it): return it.x)
	for path: String in ask.textures:
		var image: Image = load(path).get_image()
		answer.textures[path] = [image.has_mipmaps(), image.is_compressed()]
	answer.weights = ask.listeners.map(func(it): return level.get_node("Ambience").weights(Vector3(it[0], it[1], it[2])))

	player.set_physics_process(false)
	level.get_node("Movers/door").toggle()
	for place: Array in ask.stays:
		player.position = Vector3(place[0], place[1], place[2])
		for tick in 120:
			await physics_frame
			for mover: Node3D in get_nodes_in_group("movers"):
				answer.moves.get_or_add(mover.name, []).append([mover.global_position.x, mover.global_position.y])
			var copies := level.get_node("Sounds").get_children().filter(func(it): return not it.owner)
			answer.cued += copies.map(func(it): return str(it.global_position.round()))
	_finish(answer)


func _node(node: Node) -> Dictionary:
	var found := {"class": node.get_class(), "groups": node.get_groups(), "data": node.get_meta("data", {})}
	for property in ["bus", "reverb_bus_name", "priority", "light_energy", "spot_angle", "playing"]:
		found[property] = node.get(property)
	if node is CollisionShape3D:
		found.shape = node.shape.get_class()
	return found
