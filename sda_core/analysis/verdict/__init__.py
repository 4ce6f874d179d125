"""Does context matter in these choices? docs/methods.md gives the method."""
