"""Long work in a child process, because Blender allows no thread beside its main loop.

Nothing here imports bpy: the child is a plain Python.
"""
