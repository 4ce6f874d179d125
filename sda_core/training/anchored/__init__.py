"""The fitter for `sda_anchored`. docs/models.md gives the reason for each step."""
