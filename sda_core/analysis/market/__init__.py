"""Scenarios played out over every set."""
