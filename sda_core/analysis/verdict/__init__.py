"""Does context matter in these choices? docs/compare.md gives the method."""
