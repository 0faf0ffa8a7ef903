"""The images of materials."""
