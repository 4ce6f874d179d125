"""Edits to one set, and why its shares move."""
