"""The `Level`, the rules of the engine, and the `Game` that steps them. No Blender here."""
