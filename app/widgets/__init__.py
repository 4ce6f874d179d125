"""Pieces of interface that pages share."""
