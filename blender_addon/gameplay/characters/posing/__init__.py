"""From a GLB and the graph's clips to the vertices that are drawn. Only `meshes` needs bpy."""
