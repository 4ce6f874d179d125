"""Sections B and C of the paper, computed: what aggregators can express, and at what cost."""
