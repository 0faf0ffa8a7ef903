"""Plants and rocks made by code, for a scatter that has none of the designer's own."""
