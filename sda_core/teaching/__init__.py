"""The lessons on section A.2 and on context effects: options in dollars and stars."""
