"""The dashboard. Pages lay out, widgets ask, charts draw; all arithmetic is in sda_core."""
