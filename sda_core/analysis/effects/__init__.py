"""The effects of context that a personal model measured, as sentences, tables and pictures."""
