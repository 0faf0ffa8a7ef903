"""From a GLB and the graph's clips to the vertices that are drawn. Only `posed_model` needs bpy."""
