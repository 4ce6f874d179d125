"""Edits and what they do, for What if, Market and Shelf alike."""
