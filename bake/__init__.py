"""glTF in; simplified glTF and its measured error out. Knows nothing of levels."""
