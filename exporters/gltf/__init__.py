"""The glTF that we author: generated surfaces, and the whole level as one scene."""
