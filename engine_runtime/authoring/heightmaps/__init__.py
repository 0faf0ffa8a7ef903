"""What heightmap files need besides a decoder of images."""
