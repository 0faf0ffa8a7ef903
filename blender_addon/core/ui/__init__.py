"""What panels, operators and overlays are built from."""
