# Written by Fieldwalk, and replaced by each export. Use it under any licence you like.
@tool
extends MultiMeshInstance3D
## Draws a GLB's mesh at the places that its parent holds. A scene file cannot itself name a mesh inside a GLB.

@export var model: PackedScene


func _ready() -> void:
	var source := model.instantiate()
	var places: PackedFloat32Array = get_parent().get_meta("places")
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.instance_count = int(places.size() / 12.0)
	multimesh.buffer = places
	for part: MeshInstance3D in source.find_children("*", "MeshInstance3D"):
		multimesh.mesh = part.mesh
	source.free()


## It is made again each time, so the editor need not save it.
func _validate_property(property: Dictionary) -> void:
	if property.name == "multimesh":
		property.usage &= ~PROPERTY_USAGE_STORAGE
