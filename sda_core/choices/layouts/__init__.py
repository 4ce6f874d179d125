"""Each layout's way to one row per option shown."""
