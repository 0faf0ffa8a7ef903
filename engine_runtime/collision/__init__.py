"""What is solid in a level: upright boxes or triangles, behind one interface."""
