# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
@tool
extends MultiMeshInstance3D
## Draws a GLB's mesh at many places. A scene file cannot itself name a mesh inside a GLB.

@export var model: PackedScene
@export var places: MultiMesh


func _ready() -> void:
	var source := model.instantiate()
	multimesh = places.duplicate()
	for part: MeshInstance3D in source.find_children("*", "MeshInstance3D"):
		multimesh.mesh = part.mesh
	source.free()
