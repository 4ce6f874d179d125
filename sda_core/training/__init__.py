"""Fitters: from choices to a fitted model."""
