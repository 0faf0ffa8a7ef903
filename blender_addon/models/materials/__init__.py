"""Materials on their way to glTF."""
