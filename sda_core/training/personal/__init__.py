"""Fitting the personal model."""
